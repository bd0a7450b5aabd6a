import type { Address } from '../../kernel/kernel.js';
import { openTemporaryFile, writeFully } from '../file-io.js';
import { JobError } from '../job-error.js';
import type { Task } from '../tasks/task.js';
import type { Segment } from './runs.js';

/** Where one writer puts what the budget has no room for. It is only created when something is. */
export class SpillFile {
  private file: number | undefined;
  private size = 0;

  constructor(private readonly task: Task) {}

  append(address: Address, bytes: number): Segment {
    const { task } = this;
    try {
      if (this.file === undefined) {
        this.file = openTemporaryFile(task.setting.spillDirectory);
        task.notify({ kind: 'fileOpened', file: this.file });
      }
      writeFully(this.file, task.heap.bytes, address, bytes, this.size);
    } catch (cause) {
      throw new JobError(
        `Records outgrew memory and could not be spilled to ${task.setting.spillDirectory}: ${(cause as Error).message}. ` +
          'Free some space there, point TMPDIR at another folder, or raise --memory.',
      );
    }
    this.size += bytes;
    task.result.spilledBytes += bytes;
    return { file: this.file, position: this.size - bytes, bytes };
  }

  discard(): void {
    if (this.file !== undefined) this.task.notify({ kind: 'fileUnused', file: this.file });
    this.file = undefined;
    this.size = 0;
  }
}

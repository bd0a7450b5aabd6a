import { isUtf8 } from 'node:buffer';
import { closeSync, openSync } from 'node:fs';
import type { InputFile } from '../../engine/api.js';
import { readFully } from '../../engine/file-io.js';
import { JobError } from '../../engine/job-error.js';
import type { Region } from '../../engine/memory/scope.js';
import type { Task } from '../../engine/tasks/task.js';
import type { Address } from '../../kernel/kernel.js';
import { LF } from './dialect.js';

const COUNTING_BYTES = 1 << 20;

/** An input file, of which one stretch at a time is in memory. */
export class TextFile {
  private readonly file: number;
  /** Where the file's first byte would be, if all of it were in memory. */
  private origin = 0;

  constructor(
    private readonly task: Task,
    readonly input: InputFile,
    private readonly buffer: Region,
  ) {
    this.file = this.guarded(() => openSync(input.path, 'r'));
  }

  addressOf(position: number): Address {
    return this.origin + position;
  }

  positionOf(address: Address): number {
    return address - this.origin;
  }

  /**
   * Reads a stretch and the byte after it, and returns the address of its end. If the file ends there without a line
   * end, one is added.
   */
  load(from: number, to: number): Address {
    const { bytes } = this.task.heap;
    const start = this.buffer.reserve(to - from + 2);
    const isLast = to === this.input.size;
    this.origin = start - from;
    this.read(start, from, to - from + (isLast ? 0 : 1));
    let end = this.addressOf(to);
    if (isLast && end > start && bytes[end - 1] !== LF) bytes[end++] = LF;
    if (isLast) bytes[end] = 0;
    return end;
  }

  checkEncoding(start: Address, end: Address): void {
    const text = this.task.heap.bytes.subarray(start, end);
    if (isUtf8(text)) return;
    const repaired = Buffer.from(text.toString());
    const fault = start + text.findIndex((byte, i) => byte !== repaired[i]);
    throw this.errorAt(fault, 'The text is not UTF-8. Save the file as UTF-8.');
  }

  errorAt(address: Address, message: string, column?: string): JobError {
    const place = `${this.input.path}, line ${1 + this.linesBetween(0, this.positionOf(address))}${column ? `, ${column}` : ''}`;
    return new JobError(`${place}: ${message}`);
  }

  close(): void {
    closeSync(this.file);
  }

  /** Counts line ends by reading again, so that reading costs nothing for them unless a line has to be named. */
  linesBetween(position: number, endPosition: number): number {
    const end = Math.min(endPosition, this.input.size);
    if (position >= end) return 0;
    return this.task.withScope((scope) => {
      const start = scope.allocate(Math.min(COUNTING_BYTES, end - position) + 1).address;
      let lines = 0;
      for (let from = position; from < end; from += COUNTING_BYTES) {
        const bytes = Math.min(COUNTING_BYTES, end - from);
        this.task.heap.bytes[start + bytes] = 0;
        this.read(start, from, Math.min(bytes + 1, this.input.size - from));
        lines += this.task.heap.kernel.countLines(start, start + bytes);
      }
      return lines;
    });
  }

  private read(address: Address, position: number, bytes: number): void {
    if (this.guarded(() => readFully(this.file, this.task.heap.bytes, address, bytes, position)) === bytes) return;
    throw new JobError(`${this.input.path} became shorter while it was being read. Run again once it is complete.`);
  }

  private guarded<T>(action: () => T): T {
    try {
      return action();
    } catch (cause) {
      throw new JobError(`${this.input.path} could not be read: ${(cause as Error).message}`);
    }
  }
}

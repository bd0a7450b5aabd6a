import type { Slot } from '../../engine/rows/layout.js';
import type { RowOutput } from '../../engine/rows/row-output.js';
import type { Task } from '../../engine/tasks/task.js';
import type { Address } from '../../kernel/kernel.js';
import type { Model } from '../../plan/model.js';
import type { TextFile } from './text-file.js';

/** Lines and records can only be numbered by a thread that has seen all those before. */
export const needsCounting = (model: Model): boolean =>
  model.fields.some(({ pseudo }) => pseudo && pseudo !== 'fileName');

/** Fills the fields that say where a record came from. */
export class PseudoColumns {
  private readonly slots: readonly Slot[];
  private file!: TextFile;
  private records = 0;
  private line = 0;
  /** The position in the file that `line` is the line of. */
  private counted = 0;

  constructor(
    private readonly task: Task,
    private readonly output: RowOutput,
  ) {
    this.slots = output.layout.slots.filter((slot) => slot.pseudo);
  }

  startFile(file: TextFile): void {
    this.file = file;
    this.records = this.counted = 0;
    this.line = 1;
  }

  /** `starts` lists, with the given step in bytes, the byte before each record. */
  fill(count: number, starts: Address, step: number): void {
    const { output, slots } = this;
    const { heap } = this.task;
    if (slots.length === 0) return;
    const wantsLines = slots.some(({ pseudo }) => pseudo === 'lineNumber');
    const startOf = (record: number): Address => heap.item(starts + record * step, 0) + 1;
    if (wantsLines) this.line += this.file.linesBetween(this.counted, this.file.positionOf(startOf(0)));

    for (let i = 0; i < count; i++) {
      this.records++;
      for (const { pseudo, type, offset } of slots) {
        const cell = output.rows + i * output.layout.stride + offset;
        const number = pseudo === 'lineNumber' ? this.line : this.records;
        if (pseudo !== 'fileName')
          heap.cells[type].write(cell, type === 'bigint' ? BigInt(number) : number, output.arena);
        else if (i === 0) heap.cells.string.write(cell, this.file.input.path, output.arena);
        else heap.kernel.copyBytes(cell, output.rows + offset, 16);
      }
      if (wantsLines) this.line += heap.kernel.countLines(startOf(i), startOf(i + 1));
    }
    this.counted = this.file.positionOf(startOf(count));
  }
}

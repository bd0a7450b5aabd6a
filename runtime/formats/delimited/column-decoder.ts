import { inspect } from 'node:util';
import type { Slot } from '../../engine/rows/layout.js';
import type { RowOutput } from '../../engine/rows/row-output.js';
import type { Task } from '../../engine/tasks/task.js';
import type { Address } from '../../kernel/kernel.js';
import { CellError, parseCell } from '../cells/index.js';
import { COLUMN_TYPES, type Dialect } from './dialect.js';
import type { Tokenizer } from './tokenizer.js';

/** Where one column of a batch lies: lists, with a step in bytes, of the byte before and the byte after each cell. */
export interface ColumnText {
  readonly starts: Address;
  readonly startStep: number;
  readonly ends: Address;
  readonly endStep: number;
}

export interface BadCell {
  /** The index of its record in the batch. */
  readonly record: number;
  readonly at: Address;
  readonly problem: string;
}

/** Fills one field of a batch's rows: the kernel takes the plain forms, and the lenient parser the rest. */
export class ColumnDecoder {
  private readonly column: Address;
  private readonly allowed: Address;

  constructor(
    private readonly task: Task,
    private readonly tokenizer: Tokenizer,
    private readonly output: RowOutput,
    readonly slot: Slot,
    /** A list as long as a batch, and one more. */
    private readonly refused: Address,
  ) {
    const { scope, heap } = task;
    this.column = scope.words([
      COLUMN_TYPES[slot.type],
      Number(slot.nullable),
      0,
      0,
      0,
      0,
      0,
      0,
      output.rows + slot.offset,
      output.layout.stride,
    ]);
    const values = slot.values ?? [];
    this.allowed = scope.constants.take(16 * values.length);
    values.forEach((value, i) => heap.cells.string.write(this.allowed + 16 * i, value, scope.constants));
  }

  /** Returns the first cell that has no value of the field's type, if there is one. */
  decode(text: ColumnText, count: number, dialect: Dialect): BadCell | undefined {
    const { heap } = this.task;
    const { column, refused, slot, allowed } = this;
    const word = column >> 2;
    heap.i32[word + 2] = dialect.quote;
    heap.i32[word + 3] = Number(dialect.separator === SEMICOLON);
    heap.i32[word + 4] = text.starts;
    heap.i32[word + 5] = text.startStep;
    heap.i32[word + 6] = text.ends;
    heap.i32[word + 7] = text.endStep;
    let refusedEnd = heap.kernel.decodeColumn(column, count, this.output.arena.address, refused);
    if (slot.values)
      refusedEnd = heap.kernel.refuseOtherValues(column, count, allowed, allowed + 16 * slot.values.length, refused);

    for (let entry = refused; entry < refusedEnd; entry += 4) {
      const record = heap.item(entry, 0);
      const at = heap.item(text.starts + record * text.startStep, 0) + 1;
      const problem = this.decodeLeniently(
        record,
        this.tokenizer.text(at, heap.item(text.ends + record * text.endStep, 0), dialect),
        dialect,
      );
      if (problem) return { record, at, problem };
    }
    return undefined;
  }

  private decodeLeniently(record: number, text: string, { separator }: Dialect): string | undefined {
    const { slot, output } = this;
    const access = this.task.heap.cells[slot.type];
    const cell = output.rows + record * output.layout.stride + slot.offset;
    try {
      const value = parseCell(text, slot, { separator: String.fromCharCode(separator) });
      if (value !== null) access.write(cell, value, output.arena);
      else if (slot.nullable) access.writeNull(cell);
      else
        return `The cell is empty, but ${output.layout.model.name}.${slot.name} needs a value. Fill it in, or add "| null" to the field's type.`;
      return undefined;
    } catch (error) {
      if (!(error instanceof CellError)) throw error;
      return `Cannot read ${inspect(text, { maxStringLength: 100 })}. ${error.message}`;
    }
  }
}

const SEMICOLON = 59;

import type { RowOutput } from '../../engine/rows/row-output.js';
import type { Task } from '../../engine/tasks/task.js';
import type { Address } from '../../kernel/kernel.js';
import type { Format } from '../../plan/plan.js';
import { ColumnDecoder, type BadCell } from './column-decoder.js';
import { emptyMarkColumn } from './dialect.js';
import type { Heading } from './header.js';
import { PseudoColumns } from './pseudo-columns.js';
import type { TextFile } from './text-file.js';
import type { Tokenizer } from './tokenizer.js';

/** A batch of wide records is shorter, so that its text and its rows stay in the processor's cache. */
const BATCH_CELLS = 8192;

/** Turns whole records of text into batches of rows, a column at a time. */
export class RecordParser {
  private readonly decoders: ColumnDecoder[];
  private readonly pseudoColumns: PseudoColumns;
  private readonly contentEnds: Address;
  private readonly keepsBlankRows: boolean;
  private file!: TextFile;
  private heading!: Heading;

  constructor(
    private readonly task: Task,
    private readonly tokenizer: Tokenizer,
    format: Format,
    private readonly output: RowOutput,
  ) {
    const { scope, heap } = task;
    const { slots, stride } = output.layout;
    const columns = slots.filter((slot) => !slot.pseudo);
    const refused = scope.list(output.capacity + 1);
    this.decoders = columns.map((slot) => new ColumnDecoder(task, tokenizer, output, slot, refused));
    this.pseudoColumns = new PseudoColumns(task, output);
    this.contentEnds = scope.list(output.capacity);
    this.keepsBlankRows = format.kind === 'lines' ? columns[0].type === 'string' : emptyMarkColumn(columns) < 0;
    heap.kernel.listRows(output.list, output.rows, stride, output.capacity);
  }

  startFile(file: TextFile, heading: Heading): void {
    this.file = file;
    this.heading = heading;
    this.pseudoColumns.startFile(file);
  }

  parse(start: Address, end: Address): void {
    const { heap } = this.task;
    const { tokenizer } = this;
    const { dialect, names } = this.heading;
    const width = names.length;
    const longest = Math.min(this.output.capacity, Math.max(16, Math.floor(BATCH_CELLS / width)));
    for (let at = start, wanted = longest; at < end;) {
      const found = Math.min(wanted, Math.floor(tokenizer.scan(at, end, dialect, wanted * width) / width));
      const count = heap.kernel.regularRecords(
        tokenizer.ends,
        found,
        width,
        dialect.separator,
        this.keepsBlankRows ? 0 : width,
        this.contentEnds,
      );
      // What lies past an irregular record is scanned again, so where those are frequent, less is scanned at a time.
      wanted = Math.min(longest, 2 * count + 2);
      if (count === 0) at = this.skipBlank(at, end);
      else {
        at = heap.item(tokenizer.ends, count * width) + 1;
        this.sendBatch(count);
      }
    }
  }

  private sendBatch(count: number): void {
    const { output, tokenizer } = this;
    const { dialect, names, indexes } = this.heading;
    const step = names.length * 4;
    let first: (BadCell & { index: number }) | undefined;
    this.decoders.forEach((decoder, i) => {
      const index = indexes[i];
      const starts = tokenizer.ends + index * 4;
      const isLast = index === names.length - 1;
      const bad = decoder.decode(
        { starts, startStep: step, ends: isLast ? this.contentEnds : starts + 4, endStep: isLast ? 4 : step },
        count,
        dialect,
      );
      if (bad && (!first || bad.at < first.at)) first = { ...bad, index };
    });
    if (first) throw this.file.errorAt(first.at, first.problem, `column ${first.index + 1} (${names[first.index]})`);

    this.pseudoColumns.fill(count, tokenizer.ends, step);
    this.task.recordsRead += count;
    output.count = count;
    output.flush();
  }

  /** Returns where the next record starts, or says what is wrong with this one. */
  private skipBlank(start: Address, end: Address): Address {
    const { file } = this;
    const { dialect, names } = this.heading;
    const record = this.tokenizer.record(start, end, dialect)!;
    if (record.malformedAt) {
      throw file.errorAt(
        start,
        'Text follows a closing quote in this record. A cell that starts with a quote must end with one, and have any inside it doubled.',
      );
    }
    if (record.cells.every((cell) => cell.trim() === '')) return record.end;
    const fix =
      record.cells.length > names.length
        ? 'Put quotes around any cell that holds the separator'
        : 'Add the missing separators, or put quotes around any cell that holds a line break';
    throw file.errorAt(
      start,
      `This record has ${record.cells.length} cells, but ${names.length} were expected (${names.slice(0, 30).join(', ')}). ${fix}.`,
    );
  }
}

import type { InputFile } from '../../engine/api.js';
import type { Region } from '../../engine/memory/scope.js';
import type { RowOutput } from '../../engine/rows/row-output.js';
import type { Task } from '../../engine/tasks/task.js';
import type { Address } from '../../kernel/kernel.js';
import type { Format } from '../../plan/plan.js';
import { readHeading, type Heading } from './header.js';
import { RecordParser } from './record-parser.js';
import { TextFile } from './text-file.js';
import { Tokenizer } from './tokenizer.js';

export const LONGEST_RECORD_BYTES = 16 << 20;
/** Read ahead of a morsel in the hope that it holds the start of the morsel's first record. */
const LEAD_IN_BYTES = 2 << 10;

/**
 * Reads CSV and line files, a morsel at a time, on any number of threads.
 *
 * A morsel owns the records that end in it. Only from the start of a record can quotes be told apart, so each morsel
 * waits to hear how many bytes the one before left over, finds its own last record end, and tells the next. That is
 * one quick scan; reading the bytes comes before it, and all the parsing after.
 */
export class DelimitedReader {
  private readonly buffer: Region;
  private readonly tokenizer: Tokenizer;
  private readonly parser: RecordParser;
  private current: { readonly file: TextFile; heading?: Heading } | undefined;

  constructor(
    private readonly task: Task,
    private readonly format: Format,
    private readonly output: RowOutput,
  ) {
    this.buffer = task.scope.region();
    this.tokenizer = new Tokenizer(task.scope);
    this.parser = new RecordParser(task, this.tokenizer, format, output);
  }

  /** `handover` is this morsel's word, which follows that of the morsel before. */
  read(input: InputFile, part: number, handover: Address): void {
    const { heap, morsels, morsel, tuning } = this.task;
    const { file, heading } = this.open(input);
    const from = part * tuning.morselBytes;
    const to = Math.min(from + tuning.morselBytes, input.size);
    if (to <= heading.dataStart) return morsels.publish(handover, 1);

    const guess = Math.max(heading.dataStart, from - LEAD_IN_BYTES);
    let end = file.load(guess, to);
    const leftOver = part === 0 ? 0 : morsels.await(handover - 4, morsel - 1) - 1;
    const first = Math.max(heading.dataStart, from - leftOver);
    if (first < guess) end = file.load(first, to);

    const start = file.addressOf(first);
    const recordsEnd = heap.kernel.lastRecordEnd(start, end, heading.dialect.separator, heading.dialect.quote);
    const isStuck = to === input.size ? recordsEnd < end : end - recordsEnd > LONGEST_RECORD_BYTES;
    if (!isStuck) morsels.publish(handover, end - recordsEnd + 1);

    file.checkEncoding(start, recordsEnd);
    this.parser.parse(start, recordsEnd);
    if (!isStuck) return;
    if (to === input.size) file.checkEncoding(recordsEnd, end);
    const problem =
      to === input.size
        ? 'A quote opens in this record and never closes.'
        : `This record is longer than the limit of ${LONGEST_RECORD_BYTES >> 20} MiB, perhaps because a quote never closes.`;
    throw file.errorAt(
      recordsEnd,
      `${problem} A cell that starts with a quote must end with one, and have any inside it doubled.`,
    );
  }

  close(): void {
    this.current?.file.close();
    this.current = undefined;
  }

  private open(input: InputFile): { file: TextFile; heading: Heading } {
    if (this.current?.file.input !== input) {
      this.close();
      this.current = { file: new TextFile(this.task, input, this.buffer) };
      this.current.heading = readHeading(this.current.file, this.tokenizer, this.format, this.output.layout.model);
      this.parser.startFile(this.current.file, this.current.heading);
    }
    return { file: this.current.file, heading: this.current.heading! };
  }
}

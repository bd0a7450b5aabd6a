import type { Heap } from '../../engine/memory/heap.js';
import type { Region, Scope } from '../../engine/memory/scope.js';
import type { Address } from '../../kernel/kernel.js';
import { CR, type Dialect } from './dialect.js';

/** The kernel may find this many cells more than it was asked for. */
const SPARE_CELLS = 96;

export interface RawRecord {
  /** Without their quotes. */
  readonly cells: string[];
  /** Where the next record starts. */
  readonly end: Address;
  /** Where text follows a closing quote, or zero. */
  readonly malformedAt: Address;
}

/** Finds cells in text that lies in memory. */
export class Tokenizer {
  private readonly heap: Heap;
  private readonly region: Region;

  constructor(scope: Scope) {
    this.heap = scope.heap;
    this.region = scope.region();
  }

  /** After `scan`: the address of the byte before the first cell, and then of the one that ends each cell. */
  get ends(): Address {
    return this.region.address;
  }

  /** Returns the number of cells found, which is at least `wanted` unless the text ends first. */
  scan(start: Address, end: Address, { separator, quote }: Dialect, wanted: number): number {
    return this.heap.kernel.findRecords(
      start,
      end,
      separator,
      quote,
      this.region.reserve((wanted + SPARE_CELLS) * 4),
      wanted,
    );
  }

  /** The slow way to read one record, whatever its shape. Undefined if it does not end before `end`. */
  record(start: Address, end: Address, dialect: Dialect): RawRecord | undefined {
    const { heap } = this;
    for (let wanted = 32; ; wanted *= 4) {
      const found = this.scan(start, end, dialect, wanted);
      const endOf = (cell: number): Address => heap.item(this.ends, cell + 1);
      let last = 0;
      while (last < found && heap.bytes[endOf(last)] === dialect.separator) last++;
      if (last === found && found < wanted) return undefined;
      if (last === found) continue;

      const contentEnd = endOf(last) - Number(endOf(last) > start && heap.bytes[endOf(last) - 1] === CR);
      const cells = Array.from({ length: last + 1 }, (_, i) =>
        this.text(endOf(i - 1) + 1, i === last ? contentEnd : endOf(i), dialect),
      );
      const malformed = heap.kernel.malformedQuote();
      return { cells, end: endOf(last) + 1, malformedAt: malformed <= endOf(last) ? malformed : 0 };
    }
  }

  text(start: Address, end: Address, { quote }: Dialect): string {
    const { bytes } = this.heap;
    if (end <= start || bytes[start] !== quote) return bytes.toString('utf8', start, end);
    const mark = String.fromCharCode(quote);
    return bytes.toString('utf8', start + 1, end - 1).replaceAll(mark + mark, mark);
  }
}

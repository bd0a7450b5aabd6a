import { closeSync, openSync, readSync } from 'node:fs';

const NEWLINE = 0x0a;
const WORD = 4;

/** Gets a record as `bytes[start, end)`, with its line break, and two independent 32-bit hashes of it. */
export type RecordVisitor = (low: number, high: number, bytes: Buffer, start: number, end: number) => void;

/** Spreads every bit of a 32-bit value over the others (MurmurHash3's finaliser). */
export function avalanche(value: number): number {
  value = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  value = Math.imul(value ^ (value >>> 13), 0xc2b2ae35);
  return value ^ (value >>> 16);
}

/** Visits the whole records of `bytes[0, length)`, a word at a time, and returns where the rest starts. */
function visitChunk(bytes: Buffer, length: number, visit: RecordVisitor): number {
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  let start = 0;
  let low = 1;
  let high = 2;
  let quoted = false;
  for (let at = 0; at < length;) {
    let word = view.getInt32(at, true);
    const newlines = word ^ 0x0a0a0a0a;
    const quotes = word ^ 0x22222222;
    // The lowest bit set marks the first line break or quote. The word is cut there, so hashes ignore what follows.
    const marks = (((newlines - 0x01010101) & ~newlines) | ((quotes - 0x01010101) & ~quotes)) & 0x80808080;
    const beyond = marks === 0 ? 0 : Math.clz32(marks & -marks);
    word &= -1 >>> beyond;
    at += WORD - (beyond >> 3);
    low = Math.imul(low ^ word, 0x9e3779b1);
    low ^= low >>> 15;
    high = Math.imul((high + word) | 0, 0x7feb352d);
    high ^= high >>> 13;
    if (marks === 0 || at > length) continue;
    if (bytes[at - 1] !== NEWLINE) quoted = !quoted;
    else if (!quoted) {
      visit(avalanche(low), avalanche(high), bytes, start, at);
      start = at;
      low = 1;
      high = 2;
    }
  }
  return start;
}

/** Streams a CSV file's records, the header included. A line break inside quotes does not end a record. */
export function forEachRecord(path: string, visit: RecordVisitor, chunkBytes = 1 << 20): void {
  const file = openSync(path, 'r');
  try {
    let bytes = Buffer.alloc(chunkBytes + WORD);
    let length = 0;
    for (;;) {
      if (length + WORD === bytes.length) bytes = Buffer.concat([bytes], 2 * bytes.length);
      const read = readSync(file, bytes, length, bytes.length - WORD - length, null);
      if (read === 0) break;
      length += read;
      const rest = visitChunk(bytes, length, visit);
      bytes.copyWithin(0, rest, length);
      length -= rest;
    }
    if (length > 0)
      throw new Error(`${path} ends inside a record: ${bytes.toString('utf8', 0, Math.min(length, 200))}`);
  } finally {
    closeSync(file);
  }
}

// Finds the cells and records of delimited text, 64 bytes at a time, with one bit for each byte.
// A record ends at LF, CRLF or CR. A quote opens only at the start of a cell; elsewhere it is data, as in `27"`.
import { NO_BYTE } from '../abi';
import { item, matches, setItem } from './cells';
import { Dialect } from './dialect';

const LF = 10;
const CR = 13;
const SPACE = 32;
const SPAN_BYTES: usize = 256;
const TAIL_BYTES: usize = 4096;

// What the previous block leaves to the next.
let inQuotes: u64 = 0;
let mayOpen: u64 = 0;
let justClosed: u64 = 0;
let malformed: usize = 0;
let breaksInQuotes: u64 = 0;
let slowRecordEnd: usize = 0;
// How many cells the last scan found, and how many of them end a line, or -1 if it did not count.
let cellsFound = 0;
let lineEndsFound = 0;

/** Where the last scan first met text straight after a closing quote, or zero. */
export function malformedQuote(): usize {
  return malformed;
}

/** Whether the last `findRecords` met a line break within quotes. */
export function quotedLineBreaks(): bool {
  return breaksInQuotes !== 0;
}

// @inline
function startScan(): void {
  inQuotes = justClosed = breaksInQuotes = 0;
  mayOpen = 1;
  malformed = 0;
  lineEndsFound = -1;
}

// @inline
function bitsOf(block: usize, wanted: v128): u64 {
  const low = matches(v128.load(block), wanted) | (matches(v128.load(block, 16), wanted) << 16);
  const high = matches(v128.load(block, 32), wanted) | (matches(v128.load(block, 48), wanted) << 16);
  return u64(u32(low)) | (u64(high) << 32);
}

// @inline
function equalLanes(block: usize, wanted: v128): v128 {
  return v128.or(
    v128.or(i8x16.eq(v128.load(block), wanted), i8x16.eq(v128.load(block, 16), wanted)),
    v128.or(i8x16.eq(v128.load(block, 32), wanted), i8x16.eq(v128.load(block, 48), wanted)),
  );
}

// @inline
function liveBits(block: usize, end: usize): u64 {
  return end - block >= 64 ? u64(-1) : (u64(1) << u64(end - block)) - 1;
}

/** A CR ends a line only if no LF follows. */
// @inline
function lineEnds(block: usize, feeds: u64, returns: u64): u64 {
  return feeds | (returns & ~((feeds >> 1) | (u64(load<u8>(block, 64) === LF) << 63)));
}

// @inline
function lineEndBits(block: usize): u64 {
  return lineEnds(block, bitsOf(block, i8x16.splat(i8(LF))), bitsOf(block, i8x16.splat(i8(CR))));
}

// @inline
function runningParity(bits: u64): u64 {
  bits ^= bits << 1;
  bits ^= bits << 2;
  bits ^= bits << 4;
  bits ^= bits << 8;
  bits ^= bits << 16;
  return bits ^ (bits << 32);
}

/** The bytes that lie within quotes. `boundaries` are the separators, CRs and LFs. */
// @inline
function quotedBits(block: usize, quotes: u64, boundaries: u64, live: u64): u64 {
  let quoted = runningParity(quotes) ^ inQuotes;
  let strays = quotes & quoted & ~(((boundaries | quotes) << 1) | mayOpen);
  while (strays) {
    quotes ^= strays & (0 - strays);
    quoted = runningParity(quotes) ^ inQuotes;
    strays = quotes & quoted & ~(((boundaries | quotes) << 1) | mayOpen);
  }
  const closers = quotes & ~quoted;
  const trailing = ((closers << 1) | justClosed) & ~(boundaries | quotes) & live;
  if (trailing !== 0 && !malformed) malformed = block + usize(ctz(trailing));
  inQuotes = u64(i64(quoted) >> 63);
  mayOpen = (boundaries | quotes) >> 63;
  justClosed = closers >> 63;
  return quoted;
}

// @inline
function boundariesIn(bytes: v128, separators: v128): u64 {
  const breaks = v128.or(i8x16.eq(bytes, i8x16.splat(i8(LF))), i8x16.eq(bytes, i8x16.splat(i8(CR))));
  return u64(i8x16.bitmask(v128.or(breaks, i8x16.eq(bytes, separators))));
}

// @inline
function boundaryBits(block: usize, separators: v128): u64 {
  const low = boundariesIn(v128.load(block), separators) | (boundariesIn(v128.load(block, 16), separators) << 16);
  const high = boundariesIn(v128.load(block, 32), separators) | (boundariesIn(v128.load(block, 48), separators) << 16);
  return low | (high << 32);
}

/** Only follows the quotes, through whole spans. Those that have none are just glanced at. */
function skim(start: usize, end: usize, separator: i32, quote: i32): void {
  const separators = i8x16.splat(i8(separator));
  const quoteBytes = i8x16.splat(i8(quote));
  for (let span = start; span < end; span += SPAN_BYTES) {
    let quotes = equalLanes(span, quoteBytes);
    for (let at: usize = 64; at < SPAN_BYTES; at += 64) quotes = v128.or(quotes, equalLanes(span + at, quoteBytes));
    if (v128.any_true(quotes)) {
      for (let block = span; block < span + SPAN_BYTES; block += 64)
        quotedBits(block, bitsOf(block, quoteBytes), boundaryBits(block, separators), 0);
    } else mayOpen = boundariesIn(v128.load(span + SPAN_BYTES - 16), separators) >> 15;
  }
}

function lastRecordEndFrom(tail: usize, start: usize, end: usize, separator: i32, quote: i32): usize {
  let recordEnd = start;
  startScan();
  skim(start, tail, separator, quote);
  for (let block = tail; block < end; block += 64) {
    const live = liveBits(block, end);
    const quotes = bitsOf(block, i8x16.splat(i8(quote))) & live;
    const quoted = quotedBits(block, quotes, boundaryBits(block, i8x16.splat(i8(separator))), 0);
    const ends = lineEndBits(block) & live & ~quoted;
    if (ends) recordEnd = block + 64 - usize(clz(ends));
  }
  return recordEnd;
}

/**
 * Just past the last whole record, or `start` if there is none. The byte at `end` must be the file's next one. Other
 * threads wait for the answer, so it is first sought in the last few bytes.
 */
export function lastRecordEnd(start: usize, end: usize, separator: i32, quote: i32): usize {
  const tail = start + ((max(end - start, TAIL_BYTES) - TAIL_BYTES) & ~(SPAN_BYTES - 1));
  const recordEnd = lastRecordEndFrom(tail, start, end, separator, quote);
  return recordEnd > start || tail === start ? recordEnd : lastRecordEndFrom(start, start, end, separator, quote);
}

/**
 * Lists the address of the byte that ends each cell, after that of the byte before `start`. Stops soon after `wanted`
 * cells, and returns how many it found; the list needs room for 80 more.
 */
export function findRecords(start: usize, end: usize, separator: i32, quote: i32, ends: usize, wanted: i32): i32 {
  const separators = i8x16.splat(i8(separator));
  const quoteBytes = i8x16.splat(i8(quote));
  const feedBytes = i8x16.splat(i8(LF));
  const returnBytes = i8x16.splat(i8(CR));
  const limit = ends + (usize(wanted) << 2);
  let out = ends + 4;
  let lines = 0;
  store<usize>(ends, start - 1);
  startScan();
  for (let block = start; block < end && out <= limit; block += 64) {
    const live = liveBits(block, end);
    let bits = bitsOf(block, separators);
    let breaks = bitsOf(block, feedBytes);
    if (
      v128.any_true(v128.or(equalLanes(block, quoteBytes), equalLanes(block, returnBytes))) ||
      (inQuotes | justClosed) !== 0
    ) {
      const returns = bitsOf(block, returnBytes);
      const quoted = quotedBits(block, bitsOf(block, quoteBytes) & live, bits | breaks | returns, live);
      breaksInQuotes |= (breaks | returns) & quoted & live;
      breaks = lineEnds(block, breaks, returns) & ~quoted;
      bits &= ~quoted;
    } else mayOpen = (bits | breaks) >> 63;
    bits = (bits | breaks) & live;
    lines += i32(popcnt(breaks & live));

    // Writing a few too many is cheaper than a branch for each.
    const next = out + (usize(popcnt(bits)) << 2);
    do {
      bits = putFour(out, block, putFour(out, block, bits, 0), 16);
      if (!bits) break;
      bits = putFour(out, block, bits, 32);
      out += 48;
    } while (bits);
    out = next;
  }
  lineEndsFound = lines;
  return (cellsFound = i32((out - ends) >> 2) - 1);
}

// @inline
function putFour(out: usize, block: usize, bits: u64, offset: usize): u64 {
  store<usize>(out + offset, block + usize(ctz(bits)));
  bits &= bits - 1;
  store<usize>(out + offset, block + usize(ctz(bits)), 4);
  bits &= bits - 1;
  store<usize>(out + offset, block + usize(ctz(bits)), 8);
  bits &= bits - 1;
  store<usize>(out + offset, block + usize(ctz(bits)), 12);
  return bits & (bits - 1);
}

// @inline
function isSeparatorAt(at: usize, dialect: Dialect): bool {
  return (load<u64>(at) ^ dialect.separator) << u64(64 - (dialect.separatorBytes << 3)) === 0;
}

/**
 * As `findRecords`, a byte at a time, for escapes, padding and longer separators, whose last byte it lists. Programs that
 * escape line feeds leave a CR as it is, so there a CR alone ends nothing. If `ends` is zero, it lists nothing.
 */
export function findRecordsSlowly(start: usize, end: usize, dialect: Dialect, ends: usize, wanted: i32): i32 {
  const quote = dialect.quote;
  const escape = dialect.escape;
  let found = 0;
  let isQuoted = false;
  let cellStart = (slowRecordEnd = start);
  if (ends) store<usize>(ends, start - 1);
  startScan();
  for (let at = start; at < end && found < wanted; at++) {
    const byte = i32(load<u8>(at));
    const next = i32(load<u8>(at, 1));
    if (byte === escape) at++;
    else if (isQuoted) {
      breaksInQuotes |= u64(byte === LF || byte === CR);
      if (byte !== quote) continue;
      isQuoted = next === quote;
      if (isQuoted) at++;
      else if (!malformed && next !== LF && next !== CR && !isSeparatorAt(at + 1, dialect)) malformed = at + 1;
    } else if (byte === quote && at === cellStart) isQuoted = true;
    else if (byte === SPACE && at === cellStart && dialect.isPadded) cellStart++;
    else {
      if (byte === LF || (byte === CR && next !== LF && escape === NO_BYTE)) slowRecordEnd = at + 1;
      else if (isSeparatorAt(at, dialect)) at += dialect.separatorBytes - 1;
      else continue;
      cellStart = at + 1;
      if (ends) setItem(ends, ++found, at);
    }
  }
  return found;
}

export function lastRecordEndSlowly(start: usize, end: usize, dialect: Dialect): usize {
  findRecordsSlowly(start, end, dialect, 0, 1);
  return slowRecordEnd;
}

/** Looks at the byte that ends each record, and with `innerCells` at those that end its other cells too. */
// @inline
function countRegular(
  ends: usize,
  records: i32,
  columns: i32,
  separator: i32,
  shortest: usize,
  contentEnds: usize,
  innerCells: bool,
): i32 {
  const step = usize(columns) << 2;
  const firstFault = malformed - 1;
  let start = item(ends, 0) + 1;
  for (let r = 0; r < records; r++, ends += step) {
    const end = load<usize>(ends + step);
    if (i32(load<u8>(end)) === separator || end > firstFault) return r;
    for (let cell = ends + 4; innerCells && cell < ends + step; cell += 4)
      if (i32(load<u8>(load<usize>(cell))) !== separator) return r;
    const contentEnd = end - usize(i32(end > start) & i32(load<u8>(end - 1) === CR));
    if (contentEnd - start < shortest) return r;
    setItem(contentEnds, r, contentEnd);
    start = end + 1;
  }
  return records;
}

/**
 * How many records of the last scan, from the first on, have exactly `columns` cells, sound quotes, and at least
 * `shortest` bytes. `contentEnds` gets the end of each one's last cell, without the CR of a CRLF.
 */
export function regularRecords(
  ends: usize,
  records: i32,
  columns: i32,
  separator: i32,
  shortest: usize,
  contentEnds: usize,
): i32 {
  let lines = lineEndsFound;
  for (let cell = records * columns + 1; lines >= 0 && cell <= cellsFound; cell++)
    lines -= i32(i32(load<u8>(item(ends, cell))) !== separator);
  // With as many line ends as records, and one at the end of each, none lies within any.
  if (lines === records && countRegular(ends, records, columns, separator, shortest, contentEnds, false) === records)
    return records;
  return countRegular(ends, records, columns, separator, shortest, contentEnds, true);
}

/** The byte at `end` must be the file's next one. */
export function countLines(start: usize, end: usize): i32 {
  let lines = 0;
  for (let block = start; block < end; block += 64) {
    lines += i32(popcnt(lineEndBits(block) & liveBits(block, end)));
  }
  return lines;
}

/** The first record from `from` on that has a line break and the separators of two records in it, or `records`. */
export function nextCrowdedRecord(ends: usize, from: i32, records: i32, columns: i32, separator: i32): i32 {
  for (let r = from; r < records; r++) {
    const start = item(ends, r * columns) + 1;
    const end = item(ends, (r + 1) * columns);
    let separators = 0;
    for (let block = start; block < end; block += 64) {
      separators += i32(popcnt(bitsOf(block, i8x16.splat(i8(separator))) & liveBits(block, end)));
    }
    if (separators >= 2 * (columns - 1) && countLines(start, end) > 0) return r;
  }
  return records;
}

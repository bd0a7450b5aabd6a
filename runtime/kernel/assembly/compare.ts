import { DECIMAL, DESCENDING, DOUBLE, LONG, MOMENT, NULLS_LAST, TEXT, WHOLE } from '../abi';
import { isNull, isReference, item, matches, powerOfTen, textBytes, textStart, wholeAt, within } from './cells';
import { compareDecimals } from './host';

/** One field of a key. A key's terms lie one after another, the grouping ones first. */
@unmanaged
export class Term {
  storage: i32;
  offset: usize;
  flags: i32;
}

// @inline
export function termAt(terms: usize, index: i32): Term {
  return changetype<Term>(terms + usize(index) * offsetof<Term>());
}

const SIGN: u64 = 1 << 63;
/** How many bytes of text one sort word holds. Its last byte tells how many were left. */
export const WORD_TEXT_BYTES: usize = 7;

// @inline
function doubleWord(value: f64): u64 {
  if (isNaN(value)) return u64(-2);
  const bits = reinterpret<i64>(value + 0.0);
  return u64(bits ^ (bits >> 63)) ^ (~bits & SIGN);
}

/** Correctly rounded, so equal decimals give the same double whatever their scales. */
// @inline
function nearestDouble(cell: usize): f64 {
  return isReference(cell) ? load<f64>(load<usize>(cell)) : load<f64>(cell) / powerOfTen(load<i32>(cell, 12));
}

// @inline
function textWord(cell: usize, skipped: usize): u64 {
  const left = textBytes(cell) - skipped;
  const taken = min(left, WORD_TEXT_BYTES);
  const bytes = load<u64>(textStart(cell) + skipped) & ((u64(1) << u64(taken << 3)) - 1);
  return bswap<u64>(bytes) | u64(min(left, WORD_TEXT_BYTES + 1) + 1);
}

/** A number that never orders two non-null cells wrongly. Only for text, decimals and longs can it tie falsely. */
// @inline
export function valueWord(storage: i32, cell: usize, skipped: usize): u64 {
  if (storage === WHOLE) return u64(wholeAt(cell) + (1 << 62));
  if (storage === MOMENT) return load<u64>(cell);
  if (storage === TEXT) return textWord(cell, skipped);
  if (storage === LONG) return load<u64>(cell) ^ SIGN;
  return doubleWord(storage === DOUBLE ? load<f64>(cell) : nearestDouble(cell));
}

// @inline
export function sortWord(storage: i32, flags: i32, cell: usize, skipped: usize): u64 {
  if (isNull(storage, cell)) return flags & NULLS_LAST ? u64(-1) : 0;
  return valueWord(storage, cell, skipped) ^ u64(-i64(flags & DESCENDING));
}

function compareText(a: usize, b: usize): i32 {
  const startA = textStart(a);
  const startB = textStart(b);
  const common = min(textBytes(a), textBytes(b));
  for (let i: usize = 0; i < common; i += 16) {
    const different = ~matches(v128.load(startA + i), v128.load(startB + i)) & within(common - i);
    if (different) return i32(load<u8>(startA + i + ctz(different))) - i32(load<u8>(startB + i + ctz(different)));
  }
  return i32(textBytes(a)) - i32(textBytes(b));
}

/** Decimals of up to 15 digits have a double each to themselves. */
// @inline
function hasOwnDouble(cell: usize): bool {
  return !isReference(cell) && abs(load<f64>(cell)) < 1e15;
}

/** Compares two cells that are not null. */
export function compareCells(storage: i32, a: usize, b: usize): i32 {
  if (storage === TEXT) return compareText(a, b);
  const wordA = valueWord(storage, a, 0);
  const wordB = valueWord(storage, b, 0);
  if (wordA !== wordB) return wordA < wordB ? -1 : 1;
  return storage !== DECIMAL || (hasOwnDouble(a) && hasOwnDouble(b)) ? 0 : compareDecimals(a, b);
}

/** Compares rows of possibly different layouts by their first `count` terms. */
export function compareRows(a: usize, termsA: usize, b: usize, termsB: usize, count: i32): i32 {
  for (let t = 0; t < count; t++) {
    const term = termAt(termsA, t);
    const cellA = a + term.offset;
    const cellB = b + termAt(termsB, t).offset;
    const nullA = i32(isNull(term.storage, cellA));
    const nullB = i32(isNull(term.storage, cellB));
    if (nullA !== nullB) return term.flags & NULLS_LAST ? nullA - nullB : nullB - nullA;
    if (nullA) continue;
    const order = compareCells(term.storage, cellA, cellB);
    if (order) return term.flags & DESCENDING ? -order : order;
  }
  return 0;
}

/** True only if the cells are equal; equal cells may still differ in their bits. */
// @inline
export function sameBits(storage: i32, a: usize, b: usize): bool {
  if (storage === TEXT) return !v128.any_true(v128.xor(v128.load(a), v128.load(b)));
  let difference = load<u64>(a) ^ load<u64>(b);
  if (storage > TEXT) difference |= load<u32>(a, 12) ^ load<u32>(b, 12);
  return difference === 0;
}

// @inline
export function sameKey(a: usize, termsA: usize, b: usize, termsB: usize, count: i32): bool {
  for (let t = 0; t < count; t++) {
    const term = termAt(termsA, t);
    if (!sameBits(term.storage, a + term.offset, b + termAt(termsB, t).offset)) {
      return compareRows(a, termsA, b, termsB, count) === 0;
    }
  }
  return true;
}

// Groups come out in the order of this hash, so changing it reorders users' files.
// @inline
function mix(hash: u32, low: u64, high: u64): u32 {
  const x = (low + hash) * 0xbf58476d1ce4e5b9 + rotl<u64>(high * 0x94d049bb133111eb, 32);
  return u32(((x ^ (x >> 32)) * 0x9e3779b97f4a7c15) >> 32);
}

function hashLongText(hash: u32, cell: usize): u32 {
  const start = load<usize>(cell);
  const last = start + load<usize>(cell, 4) - 16;
  for (let at = start; at < last; at += 16) hash = mix(hash, load<u64>(at), load<u64>(at, 8));
  return mix(hash + u32(last - start), load<u64>(last), load<u64>(last, 8));
}

// @inline
function hashColumn(storage: i32, rows: usize, count: i32, offset: usize, hashes: usize): void {
  for (let i = 0; i < count; i++, hashes += 4) {
    const cell = item(rows, i) + offset;
    const hash = load<u32>(hashes);
    if (storage !== TEXT) store<u32>(hashes, mix(hash, sortWord(storage, 0, cell, 0), 0));
    else if (isReference(cell)) store<u32>(hashes, hashLongText(hash, cell));
    else store<u32>(hashes, mix(hash, load<u64>(cell), load<u64>(cell, 8)));
  }
}

export function hashRows(rows: usize, count: i32, terms: usize, termCount: i32, hashes: usize): void {
  memory.fill(hashes, 0, usize(count) << 2);
  for (let t = 0; t < termCount; t++) {
    const term = termAt(terms, t);
    if (term.storage === TEXT) hashColumn(TEXT, rows, count, term.offset, hashes);
    else if (term.storage === WHOLE) hashColumn(WHOLE, rows, count, term.offset, hashes);
    else hashColumn(term.storage, rows, count, term.offset, hashes);
  }
}

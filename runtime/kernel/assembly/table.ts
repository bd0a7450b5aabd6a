// An open-addressed hash table. A slot is a key's hash and then its row's address, which is zero if the slot is free.
import { MOMENT, TEXT, WHOLE } from '../abi';
import { arenaTake } from './arena';
import { copyWords, isNull, item, setItem } from './cells';
import { Term, sameBits, sameKey, termAt } from './compare';
import { keepReference } from './rows';
import { touch, touchRows } from './touch';

/** A table with fewer bytes of slots than this stays in the processor's cache. */
const NEAR_BYTES: usize = 64 << 10;

@unmanaged
class Table {
  slots: usize;
  /** The table has 2^(32 - shift) slots. */
  shift: u32;
  /** 1 keeps slots in hash order; another odd number spreads hashes that share their top bits. */
  multiplier: u32;
  terms: usize;
  termCount: i32;
  stride: usize;
}

// @inline
function offsetMask(table: Table): usize {
  return (u32(-1) >> table.shift) << 3;
}

/** Probing starts at an even slot, so that the first two are one vector. */
// @inline
function homeOffset(hash: u32, multiplier: u32, shift: u32): usize {
  return (((hash * multiplier) >> shift) & ~1) << 3;
}

/** The slot that holds the row's key, or the free one where it belongs. */
// @inline
function seek(table: Table, row: usize, terms: usize, hash: u32): usize {
  let offset = homeOffset(hash, table.multiplier, table.shift);
  let slot = table.slots + offset;
  while (load<usize>(slot, 4)) {
    if (load<u32>(slot) === hash && sameKey(row, terms, load<usize>(slot, 4), table.terms, table.termCount)) break;
    offset = (offset + 8) & offsetMask(table);
    slot = table.slots + offset;
  }
  return slot;
}

/** In place of a row's address: the key may be in the table, but has not been found yet. */
const UNSURE: usize = 1;

// @inline
function doubtMismatches(
  storage: i32,
  rows: usize,
  found: usize,
  count: i32,
  rowOffset: usize,
  foundOffset: usize,
): void {
  for (const end = found + (usize(count) << 2); found < end; found += 4, rows += 4) {
    const candidate = load<usize>(found);
    const isSame = sameBits(storage, load<usize>(rows) + rowOffset, candidate + foundOffset);
    store<usize>(found, select<usize>(candidate, usize(candidate !== 0), isSame));
  }
}

function listUnsure(found: usize, count: i32, unsure: usize): usize {
  const unsureRows = i32x4.splat(i32(UNSURE));
  for (let first = 0; first < count; first += 32) {
    let bits: u32 = 0;
    for (let k = 0; k < 32; k += 4)
      bits |= i32x4.bitmask(i32x4.eq(v128.load(found + (usize(first + k) << 2)), unsureRows)) << k;
    if (count - first < 32) bits &= (1 << (count - first)) - 1;
    for (; bits; bits &= bits - 1, unsure += 4) store<i32>(unsure, first + ctz(bits));
  }
  return unsure;
}

/** For each listed row, finds the first row from the third slot on with its hash, or zero. It looks two slots a turn. */
function lookFurther(table: Table, hashes: usize, found: usize, listed: usize, end: usize): void {
  const slots = table.slots;
  const multiplier = table.multiplier;
  const shift = table.shift;
  const mask = offsetMask(table);
  for (let distance: usize = 16; end > listed; distance += 16) {
    let left = listed;
    for (let at = listed; at < end; at += 4) {
      const i = load<i32>(at);
      const hash = u32(item(hashes, i));
      const pair = slots + ((homeOffset(hash, multiplier, shift) + distance) & mask);
      const second = load<usize>(pair, 12);
      const row = select<usize>(
        load<usize>(pair, 4),
        select<usize>(second, 0, load<u32>(pair, 8) === hash),
        load<u32>(pair) === hash,
      );
      setItem(found, i, row);
      store<i32>(left, i);
      left += usize((row === 0) & (second !== 0)) << 2;
    }
    end = left;
  }
}

/**
 * Settles most rows in passes that have no branches, and no stores whose addresses wait for memory. The others, and
 * with `listAbsent` also those that have no match, are listed in `unsure`; the end of that list is returned.
 */
function guess(
  table: Table,
  rows: usize,
  hashes: usize,
  count: i32,
  terms: usize,
  found: usize,
  unsure: usize,
  listAbsent: bool,
): usize {
  const slots = table.slots;
  const isFar = offsetMask(table) > NEAR_BYTES;
  const end = usize(count) << 2;
  const multiplier = i32x4.splat(table.multiplier);
  const shift = table.shift + 1;
  for (let at: usize = 0; at < end; at += 16) {
    const pairs = i32x4.shr_u(i32x4.mul(v128.load(hashes + at), multiplier), shift);
    v128.store(found + at, i32x4.add(i32x4.shl(pairs, 4), i32x4.splat(i32(slots))));
  }
  if (isFar) touch(found, count);
  const unsureRows = i32x4.splat(i32(UNSURE));
  for (let at: usize = 0; at < end; at += 16) {
    const a = v128.load(load<usize>(found + at));
    const b = v128.load(load<usize>(found + at, 4));
    const c = v128.load(load<usize>(found + at, 8));
    const d = v128.load(load<usize>(found + at, 12));
    const firstsAB = i32x4.shuffle(a, b, 0, 4, 1, 5);
    const firstsCD = i32x4.shuffle(c, d, 0, 4, 1, 5);
    const secondsAB = i32x4.shuffle(a, b, 2, 6, 3, 7);
    const secondsCD = i32x4.shuffle(c, d, 2, 6, 3, 7);
    const wanted = v128.load(hashes + at);
    const secondRows = i64x2.shuffle(secondsAB, secondsCD, 1, 3);
    const inFirst = v128.and(
      i64x2.shuffle(firstsAB, firstsCD, 1, 3),
      i32x4.eq(i64x2.shuffle(firstsAB, firstsCD, 0, 2), wanted),
    );
    const inSecond = v128.and(secondRows, i32x4.eq(i64x2.shuffle(secondsAB, secondsCD, 0, 2), wanted));
    // Slots fill in order, so a key can lie further on only if the second is taken.
    const mayBeFurther = i32x4.min_u(secondRows, unsureRows);
    v128.store(found + at, i32x4.max_u(i32x4.max_u(inFirst, inSecond), mayBeFurther));
  }
  lookFurther(table, hashes, found, unsure, listUnsure(found, count, unsure));
  if (isFar) touchRows(found, count, table.stride, !listAbsent, unsure);
  for (let at: usize = 0; listAbsent && at < end; at += 16)
    v128.store(found + at, i32x4.max_u(v128.load(found + at), unsureRows));
  for (let t = 0; t < table.termCount; t++) {
    const storage = termAt(terms, t).storage;
    const rowOffset = termAt(terms, t).offset;
    const foundOffset = termAt(table.terms, t).offset;
    if (storage <= MOMENT) doubtMismatches(WHOLE, rows, found, count, rowOffset, foundOffset);
    else if (storage === TEXT) doubtMismatches(TEXT, rows, found, count, rowOffset, foundOffset);
    else doubtMismatches(storage, rows, found, count, rowOffset, foundOffset);
  }
  return listUnsure(found, count, unsure);
}

/** Lists, for each row, the table's row with the same key, or zero. `work` is a list twice as long. */
export function findRows(
  table: Table,
  rows: usize,
  hashes: usize,
  count: i32,
  terms: usize,
  found: usize,
  work: usize,
): void {
  const end = guess(table, rows, hashes, count, terms, found, work, false);
  for (let at = work; at < end; at += 4) {
    const i = load<i32>(at);
    setItem(found, i, load<usize>(seek(table, item(rows, i), terms, u32(item(hashes, i))), 4));
  }
}

/**
 * Like `findRows`, but adds a row for each new key, with only its key set and its header zero. Returns how many it
 * added. The table must have room for all of them.
 */
export function findOrAddRows(
  table: Table,
  rows: usize,
  hashes: usize,
  count: i32,
  terms: usize,
  found: usize,
  work: usize,
  arena: usize,
): i32 {
  let added = 0;
  const end = guess(table, rows, hashes, count, terms, found, work, true);
  for (let at = work; at < end; at += 4) {
    const i = load<i32>(at);
    const slot = seek(table, item(rows, i), terms, u32(item(hashes, i)));
    if (!load<usize>(slot, 4)) {
      const entry = arenaTake(arena, table.stride);
      store<u64>(entry, 0);
      for (let t = 0; t < table.termCount; t++) {
        const term = termAt(table.terms, t);
        copyWords(entry + term.offset, item(rows, i) + termAt(terms, t).offset, term.storage < TEXT ? 8 : 16);
        if (term.storage >= TEXT) keepReference(entry + term.offset, arena);
      }
      store<u64>(slot, u64(item(hashes, i)) | (u64(entry) << 32));
      added++;
    }
    setItem(found, i, load<usize>(slot, 4));
  }
  return added;
}

/** Several threads may add at once, each with keys of its own. */
// @inline
function addSlot(table: Table, value: u64): void {
  let offset = homeOffset(u32(value), table.multiplier, table.shift);
  while (load<u64>(table.slots + offset) !== 0 || atomic.cmpxchg<u64>(table.slots + offset, 0, value) !== 0) {
    offset = (offset + 8) & offsetMask(table);
  }
}

/** Adds the groups of sorted rows that lie side by side, and notes each group's size in its first header. */
export function addGroups(table: Table, first: usize, starts: usize, hashes: usize, groups: i32): void {
  for (let g = 0; g < groups; g++) {
    const row = first + item(starts, g) * table.stride;
    store<u32>(row, item(starts, g + 1) - item(starts, g));
    addSlot(table, u64(item(hashes, g)) | (u64(row) << 32));
  }
}

/** For a table that only this thread uses. A free slot is moved like any other, to save a branch, and changes nothing. */
export function moveSlots(table: Table, from: usize, end: usize): void {
  const mask = offsetMask(table);
  for (let slot = from; slot < end; slot += 8) {
    const value = load<u64>(slot);
    let offset = homeOffset(u32(value), table.multiplier, table.shift);
    offset += usize(load<u64>(table.slots + offset) !== 0) << 3;
    while ((load<u64>(table.slots + offset) !== 0) & (value !== 0)) offset = (offset + 8) & mask;
    store<u64>(table.slots + offset, load<u64>(table.slots + offset) | value);
  }
}

/** Lists the rows in some slots, and returns their count. */
export function listEntries(from: usize, end: usize, list: usize): i32 {
  let count = 0;
  for (let slot = from; slot < end; slot += 8) {
    setItem(list, count, load<usize>(slot, 4));
    count += i32(load<usize>(slot, 4) !== 0);
  }
  return count;
}

export function hasNull(rows: usize, count: i32, term: Term): bool {
  for (let i = 0; i < count; i++) if (isNull(term.storage, item(rows, i) + term.offset)) return true;
  return false;
}

export function clearNullMatches(rows: usize, count: i32, terms: usize, termCount: i32, found: usize): void {
  for (let t = 0; t < termCount; t++) {
    const term = termAt(terms, t);
    for (let i = 0; i < count; i++) if (isNull(term.storage, item(rows, i) + term.offset)) setItem(found, i, 0);
  }
}

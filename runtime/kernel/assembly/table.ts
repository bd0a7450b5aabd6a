// An open-addressed hash table. A slot is a key's hash and then its row's address, which is zero if the slot is free.
import { MOMENT, TEXT, WHOLE } from '../abi';
import { arenaTake } from './arena';
import { copyWords, isNull, item, setItem } from './cells';
import { sameBits, sameKey, termAt } from './compare';
import { keepReference } from './rows';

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

// @inline
function homeOffset(hash: u32, multiplier: u32, shift: u32): usize {
  return ((hash * multiplier) >> shift) << 3;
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

// @inline
function dropMismatches(
  storage: i32,
  rows: usize,
  found: usize,
  count: i32,
  rowOffset: usize,
  foundOffset: usize,
  unsure: usize,
): usize {
  for (let i = 0; i < count; i++) {
    const candidate = item(found, i);
    const wrong = i32(candidate !== 0) & i32(!sameBits(storage, item(rows, i) + rowOffset, candidate + foundOffset));
    setItem(found, i, select<usize>(0, candidate, wrong));
    store<i32>(unsure, i);
    unsure += usize(wrong) << 2;
  }
  return unsure;
}

/**
 * Settles most rows in passes without branches, so that their cache misses overlap. The others, and with
 * `listAbsent` also those that have no match, are listed in `unsure`; the end of that list is returned.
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
  const mask = offsetMask(table);
  const multiplier = table.multiplier;
  const shift = table.shift;
  for (let i = 0; i < count; i++) {
    const hash = u32(item(hashes, i));
    const offset = homeOffset(hash, multiplier, shift);
    const first = load<u64>(slots + offset);
    const second = load<u64>(slots + ((offset + 8) & mask));
    const firstFits = u64(0) - u64(u32(first) === hash);
    const chosen = (first & firstFits) | (second & ~firstFits);
    const candidate = usize(chosen >> 32) & (0 - usize(u32(chosen) === hash));
    const mayBeFurther = i32(listAbsent) | (i32(first !== 0) & i32(second !== 0));
    setItem(found, i, candidate);
    store<i32>(unsure, i);
    unsure += usize(i32(candidate === 0) & mayBeFurther) << 2;
  }
  for (let t = 0; t < table.termCount; t++) {
    const storage = termAt(terms, t).storage;
    const rowOffset = termAt(terms, t).offset;
    const foundOffset = termAt(table.terms, t).offset;
    if (storage <= MOMENT) unsure = dropMismatches(WHOLE, rows, found, count, rowOffset, foundOffset, unsure);
    else if (storage === TEXT) unsure = dropMismatches(TEXT, rows, found, count, rowOffset, foundOffset, unsure);
    else unsure = dropMismatches(storage, rows, found, count, rowOffset, foundOffset, unsure);
  }
  return unsure;
}

/** Lists, for each row, the table's row with the same key, or zero. `work` is a list of the same length. */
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

export function moveSlots(table: Table, from: usize, end: usize): void {
  for (let slot = from; slot < end; slot += 8) if (load<u64>(slot)) addSlot(table, load<u64>(slot));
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

export function clearNullMatches(rows: usize, count: i32, terms: usize, termCount: i32, found: usize): void {
  for (let t = 0; t < termCount; t++) {
    const term = termAt(terms, t);
    for (let i = 0; i < count; i++) if (isNull(term.storage, item(rows, i) + term.offset)) setItem(found, i, 0);
  }
}

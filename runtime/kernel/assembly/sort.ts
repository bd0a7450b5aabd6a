// Rows sort by the hash of their group, then by each term, then by ordinal. Each of these is turned into a word in
// turn, and only for the rows that are still tied.
import { DECIMAL, DESCENDING, LONG, MOMENT, PARTITION_BITS, TEXT, WHOLE } from '../abi';
import { item, setItem } from './cells';
import { WORD_TEXT_BYTES, compareRows, sameKey, sortWord, termAt } from './compare';
import { ENTRY, rowOf, sortWords, wordOf } from './words';

/** Past this much common text, comparing is quicker than taking further words. */
const DEEPEST_TEXT: usize = 8 * WORD_TEXT_BYTES;

let terms: usize = 0;
let termCount = 0;
let groupTerms = 0;
let entries: usize = 0;
let spare: usize = 0;
let counts: usize = 0;
let starts: usize = 0;
let groups = 0;

// @inline
function startGroup(entry: usize): void {
  setItem(starts, groups++, (entry - entries) / ENTRY);
}

// @inline
function endOfTie(first: usize, end: usize): usize {
  let next = first + ENTRY;
  while (next < end && wordOf(next) === wordOf(first)) next += ENTRY;
  return next;
}

// @inline
function compareByTerm(a: usize, b: usize, t: i32): i32 {
  const term = changetype<usize>(termAt(terms, t));
  return compareRows(rowOf(a), term, rowOf(b), term, 1);
}

function mergeSort(start: usize, end: usize, t: i32): void {
  if (end - start <= ENTRY) return;
  const middle = start + (((end - start) >> 1) & ~(ENTRY - 1));
  mergeSort(start, middle, t);
  mergeSort(middle, end, t);
  if (compareByTerm(middle - ENTRY, middle, t) <= 0) return;
  memory.copy(spare, start, middle - start);
  for (let left = spare, right = middle, out = start; out < right; out += ENTRY) {
    const takeRight = right < end && compareByTerm(right, left, t) < 0;
    v128.store(out, v128.load(takeRight ? right : left));
    if (takeRight) right += ENTRY;
    else left += ENTRY;
  }
}

function sortByComparing(start: usize, end: usize, t: i32): void {
  mergeSort(start, end, t);
  for (let first = start; first < end;) {
    let next = first + ENTRY;
    while (next < end && compareByTerm(first, next, t) === 0) next += ENTRY;
    sortFromTerm(first, next, t + 1);
    first = next;
  }
}

// @inline
function fillWords(storage: i32, start: usize, end: usize, t: i32, skipped: usize): void {
  const offset = termAt(terms, t).offset;
  const flags = termAt(terms, t).flags;
  for (let entry = start; entry < end; entry += ENTRY) {
    store<u64>(entry, sortWord(storage, flags, rowOf(entry) + offset, skipped));
  }
}

// @inline
function textGoesOn(word: u64, flags: i32): bool {
  return usize((flags & DESCENDING ? ~word : word) & 0xff) === WORD_TEXT_BYTES + 2;
}

function sortByTerm(start: usize, end: usize, t: i32, skipped: usize): void {
  const storage = termAt(terms, t).storage;
  if (storage === WHOLE) fillWords(WHOLE, start, end, t, 0);
  else if (storage === MOMENT) fillWords(MOMENT, start, end, t, 0);
  else if (storage === TEXT) fillWords(TEXT, start, end, t, skipped);
  else fillWords(storage, start, end, t, 0);
  sortWords(start, end, spare, counts);

  for (let first = start; first < end;) {
    const next = endOfTie(first, end);
    if (next === first + ENTRY) {
      if (t < groupTerms) startGroup(first);
    } else if (storage === TEXT && textGoesOn(wordOf(first), termAt(terms, t).flags)) {
      if (skipped < DEEPEST_TEXT) sortByTerm(first, next, t, skipped + WORD_TEXT_BYTES);
      else sortByComparing(first, next, t);
    } else if (storage === DECIMAL || storage === LONG) sortByComparing(first, next, t);
    else sortFromTerm(first, next, t + 1);
    first = next;
  }
}

/** Sorts rows that tie on every term before `t`. */
function sortFromTerm(start: usize, end: usize, t: i32): void {
  const single = end === start + ENTRY;
  if (t === groupTerms || (single && t < groupTerms)) startGroup(start);
  if (single) return;
  if (t < termCount) {
    sortByTerm(start, end, t, 0);
    return;
  }
  for (let entry = start; entry < end; entry += ENTRY) store<u64>(entry, load<u64>(rowOf(entry)));
  sortWords(start, end, spare, counts);
}

// @inline
function haveOneKey(start: usize, end: usize): bool {
  for (let entry = start + ENTRY; entry < end; entry += ENTRY) {
    if (!sameKey(rowOf(start), terms, rowOf(entry), terms, groupTerms)) return false;
  }
  return true;
}

/**
 * Sorts the list, and returns the number of groups. `groupStarts` gets each group's first index and then the row
 * count; `hashes` holds the rows' hashes before, and the groups' after. `work` needs 32 bytes a row and 16 KiB.
 */
export function sortRows(
  rows: usize,
  count: i32,
  key: usize,
  keyTerms: i32,
  keyGroupTerms: i32,
  hashes: usize,
  groupStarts: usize,
  work: usize,
): i32 {
  terms = key;
  termCount = keyTerms;
  groupTerms = keyGroupTerms;
  entries = work;
  spare = entries + usize(count) * ENTRY;
  counts = spare + usize(count) * ENTRY;
  starts = groupStarts;
  groups = 0;

  const end = spare;
  for (let i = 0, entry = entries; i < count; i++, entry += ENTRY) {
    store<u64>(entry, item(hashes, i));
    store<usize>(entry, item(rows, i), 8);
  }
  sortWords(entries, end, spare, counts);
  for (let first = entries; first < end;) {
    const next = endOfTie(first, end);
    const hash = usize(wordOf(first));
    let group = groups;
    sortFromTerm(first, next, haveOneKey(first, next) ? groupTerms : 0);
    while (group < groups) setItem(hashes, group++, hash);
    first = next;
  }
  for (let i = 0, entry = entries; i < count; i++, entry += ENTRY) setItem(rows, i, rowOf(entry));
  setItem(starts, groups, count);
  return groups;
}

// @inline
function leadingWord(row: usize, key: usize, keyTerms: i32, hashes: usize, index: i32, byGroup: bool): u64 {
  if (byGroup) return item(hashes, index);
  if (keyTerms === 0) return load<u64>(row);
  const term = termAt(key, 0);
  return sortWord(term.storage, term.flags, row + term.offset, 0);
}

/**
 * Places rows among sorted pivots: partition 2i holds those just before pivot i, and 2i + 1 those equal to it. The
 * partitions replace the rows' hashes, in the top bits. `byGroup` compares hashes and then terms; otherwise terms and
 * then ordinals. `words` is room for one 64-bit word a pivot.
 */
export function classifyRows(
  rows: usize,
  count: i32,
  key: usize,
  hashes: usize,
  pivots: usize,
  pivotCount: i32,
  pivotKey: usize,
  pivotHashes: usize,
  keyTerms: i32,
  byGroup: bool,
  words: usize,
): void {
  for (let p = 0; p < pivotCount; p++) {
    store<u64>(words + (usize(p) << 3), leadingWord(item(pivots, p), pivotKey, keyTerms, pivotHashes, p, byGroup));
  }
  for (let i = 0; i < count; i++) {
    const row = item(rows, i);
    const word = leadingWord(row, key, keyTerms, hashes, i, byGroup);
    let low = 0;
    for (let span = pivotCount; span > 1; span -= span >> 1) {
      const middle = low + (span >> 1);
      low = select<i32>(middle, low, load<u64>(words + (usize(middle - 1) << 3)) < word);
    }
    low += i32(load<u64>(words + (usize(low) << 3)) < word);

    let equal = 0;
    let high = low < pivotCount && load<u64>(words + (usize(low) << 3)) === word ? pivotCount : low;
    while (low < high) {
      const middle = (low + high) >> 1;
      const pivot = item(pivots, middle);
      let order =
        load<u64>(words + (usize(middle) << 3)) > word ? -1 : compareRows(row, key, pivot, pivotKey, keyTerms);
      if (order === 0 && !byGroup)
        order = i32(load<u64>(row) > load<u64>(pivot)) - i32(load<u64>(row) < load<u64>(pivot));
      if (order > 0) low = middle + 1;
      else high = middle;
      if (order === 0) equal = 1;
    }
    setItem(hashes, i, usize(2 * low + equal) << (32 - PARTITION_BITS));
  }
}

// Sorts entries of 16 bytes, a 64-bit word and a row's address, by their words.
import { item, setItem } from './cells';

export const ENTRY: usize = 16;

const FEW: usize = 32 * ENTRY;
const MAX_RADIX_BITS = 11;

// @inline
export function wordOf(entry: usize): u64 {
  return load<u64>(entry);
}

// @inline
export function rowOf(entry: usize): usize {
  return load<usize>(entry, 8);
}

/**
 * Each entry's place is the number of entries that precede it. Counting has no branch to mispredict, and takes eight
 * entries at a time if only their leading 26 bits are compared. The few that are then out of order move up one by one.
 */
function sortFew(start: usize, end: usize, least: u64, most: u64, spare: usize, keys: usize): void {
  const count = i32((end - start) / ENTRY);
  const shift = u64(max(0, 64 - 26 - i32(clz(most - least))));
  const places = keys + FEW;
  for (let i = 0, entry = start; i < count; i++, entry += ENTRY) {
    setItem(keys, i, usize((((wordOf(entry) - least) >> shift) << 5) | i));
    v128.store(spare + entry - start, v128.load(entry));
  }
  for (let at: usize = 0, keysEnd = keys + (usize(count) << 2); keys + at < keysEnd; at += 32) {
    const low = v128.load(keys + at);
    const high = v128.load(keys + at, 16);
    let lowPlaces = i32x4.splat(0);
    let highPlaces = lowPlaces;
    for (let key = keys; key < keysEnd; key += 4) {
      const other = v128.load32_splat(key);
      lowPlaces = i32x4.sub(lowPlaces, i32x4.gt_s(low, other));
      highPlaces = i32x4.sub(highPlaces, i32x4.gt_s(high, other));
    }
    v128.store(places + at, lowPlaces);
    v128.store(places + at, highPlaces, 16);
  }
  for (let i = 0; i < count; i++, spare += ENTRY) v128.store(start + item(places, i) * ENTRY, v128.load(spare));
  for (let entry = start + ENTRY; shift > 0 && entry < end; entry += ENTRY) {
    for (let at = entry; at > start && wordOf(at - ENTRY) > wordOf(at); at -= ENTRY) {
      const moving = v128.load(at);
      v128.store(at, v128.load(at - ENTRY));
      v128.store(at - ENTRY, moving);
    }
  }
}

/** `spare` is as large as the range, and `counts` has a word for each of 2^11 buckets. */
export function sortWords(start: usize, end: usize, spare: usize, counts: usize): void {
  let least = wordOf(start);
  let most = least;
  let unsorted = 0;
  for (let entry = start + ENTRY; entry < end; entry += ENTRY) {
    const word = wordOf(entry);
    unsorted |= i32(word < most);
    least = min(least, word);
    most = max(most, word);
  }
  if (!unsorted) return;
  if (end - start <= FEW) {
    sortFew(start, end, least, most, spare, counts);
    return;
  }

  const bits = min(MAX_RADIX_BITS, 31 - clz(i32((end - start) / ENTRY)));
  const shift = u64(max(0, 64 - i32(clz(most - least)) - bits));
  const countsEnd = counts + ((usize((most - least) >> shift) + 1) << 2);
  for (let count = counts; count < countsEnd; count += 16) v128.store(count, i32x4.splat(0));
  for (let entry = start; entry < end; entry += ENTRY) {
    const count = counts + (usize((wordOf(entry) - least) >> shift) << 2);
    store<usize>(count, load<usize>(count) + ENTRY);
    v128.store(spare + entry - start, v128.load(entry));
  }
  for (let count = counts, next = start; count < countsEnd; count += 4) {
    const bytes = load<usize>(count);
    store<usize>(count, next);
    next += bytes;
  }
  for (let entry = spare; entry < spare + end - start; entry += ENTRY) {
    const count = counts + (usize((wordOf(entry) - least) >> shift) << 2);
    const place = load<usize>(count);
    v128.store(place, v128.load(entry));
    store<usize>(count, place + ENTRY);
  }
  if (shift === 0) return;

  for (let first = start; first < end;) {
    const bucket = (wordOf(first) - least) >> shift;
    let next = first + ENTRY;
    while (next < end && (wordOf(next) - least) >> shift === bucket) next += ENTRY;
    if (next - first > ENTRY) sortWords(first, next, spare, counts);
    first = next;
  }
}

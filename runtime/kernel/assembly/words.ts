// Sorts entries of 16 bytes, a 64-bit word and a row's address, by their words.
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

/** Each entry's place is the number of entries that precede it. Counting has no branch to mispredict. */
function sortFew(start: usize, end: usize, spare: usize): void {
  for (let entry = start; entry < end; entry += ENTRY) {
    const word = wordOf(entry);
    let place: usize = 0;
    for (let other = start; other < entry; other += ENTRY) place += usize(wordOf(other) <= word);
    for (let other = entry + ENTRY; other < end; other += ENTRY) place += usize(wordOf(other) < word);
    v128.store(spare + place * ENTRY, v128.load(entry));
  }
  for (let entry = start; entry < end; entry += ENTRY, spare += ENTRY) v128.store(entry, v128.load(spare));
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
    sortFew(start, end, spare);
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

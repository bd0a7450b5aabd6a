import {
  DIGIT_MASKS,
  INLINE_BYTES,
  MOMENT,
  NULL_TAG,
  NULL_WORD,
  POWERS_OF_TEN,
  REFERENCE_TAG,
  REFERENCE_WORD,
  WHOLE,
} from '../abi';

// @inline
export function item(list: usize, index: i32): usize {
  return load<usize>(list + (usize(index) << 2));
}

// @inline
export function setItem(list: usize, index: i32, value: usize): void {
  store<usize>(list + (usize(index) << 2), value);
}

// @inline
export function powerOfTen(exponent: i32): f64 {
  return load<f64>(usize(exponent) << 3, POWERS_OF_TEN);
}

/** Adding this, 1.5 * 2^52, to a whole number leaves it in the low bits: far quicker than V8's own conversion. */
const WHOLE_SHIFTER = 6755399441055744.0;

// @inline
export function wholeAt(cell: usize): i64 {
  let long = reinterpret<i64>(load<f64>(cell) + WHOLE_SHIFTER) - reinterpret<i64>(WHOLE_SHIFTER);
  // The load is atomic only so that the optimiser leaves the conversion behind its branch.
  if ((long + (1 << 51)) >> 52) long = i64(reinterpret<f64>(atomic.load<u64>(cell)));
  return long;
}

// @inline
export function tagOf(cell: usize): i32 {
  return load<u8>(cell, 15);
}

// @inline
export function isReference(cell: usize): bool {
  return tagOf(cell) === REFERENCE_TAG;
}

// @inline
export function isNull(storage: i32, cell: usize): bool {
  if (storage === WHOLE) return isNaN(load<f64>(cell));
  if (storage === MOMENT) return load<u64>(cell) === 0;
  return tagOf(cell) === NULL_TAG;
}

// @inline
export function setNull(storage: i32, cell: usize): void {
  if (storage === WHOLE) store<f64>(cell, NaN);
  else if (storage === MOMENT) store<u64>(cell, 0);
  else v128.store(cell, i32x4(0, 0, 0, NULL_WORD));
}

// @inline
export function textStart(cell: usize): usize {
  return select<usize>(load<usize>(cell), cell, isReference(cell));
}

// @inline
export function textBytes(cell: usize): usize {
  return select<usize>(load<usize>(cell, 4), tagOf(cell), isReference(cell));
}

/** Short text is copied into the cell; long text stays where it is. */
// @inline
export function setText(cell: usize, start: usize, bytes: usize): void {
  if (bytes <= usize(INLINE_BYTES)) {
    const kept = v128.andnot(v128.load(start), v128.load(16 - bytes, DIGIT_MASKS));
    v128.store(cell, i8x16.replace_lane(kept, 15, i8(bytes)));
  } else {
    store<u64>(cell, u64(start) | (u64(bytes) << 32));
    store<u64>(cell, u64(REFERENCE_WORD) << 32, 8);
  }
}

/** For the short copies that rows need, this beats `memory.copy`. It may write up to 15 bytes too many. */
// @inline
export function copyLoosely(to: usize, from: usize, bytes: usize): void {
  for (let i: usize = 0; i < bytes; i += 16) v128.store(to + i, v128.load(from + i));
}

/** Copies exactly; `bytes` is a multiple of 8. */
// @inline
export function copyWords(to: usize, from: usize, bytes: usize): void {
  let i: usize = 0;
  for (; i + 16 <= bytes; i += 16) v128.store(to + i, v128.load(from + i));
  if (i < bytes) store<u64>(to + i, load<u64>(from + i));
}

/** A bit for each of the 16 bytes that equals the one in `wanted`. */
// @inline
export function matches(bytes: v128, wanted: v128): i32 {
  return i8x16.bitmask(i8x16.eq(bytes, wanted));
}

/** A bit for each of the next 16 bytes that lies within `remaining`. */
// @inline
export function within(remaining: usize): i32 {
  const count = i32(min<usize>(remaining, 16));
  return (1 << count) - 1;
}

export const QUOTE: u32 = 34;
export const BACKSLASH: u32 = 92;
export const NULL_LETTERS: u32 = 0x6c6c756e;

/** A bit for each of the 16 bytes that cannot stand for itself in a JSON string. */
// @inline
export function specialBytes(chunk: v128): i32 {
  const marks = v128.or(i8x16.eq(chunk, i8x16.splat(i8(QUOTE))), i8x16.eq(chunk, i8x16.splat(i8(BACKSLASH))));
  return i8x16.bitmask(v128.or(marks, i8x16.lt_u(chunk, i8x16.splat(32))));
}

// Eight decimal digits fit one 64-bit word, the first in its lowest byte, and are converted all at once.
import { FOUR_DIGITS } from '../abi';

export const ZEROS: u64 = 0x3030303030303030;

/** Non-zero if any byte is above 9. */
// @inline
export function nonDigits(digits: u64): u64 {
  return (digits | (digits + 0x7676767676767676)) & 0x8080808080808080;
}

/** Each byte becomes ten times itself plus the next. */
// @inline
export function pairUp(digits: u64): u64 {
  return digits * 10 + (digits >> 8);
}

/** 1 to 8 characters as digits, after as many zeros as make eight. */
// @inline
function loadDigits(start: usize, count: usize): u64 {
  return (load<u64>(start) ^ ZEROS) << u64(0 - (count << 3));
}

/** Each multiplication adds every part, scaled, to its neighbour. */
// @inline
function valueOfDigits(digits: u64): u64 {
  const pairs = ((digits * ((10 << 8) + 1)) >> 8) & 0x00ff00ff00ff00ff;
  const fours = ((pairs * ((100 << 16) + 1)) >> 16) & 0x0000ffff0000ffff;
  return (fours * ((10000 << 32) + 1)) >> 32;
}

/** The value of 1 to 8 digits, or a negative number if there is anything else among them. */
// @inline
function readUpToEight(start: usize, count: usize): i64 {
  const digits = loadDigits(start, count);
  return select<i64>(-1, i64(valueOfDigits(digits)), nonDigits(digits) !== 0);
}

/** The value of 1 to 16 digits, or a negative number. */
// @inline
export function readDigits(start: usize, count: usize): i64 {
  if (count - 1 < 8) return readUpToEight(start, count);
  if (count - 1 >= 16) return -1;
  const high = readUpToEight(start, count - 8);
  const low = readUpToEight(start + count - 8, 8);
  return (high | low) < 0 ? -1 : high * 100000000 + low;
}

/** The four digits of a number below 10^4, with leading zeros. */
// @inline
export function fourDigits(value: u32): u64 {
  return u64(load<u32>(value << 2, FOUR_DIGITS));
}

/** The eight digits of a number below 10^8, with leading zeros. */
// @inline
export function eightDigits(value: u32): u64 {
  const high = u32((u64(value) * 109951163) >> 40);
  return fourDigits(high) | (fourDigits(value - high * 10000) << 32);
}

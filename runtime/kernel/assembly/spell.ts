// Writes numbers, dates and times as text. Each function may write a few bytes past the end that it returns.
import { powerOfTen } from './cells';
import { ZEROS, eightDigits, fourDigits } from './digits';
import { formatDouble } from './host';

/** No cell is longer than this, apart from the bytes that it refers to. */
export const LONGEST_CELL: usize = 48;
const MINUS = 45;
const POINT = 46;

/** Writes at least `least` (1 to 8) of eight digits. */
// @inline
function putDigits(out: usize, digits: u64, least: i32): usize {
  const skippedBits = ctz(digits | (u64(1) << u64(64 - (least << 3)))) & 56;
  store<u64>(out, (digits | ZEROS) >> skippedBits);
  return out + 8 - usize(skippedBits >> 3);
}

function putLarge(out: usize, value: u64, least: i32): usize {
  if (value < 100000000 && least <= 8) return putDigits(out, eightDigits(u32(value)), max(least, 1));
  return putDigits(putLarge(out, value / 100000000, least - 8), eightDigits(u32(value % 100000000)), 8);
}

/** Writes at least `least` digits of a number below 10^8, with a point before the last `scale`. */
// @inline
function putSmall(out: usize, size: u32, least: i32, scale: i32): usize {
  const digits = eightDigits(size);
  out = putDigits(out, digits, least);
  if (scale === 0) return out;
  store<u64>(out - scale, (((digits | ZEROS) >> u64(64 - (scale << 3))) << 8) | POINT);
  return out + 1;
}

function putLongNumber(out: usize, size: u64, scale: i32): usize {
  if (scale < 8) return putSmall(putLarge(out, size / 100000000, 1), u32(size % 100000000), 8, scale);
  out = putLarge(out, size, scale + 1);
  for (let at = out; at > out - scale; at--) store<u8>(at, load<u8>(at - 1));
  store<u8>(out - scale, POINT);
  return out + 1;
}

// @inline
export function putScaled(out: usize, coefficient: i64, scale: i32): usize {
  const size = u64(abs(coefficient));
  store<u8>(out, MINUS);
  out += usize(u64(coefficient) >> 63);
  if (size >= 100000000) return putLongNumber(out, size, scale);
  return scale < 8 ? putSmall(out, u32(size), scale + 1, scale) : putLongNumber(out, size, scale);
}

/** Up to 15 digits that give the double back are its shortest text. */
export function putDouble(out: usize, value: f64): usize {
  for (let scale = 0; scale <= 6 && value !== 0; scale++) {
    const coefficient = nearest(value * powerOfTen(scale));
    if (abs(coefficient) < 1e15 && coefficient / powerOfTen(scale) === value)
      return putScaled(out, i64(coefficient), scale);
  }
  return formatDouble(value, out);
}

// @inline
export function putDate(out: usize, date: u32): usize {
  const monthAndDay = fourDigits(((date >> 5) & 15) * 100 + (date & 31));
  store<u64>(out, fourDigits(date >> 9) | ((monthAndDay & 0xffff) << 40) | 0x2d30302d30303030);
  store<u16>(out, u16(monthAndDay >> 16) | 0x3030, 8);
  return out + 10;
}

// @inline
export function putDateTime(out: usize, cell: usize, isInstant: bool): usize {
  const dateHour = load<u32>(cell, 4);
  const seconds = load<u32>(cell) / 1000000;
  const fraction = load<u32>(cell) - seconds * 1000000;
  const minute = (seconds * 4370) >> 18;
  const minuteAndSecond = fourDigits(minute * 40 + seconds);
  const time = (fourDigits(dateHour & 31) >> 16) | ((minuteAndSecond & 0xffff) << 24) | ((minuteAndSecond >> 16) << 48);
  out = putDate(out, dateHour >> 5);
  store<u8>(out, isInstant ? 84 : 32);
  store<u64>(out, time | 0x30303a30303a3030, 1);
  out += 9;
  if (fraction) {
    store<u8>(out, POINT);
    out = putDigits(out + 1, eightDigits(fraction), 6);
    while (load<u8>(out - 1) === 48) out--;
  }
  store<u8>(out, 90);
  return out + usize(isInstant);
}

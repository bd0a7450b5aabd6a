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
  const rest = v128.load(out - scale, 16);
  v128.store(out - scale, v128.load(out - scale), 1);
  v128.store(out - scale, rest, 17);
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

/** Past this, a distance is not sure to be on one side of a bound. */
const DOUBT = 1e-6;

/** The part of a double that has its leading 26 bits. Such parts multiply exactly. */
// @inline
function upperHalf(value: f64): f64 {
  const spread = value * 134217729;
  return spread - (spread - value);
}

/**
 * The shortest digits that give a double back, from 10^-5 to 10^15. The double is scaled, exactly, to 17 digits and a
 * fraction, and rounded to 15, 16 or 17 until that stays within half its spacing. Returns zero if in doubt.
 */
function putManyDigits(out: usize, value: f64): usize {
  const size = abs(value);
  const bits = reinterpret<u64>(size);
  // Below a power of two the spacing is halved.
  if (!(size >= 1e-5 && size < 1e15) || bits << 12 === 0) return 0;
  let scale = 16 - (((i32(bits >> 52) - 1023) * 1233) >> 12);
  if (size * powerOfTen(scale) >= 1e17) scale--;
  const power = powerOfTen(scale);
  const product = size * power;
  const a = upperHalf(size);
  const b = upperHalf(power);
  const error = a * b - product + a * (power - b) + (size - a) * b + (size - a) * (power - b);
  const whole = i64(product) + i64(floor(error));
  const fraction = error - floor(error);
  const reach = reinterpret<f64>(((bits >> 52) - 53) << 52) * power;
  for (let dropped = 2; dropped >= 0; dropped--) {
    let digits = dropped === 2 ? whole / 100 : dropped === 1 ? whole / 10 : whole;
    const unit = powerOfTen(dropped);
    const above = f64(whole - digits * i64(unit)) + fraction;
    const distance = min(above, unit - above);
    if (distance > reach + DOUBT) continue;
    if (distance > min(reach, unit / 2) - DOUBT) return 0;
    digits += i64(above > unit / 2);
    for (scale -= dropped; scale > 0 && digits % 10 === 0; scale--) digits /= 10;
    return putScaled(out, value < 0 ? -digits : digits, scale);
  }
  return 0;
}

/** As JavaScript writes it, except for the sign of -0. Up to 15 digits that give it back are its shortest text. */
export function putDouble(out: usize, value: f64): usize {
  for (let scale = 0; scale <= 2 && reinterpret<i64>(value) !== i64.MIN_VALUE; scale++) {
    const coefficient = nearest(value * powerOfTen(scale));
    if (abs(coefficient) < 1e15 && coefficient / powerOfTen(scale) === value)
      return putScaled(out, i64(coefficient), scale);
  }
  const end = putManyDigits(out, value);
  return end ? end : formatDouble(value, out);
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

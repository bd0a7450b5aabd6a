// Turns a column of text into cells. Only the plain forms are taken here; whatever is refused goes to the lenient
// parser in TypeScript, which also words the errors.
import {
  BIGINT_COLUMN,
  BOOLEAN_COLUMN,
  DATETIME_COLUMN,
  DATE_COLUMN,
  DECIMAL_COLUMN,
  INSTANT_COLUMN,
  INT_COLUMN,
  MOMENT,
  NULL_TAG,
  NUMBER_COLUMN,
  POINT_GROUPS,
  POINT_IS_MARK,
  STRING_COLUMN,
  TEXT,
  WHOLE,
} from '../abi';
import { arenaTake } from './arena';
import { matches, powerOfTen, setNull, setText, tagOf, textBytes, textStart, within } from './cells';
import { Column } from './column';
import { compareCells } from './compare';
import { ZEROS, nonDigits, pairUp, readDigits } from './digits';
import { decodeUniformMoments, decodeUniformNumbers } from './uniform';

const MINUS = 45;
const POINT = 46;
const MAX_SAFE: u64 = 9007199254740991;

// @inline
function decodeInteger(type: i32, cell: usize, start: usize, end: usize): bool {
  const negative = usize(load<u8>(start) === MINUS);
  const count = end - start - negative;
  let size = readDigits(start + negative, count);
  if (type === BIGINT_COLUMN && count - 17 < 3) {
    const high = readDigits(start + negative, count - 16);
    const low = readDigits(end - 16, 16);
    // Up to 999 * 10^16 the product fits 64 bits, and is negative exactly when it is too large.
    if ((high | low) >= 0) size = high * 10000000000000000 + low;
  }
  const value = (size ^ -i64(negative)) + i64(negative);
  if (type === INT_COLUMN) {
    store<f64>(cell, f64(value));
    return u64(size) <= MAX_SAFE;
  }
  store<i64>(cell, value);
  store<u64>(cell, 0, 8);
  return size >= 0;
}

// @inline
function decodeFraction(type: i32, cell: usize, start: usize, end: usize, point: i32): bool {
  const negative = usize(load<u8>(start) === MINUS);
  start += negative;
  const count = end - start;
  if (count > 16) return false;
  const points = matches(v128.load(start), i8x16.splat(i8(POINT))) & within(count);
  const whole = usize(ctz(points | (1 << i32(count))));
  const scale = points ? i32(count - whole - 1) : 0;
  const high = readDigits(start, whole);
  const low = points ? readDigits(end - scale, scale) : 0;
  const isDoubtful = point !== POINT_IS_MARK && (point === POINT_GROUPS ? points !== 0 : scale === 3);
  if (((high | low) < 0) | (u64(high) > MAX_SAFE) | isDoubtful) return false;
  const coefficient = (f64(high) * powerOfTen(scale) + f64(low)) * f64(1 - 2 * i32(negative));
  store<f64>(cell, type === DECIMAL_COLUMN ? coefficient + 0.0 : coefficient / powerOfTen(scale));
  store<u64>(cell, type === DECIMAL_COLUMN ? u64(scale) << 32 : 0, 8);
  return true;
}

// @inline
function decodeBoolean(cell: usize, start: usize, end: usize): bool {
  const lowerCase = load<u64>(start) | 0x2020202020;
  const isTrue = (end - start === 4 && u32(lowerCase) === 0x65757274) || (end - start === 1 && load<u8>(start) === 49);
  store<f64>(cell, f64(i32(isTrue)));
  if (isTrue) return true;
  return end - start === 5 ? (lowerCase & 0xffffffffff) === 0x65736c6166 : end - start === 1 && load<u8>(start) === 48;
}

// @inline
function daysInMonth(year: u32, month: u32): u32 {
  if (month !== 2) return 30 + ((month + (month >> 3)) & 1);
  return 28 + u32(year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0));
}

/** `2026-04-01` or `2026/04/01` as year << 9 | month << 5 | day, or zero. */
// @inline
function readDate(start: usize): u32 {
  const head = load<u64>(start);
  const marks = head & 0xff0000ff00000000;
  const digits = ((head & 0xffffffff) | ((head >> 8) & 0xffff00000000) | (u64(load<u16>(start, 8)) << 48)) ^ ZEROS;
  const pairs = pairUp(digits);
  const year = (u32(pairs) & 0xff) * 100 + (u32(pairs >> 16) & 0xff);
  const month = u32(pairs >> 32) & 0xff;
  const day = u32(pairs >> 48) & 0xff;
  const marked = (marks === 0x2d00002d00000000) | (marks === 0x2f00002f00000000);
  if (!marked | (nonDigits(digits) !== 0) | (year === 0) | (month - 1 > 11) | (day === 0)) return 0;
  if (day > 28 && day > daysInMonth(year, month)) return 0;
  return (year << 9) | (month << 5) | day;
}

// @inline
function decodeDateTime(cell: usize, start: usize, end: usize): bool {
  const time = load<u64>(start, 11) ^ 0x30303a30303a3030;
  const pairs = pairUp(time);
  const hour = u32(pairs) & 0xff;
  const minute = u32(pairs >> 24) & 0xff;
  const second = u32(pairs >> 48) & 0xff;
  let micros = (minute * 60 + second) * 1000000;
  if (end - start !== 19) {
    const places = end - start - 20;
    if (places > 6 || load<u8>(start, 19) !== POINT) return false;
    const fraction = readDigits(start + 20, places);
    if (fraction < 0) return false;
    micros += u32(fraction) * u32(powerOfTen(6 - i32(places)));
  }
  const date = readDate(start);
  store<u64>(cell, u64(micros) | (u64((date << 5) | hour) << 32));
  const joined = (load<u8>(start, 10) === 32) | (load<u8>(start, 10) === 84);
  const wellFormed = (nonDigits(time) | (time & 0x0000ff0000ff0000)) === 0;
  return joined & wellFormed & (date !== 0) & (hour < 24) & (minute < 60) & (second < 60);
}

/** Halves doubled quotes, in a copy: the original is kept for error messages. */
function decodeQuoted(cell: usize, start: usize, end: usize, quote: i32, arena: usize): void {
  let first = start;
  let found = 0;
  while (!(found = matches(v128.load(first), i8x16.splat(i8(quote))))) first += 16;
  if (first + ctz(found) >= end) {
    setText(cell, start, end - start);
    return;
  }
  const copy = arenaTake(arena, end - start + 16);
  let out = copy;
  for (let at = start; at < end;) {
    const chunk = v128.load(at);
    const quotes = matches(chunk, i8x16.splat(i8(quote))) & within(end - at);
    const taken = select<usize>(usize(ctz(quotes)) + 1, min<usize>(end - at, 16), quotes !== 0);
    v128.store(out, chunk);
    out += taken;
    at += taken + usize(quotes !== 0);
  }
  setText(cell, copy, out - copy);
}

// @inline
export function decodeValue(type: i32, cell: usize, start: usize, end: usize, point: i32): bool {
  if (type === INT_COLUMN || type === BIGINT_COLUMN) return decodeInteger(type, cell, start, end);
  if (type === DECIMAL_COLUMN || type === NUMBER_COLUMN) return decodeFraction(type, cell, start, end, point);
  if (type === BOOLEAN_COLUMN) return decodeBoolean(cell, start, end);
  if (type === DATETIME_COLUMN) return decodeDateTime(cell, start, end);
  if (type === INSTANT_COLUMN) return end > start && load<u8>(end - 1) === 90 && decodeDateTime(cell, start, end - 1);
  const date = readDate(start);
  store<u64>(cell, u64(date) << 32);
  return (date !== 0) & (end - start === 10);
}

/** Takes quoted and empty cells, which the column loops leave aside. */
function decodeOtherwise(type: i32, cell: usize, start: usize, end: usize, column: Column): bool {
  const quoted = usize(end > start && i32(load<u8>(start)) === column.quote);
  if (end - quoted > start + quoted) return quoted !== 0 && decodeValue(type, cell, start + 1, end - 1, column.point);
  setNull(type === INT_COLUMN || type === BOOLEAN_COLUMN ? WHOLE : type >= DATE_COLUMN ? MOMENT : TEXT, cell);
  return column.nullable !== 0;
}

// @inline
function decodeEach(type: i32, column: Column, first: i32, count: i32, arena: usize, refused: usize): usize {
  const startStep = column.startStep;
  const endStep = column.endStep;
  const endExcess = column.endExcess;
  const stride = column.stride;
  const quote = column.quote;
  const point = column.point;
  const emptyTag = column.nullable ? NULL_TAG : 0;
  let starts = column.starts + usize(first) * startStep;
  let ends = column.ends + usize(first) * endStep;
  let cell = column.cells + usize(first) * stride;
  for (let i = first; i < count; i++, starts += startStep, ends += endStep, cell += stride) {
    const start = load<usize>(starts) + 1;
    const end = load<usize>(ends) - endExcess;
    if (type === STRING_COLUMN) {
      if (i32(load<u8>(start)) === quote) decodeQuoted(cell, start + 1, end - 1, quote, arena);
      else {
        setText(cell, start, end - start);
        if (emptyTag) store<u8>(cell, tagOf(cell) | (0 - i32(end === start)), 15);
      }
    } else if (!decodeValue(type, cell, start, end, point) && !decodeOtherwise(type, cell, start, end, column)) {
      store<i32>(refused, i);
      refused += 4;
    }
  }
  return refused;
}

function decodeCells(column: Column, first: i32, count: i32, arena: usize, refused: usize): usize {
  if (column.type === DECIMAL_COLUMN) return decodeEach(DECIMAL_COLUMN, column, first, count, arena, refused);
  if (column.type === BOOLEAN_COLUMN) return decodeEach(BOOLEAN_COLUMN, column, first, count, arena, refused);
  return decodeEach(column.type, column, first, count, arena, refused);
}

/** Goes on from `first` while the cells are written as the one before it is. */
function decodeUniform(column: Column, first: i32, count: i32): i32 {
  if (column.type === INT_COLUMN) return decodeUniformNumbers(column, first, count, 0, false);
  if (column.type === DATE_COLUMN) return decodeUniformMoments(column, first, count, false);
  if (column.type === DATETIME_COLUMN) return decodeUniformMoments(column, first, count, true);
  const scale = load<i32>(column.cells + usize(first - 1) * column.stride, 12);
  const isPlain = column.point === POINT_IS_MARK || scale === 0 || (column.point !== POINT_GROUPS && scale !== 3);
  return u32(scale) <= 14 && isPlain ? decodeUniformNumbers(column, first, count, scale, true) : first;
}

/** Lists the indexes of the cells that it refuses, and returns the end of that list. */
export function decodeColumn(column: Column, count: i32, arena: usize, refused: usize): usize {
  const type = column.type;
  if (type === STRING_COLUMN) return decodeEach(STRING_COLUMN, column, 0, count, arena, refused);
  const mayBeUniform =
    type === INT_COLUMN || type === DECIMAL_COLUMN || type === DATE_COLUMN || type === DATETIME_COLUMN;
  // The more often the quick way stops at once, the more cells are decoded singly before it is tried again.
  for (let first = 0, singly = mayBeUniform && column.endExcess === 0 ? 2 : count; first < count;) {
    const end = min(first + singly, count);
    refused = decodeCells(column, first, end, arena, refused);
    first = end < count ? decodeUniform(column, end, count) : end;
    singly = first - end < 4 ? 2 * singly : 2;
  }
  return refused;
}

/** Lists the cells that hold the byte `escape`, start or end with `padding`, or are the text of the cell `nullText`. */
export function refuseSpecialCells(
  column: Column,
  count: i32,
  nullText: usize,
  escape: i32,
  padding: i32,
  refused: usize,
): usize {
  const nullStart = textStart(nullText);
  const nullBytes = textBytes(nullText);
  for (let i = 0; i < count; i++) {
    const start = load<usize>(column.starts + usize(i) * column.startStep) + 1;
    const bytes = load<usize>(column.ends + usize(i) * column.endStep) - column.endExcess - start;
    let isSpecial = bytes === nullBytes;
    for (let k: usize = 0; isSpecial && k < bytes; k++) isSpecial = load<u8>(start + k) === load<u8>(nullStart + k);
    for (let k: usize = 0; escape < 0x80 && k < bytes; k += 16)
      isSpecial |= (matches(v128.load(start + k), i8x16.splat(i8(escape))) & within(bytes - k)) !== 0;
    isSpecial |= i32(load<u8>(start)) === padding || i32(load<u8>(start + bytes - 1)) === padding;
    store<i32>(refused, i);
    refused += usize(isSpecial) << 2;
  }
  return refused;
}

/** Lists the decoded text cells that are neither null nor among `allowed`, which are cells side by side. */
export function refuseOtherValues(
  column: Column,
  count: i32,
  allowed: usize,
  allowedEnd: usize,
  refused: usize,
): usize {
  for (let i = 0, cell = column.cells; i < count; i++, cell += column.stride) {
    let known = tagOf(cell) === NULL_TAG;
    for (let value = allowed; value < allowedEnd; value += 16)
      known |= !v128.any_true(v128.xor(v128.load(value), v128.load(cell)));
    for (let value = allowed; !known && value < allowedEnd; value += 16) known = compareCells(TEXT, cell, value) === 0;
    store<i32>(refused, i);
    refused += usize(!known) << 2;
  }
  return refused;
}

// Most columns are written all in one way, and then their cells can be decoded with vector arithmetic and no thought.
// Each function goes on from `first` for as long as the cells are like that, and returns the index where it stopped.
import { DIGIT_MASKS } from '../abi';
import { Column } from './column';

const MINUS = 45;
const POINT = 46;

/** The digits before the point move up one place. Without a point (16), nothing moves. */
// @inline
function closingUp(positions: v128, point: i32): v128 {
  return i8x16.add(
    positions,
    v128.and(i8x16.le_s(positions, i8x16.splat(i8(point))), i8x16.splat(i8(-i32(point < 16)))),
  );
}

/** Each pair of digits becomes a 16-bit number. */
// @inline
function pairsOf(digits: v128, tens: v128): v128 {
  return i16x8.shr_u(i16x8.mul(digits, tens), 8);
}

/** Numbers of up to 15 digits, all with `scale` of them after the point, two at a time. */
// @inline
function decodePairs(column: Column, first: i32, count: i32, scale: i32, isDecimal: bool, isSigned: bool): i32 {
  const positions = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const point = scale > 0 ? 15 - scale : 16;
  const atPoint = i8x16.eq(positions, i8x16.splat(i8(point)));
  const zeros = v128.bitselect(i8x16.splat(i8(POINT)), i8x16.splat(48), atPoint);
  const largest = v128.andnot(i8x16.splat(9), atPoint);
  const order = closingUp(positions, point);
  // These depend on `count` only so that V8 keeps them in registers, where it would rebuild a constant at each use.
  const one = i32(count > 0);
  const tens = i16x8.splat(i16(one * ((10 << 8) + 1)));
  const hundreds = i32x4.splat(one * ((1 << 16) + 100));
  const tenThousands = i32x4.splat(one * ((1 << 16) + 10000));
  const hundredMillion = f64x2.splat(f64(one) * 1e8);
  const shortest = usize(scale > 0 ? scale + 2 : i32(1));
  const slack: usize = (scale > 0 ? 16 : 15) - shortest;

  const startStep = column.startStep;
  const endStep = column.endStep;
  const stride = column.stride;
  let starts = column.starts + usize(first) * startStep;
  let ends = column.ends + usize(first) * endStep;
  let cell = column.cells + usize(first) * stride;
  let i = first;
  for (; i < count - 1; i += 2, starts += 2 * startStep, ends += 2 * endStep, cell += 2 * stride) {
    const endA = load<usize>(ends);
    const endB = load<usize>(ends + endStep);
    const signA = isSigned ? -i32(load<u8>(load<usize>(starts), 1) === MINUS) : 0;
    const signB = isSigned ? -i32(load<u8>(load<usize>(starts + startStep), 1) === MINUS) : 0;
    const lengthA = endA - load<usize>(starts) - 1 + signA;
    const lengthB = endB - load<usize>(starts + startStep) - 1 + signB;
    if (lengthA - shortest > slack) break;
    if (lengthB - shortest > slack) break;
    let a = v128.and(v128.xor(v128.load(endA - 16), zeros), v128.load(lengthA, DIGIT_MASKS));
    let b = v128.and(v128.xor(v128.load(endB - 16), zeros), v128.load(lengthB, DIGIT_MASKS));
    if (v128.any_true(i8x16.sub_sat_u(i8x16.max_u(a, b), largest))) break;
    if (isDecimal) {
      a = i8x16.swizzle(a, order);
      b = i8x16.swizzle(b, order);
    }
    const fours = i16x8.narrow_i32x4_s(
      i32x4.dot_i16x8_s(pairsOf(a, tens), hundreds),
      i32x4.dot_i16x8_s(pairsOf(b, tens), hundreds),
    );
    const sizes = i32x4.dot_i16x8_s(fours, tenThousands);
    const signs = i64x2.replace_lane(i64x2.splat(signA), 1, signB);
    const eights = isSigned ? i32x4.sub(v128.xor(sizes, signs), signs) : sizes;
    const high = f64x2.convert_low_i32x4_s(i32x4.shuffle(eights, eights, 0, 2, 0, 2));
    const low = f64x2.convert_low_i32x4_s(i32x4.shuffle(eights, eights, 1, 3, 1, 3));
    const values = f64x2.add(f64x2.mul(high, hundredMillion), low);
    v128.store64_lane(cell, values, 0);
    v128.store64_lane(cell + stride, values, 1);
    if (isDecimal) {
      store<i32>(cell, scale, 12);
      store<i32>(cell + stride, scale, 12);
    }
  }
  return i;
}

/** Most columns have no signs, so none is looked for until one is met. */
// @inline
export function decodeUniformNumbers(column: Column, first: i32, count: i32, scale: i32, isDecimal: bool): i32 {
  const signed = decodePairs(column, first, count, scale, isDecimal, false);
  return decodePairs(column, signed, count, scale, isDecimal, true);
}

/** Dates, or date-times to the second, with the same marks between their parts as the one at `first`. */
// @inline
export function decodeUniformMoments(column: Column, first: i32, count: i32, hasTime: bool): i32 {
  const startStep = column.startStep;
  const endStep = column.endStep;
  const stride = column.stride;
  let starts = column.starts + usize(first) * startStep;
  let ends = column.ends + usize(first) * endStep;
  let cell = column.cells + usize(first) * stride;
  const mark: i8 = load<u8>(load<usize>(starts), 5) === 47 ? 47 : 45;
  const joint: i8 = load<u8>(load<usize>(starts), 11) === 84 ? 84 : 32;
  const nothing = i8x16.splat(i8(count <= 0));
  // The first 16 bytes of "0000-00-00 00:00:00".
  const zeros = i8x16(48, 48, 48, 48, mark, 48, 48, mark, 48, 48, joint, 48, 48, 58, 48, 48);
  const used = v128.or(nothing, hasTime ? i8x16.splat(-1) : i64x2(-1, 0xffff));
  const largest = v128.or(nothing, i8x16(9, 9, 9, 9, 0, 9, 9, 0, 9, 9, 0, 9, 9, 0, 9, 9));
  const tens = v128.or(nothing, i16x8.splat((10 << 8) + 1));
  // Century, year, month, day, hour and minute. A year of a whole century, like 29 February, is left aside.
  const least = v128.or(nothing, i16x8(0, 1, 1, 1, 0, 0, 0, 0));
  const range = v128.or(nothing, i16x8(99, 98, 11, 30, 23, 59, 0, 0));
  const weights = v128.or(nothing, i16x8(100, 1, 32, 1, 1, 60 << 5, 0, 0));

  let i = first;
  for (; i < count; i++, starts += startStep, ends += endStep, cell += stride) {
    const before = load<usize>(starts);
    if (load<usize>(ends) - before !== (hasTime ? 20 : 11)) break;
    const digits = v128.and(v128.xor(v128.load(before, 1), zeros), used);
    const pairs = pairsOf(i8x16.swizzle(digits, i8x16(0, 1, 2, 3, 5, 6, 8, 9, 11, 12, 14, 15, -1, -1, -1, -1)), tens);
    if (v128.any_true(v128.or(i8x16.sub_sat_u(digits, largest), i16x8.sub_sat_u(i16x8.sub(pairs, least), range))))
      break;
    const parts = i32x4.dot_i16x8_s(pairs, weights);
    const monthAndDay = u32(i32x4.extract_lane(parts, 1));
    // Two bits for each month say by how many days it is longer than 28.
    if ((monthAndDay & 31) > 28 + ((u32(0b11_10_11_10_11_11_10_11_10_11_00_11_00) >> ((monthAndDay >> 5) << 1)) & 3))
      break;
    const date = (u32(i32x4.extract_lane(parts, 0)) << 9) | monthAndDay;
    if (hasTime) {
      const tail = (load<u32>(before, 17) ^ 0x30303a) & 0xffffff;
      if (((tail + 0x767a7f) | tail) & 0x808080) break;
      const time = u32(i32x4.extract_lane(parts, 2));
      store<u32>(cell, ((time >> 5) + ((tail >> 8) & 0xff) * 10 + (tail >> 16)) * 1000000);
      store<u32>(cell, (date << 5) | (time & 31), 4);
    } else store<u64>(cell, u64(date) << 32);
  }
  return i;
}

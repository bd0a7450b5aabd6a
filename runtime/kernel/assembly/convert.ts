// Between text cells and other values, as JavaScript and the value classes convert them.
import { DATE_COLUMN, DECIMAL_COLUMN, INSTANT_COLUMN, NUMBER_COLUMN, POINT_IS_MARK } from '../abi';
import { arenaTake } from './arena';
import { setText, textBytes, textStart } from './cells';
import { decodeValue } from './decode';
import { LONGEST_CELL, putDate, putDateTime, putDouble, putScaled } from './spell';

const MINUS = 45;
const LETTER_T = 84;

/** A new cell, with room after it for its text. */
// @inline
function newCell(arena: usize): usize {
  return arenaTake(arena, 16 + LONGEST_CELL);
}

// @inline
function endingAt(cell: usize, end: usize): usize {
  setText(cell, cell + 16, end - cell - 16);
  return cell;
}

export function numberText(arena: usize, value: f64): usize {
  const cell = newCell(arena);
  return endingAt(cell, putDouble(cell + 16, value + 0.0));
}

export function decimalText(arena: usize, coefficient: f64, scale: i32): usize {
  const cell = newCell(arena);
  return endingAt(cell, putScaled(cell + 16, i64(coefficient), scale));
}

/** A date is just its high word. */
export function momentText(arena: usize, type: i32, high: u32, micros: u32): usize {
  const cell = newCell(arena);
  if (type === DATE_COLUMN) return endingAt(cell, putDate(cell + 16, high));
  store<u64>(cell, u64(micros) | (u64(high) << 32));
  const end = putDateTime(cell + 16, cell, type === INSTANT_COLUMN);
  store<u8>(cell + 16, LETTER_T, 10);
  return endingAt(cell, end);
}

/** Fills the cell `out` with a number, a decimal or a moment, if the text is one in its plainest form. */
export function parseText(type: i32, cell: usize, out: usize): bool {
  const start = textStart(cell);
  const end = start + textBytes(cell);
  if (type === NUMBER_COLUMN) return decodeValue(NUMBER_COLUMN, out, start, end, POINT_IS_MARK);
  if (type === DECIMAL_COLUMN) return decodeValue(DECIMAL_COLUMN, out, start, end, POINT_IS_MARK);
  // A file may have slashes in its dates, but the value classes take none.
  return load<u8>(start, 4) === MINUS && decodeValue(type, out, start, end, POINT_IS_MARK);
}

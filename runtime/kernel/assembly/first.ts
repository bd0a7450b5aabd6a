import { HEADER_BYTES } from '../abi';
import { item, setItem } from './cells';
import { compareRows } from './compare';
import { Shape, copyCells, keepReference } from './rows';

/**
 * Makes each row's entry a copy of it, if the entry is new or the row sorts before it. Rows come in the order of their
 * ordinals, so a tie keeps the earlier one.
 */
export function keepFirstRows(
  rows: usize,
  entries: usize,
  count: i32,
  rowTerms: usize,
  entryTerms: usize,
  termCount: i32,
  shape: Shape,
  sources: usize,
  arena: usize,
  morsel: u32,
  position: f64,
): void {
  const ordinal = (u64(morsel) << 32) + u64(position);
  for (let i = 0; i < count; i++) {
    const row = item(rows, i);
    const entry = item(entries, i);
    if (load<u64>(entry) !== 0 && compareRows(row, rowTerms, entry, entryTerms, termCount) >= 0) continue;
    store<u64>(entry, ordinal + u64(i));
    copyCells(entry, row, shape.stride, sources);
    for (let cell = entry + HEADER_BYTES; cell < entry + shape.referencesEnd; cell += 16) keepReference(cell, arena);
  }
}

/** Lists the rows that sort before `bound`, or all of them if that is zero, and returns their count. */
export function listRowsBefore(
  rows: usize,
  count: i32,
  rowTerms: usize,
  bound: usize,
  boundTerms: usize,
  termCount: i32,
  out: usize,
): i32 {
  let listed = 0;
  for (let i = 0; i < count; i++) {
    if (!bound || compareRows(item(rows, i), rowTerms, bound, boundTerms, termCount) < 0)
      setItem(out, listed++, item(rows, i));
  }
  return listed;
}

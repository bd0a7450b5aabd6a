// A packed row is followed by the bytes that its cells refer to, and refers to them by their distance from its start.
// So packed rows hold no addresses, and can be moved or spilled as they are.
import { HEADER_BYTES, PARTITIONS, PARTITION_BITS } from '../abi';
import { arenaTake } from './arena';
import { copyWords, isReference, item, setItem } from './cells';

/** The cells that can hold a reference come first in a row. */
@unmanaged
export class Shape {
  stride: usize;
  referencesEnd: usize;
}

// @inline
function paddedLength(cell: usize): usize {
  return (load<usize>(cell, 4) + 7) & ~7;
}

/** Copies what the row's cells refer to, from `end` on, and points them at the copies less `base`. */
// @inline
function appendReferences(row: usize, referencesEnd: usize, end: usize, base: usize): usize {
  for (let cell = row + HEADER_BYTES; cell < row + referencesEnd; cell += 16) {
    if (!isReference(cell)) continue;
    copyWords(end, load<usize>(cell), paddedLength(cell));
    store<usize>(cell, end - base);
    end += paddedLength(cell);
  }
  return end;
}

/** Makes a cell outlive the buffer that it refers to. */
export function keepReference(cell: usize, arena: usize): void {
  if (!isReference(cell)) return;
  const copy = arenaTake(arena, load<usize>(cell, 4));
  copyWords(copy, load<usize>(cell), paddedLength(cell));
  store<usize>(cell, copy);
}

export function listRows(list: usize, first: usize, stride: usize, count: i32): void {
  for (let i = 0; i < count; i++) setItem(list, i, first + usize(i) * stride);
}

/** `sources` gives, for each word of the new row, its offset in the old. */
// @inline
export function copyCells(out: usize, row: usize, stride: usize, sources: usize): void {
  for (let at: usize = HEADER_BYTES; at < stride; at += 8) {
    store<u64>(out + at, load<u64>(row + load<usize>(sources + (at >> 1))));
  }
}

/** How many bytes `packRows` will write. */
export function packedBytes(rows: usize, count: i32, shape: Shape, sources: usize): f64 {
  let bytes = u64(shape.stride) * u64(count);
  for (let at: usize = HEADER_BYTES; at < shape.referencesEnd; at += 16) {
    const offset = load<usize>(sources + (at >> 1));
    for (let i = 0; i < count; i++) {
      if (isReference(item(rows, i) + offset)) bytes += paddedLength(item(rows, i) + offset);
    }
  }
  return f64(bytes);
}

/** Notes where each row ends. Rows are numbered from `position` within `morsel`, unless that is negative. */
export function packRows(
  rows: usize,
  count: i32,
  shape: Shape,
  sources: usize,
  out: usize,
  ends: usize,
  morsel: u32,
  position: f64,
): usize {
  const stride = shape.stride;
  const referencesEnd = shape.referencesEnd;
  const ordinal = (u64(morsel) << 32) + u64(i64(position));
  for (let i = 0; i < count; i++) {
    const row = item(rows, i);
    store<u64>(out, position < 0 ? load<u64>(row) : ordinal + u64(i));
    copyCells(out, row, stride, sources);
    out = appendReferences(out, referencesEnd, out + stride, out);
    setItem(ends, i, out);
  }
  return out;
}

function sizesToOffsets(list: usize, count: i32): void {
  for (let i = 0, offset: usize = 0; i < count; i++) {
    const size = item(list, i);
    setItem(list, i, offset);
    offset += size;
  }
}

/**
 * Copies packed rows to `out`, in order of the top bits of their hashes. `index` gets each partition's starting
 * offset, and then the total.
 */
export function partitionRows(start: usize, ends: usize, hashes: usize, count: i32, out: usize, index: usize): void {
  const cursors = index + 4;
  memory.fill(index, 0, (PARTITIONS + 1) << 2);
  for (let i = 0, row = start; i < count; row = item(ends, i++)) {
    const partition = i32(item(hashes, i) >> (32 - PARTITION_BITS));
    setItem(cursors, partition, item(cursors, partition) + item(ends, i) - row);
  }
  sizesToOffsets(cursors, PARTITIONS);
  for (let i = 0, row = start; i < count; row = item(ends, i++)) {
    const partition = i32(item(hashes, i) >> (32 - PARTITION_BITS));
    const offset = item(cursors, partition);
    const bytes = item(ends, i) - row;
    copyWords(out + offset, row, bytes);
    setItem(cursors, partition, offset + bytes);
  }
}

/** Makes packed rows usable where they lie, lists them, and returns their count. */
export function unpackRows(start: usize, end: usize, shape: Shape, list: usize): i32 {
  const stride = shape.stride;
  const referencesEnd = shape.referencesEnd;
  let count = 0;
  for (let row = start; row < end; count++) {
    let next = row + stride;
    for (let cell = row + HEADER_BYTES; cell < row + referencesEnd; cell += 16) {
      if (!isReference(cell)) continue;
      store<usize>(cell, row + load<usize>(cell));
      next += paddedLength(cell);
    }
    setItem(list, count, row);
    row = next;
  }
  return count;
}

/** Copies rows side by side to `out`, with what they refer to after the last of them. */
export function gatherRows(rows: usize, count: i32, shape: Shape, out: usize): void {
  const stride = shape.stride;
  const referencesEnd = shape.referencesEnd;
  let end = out + usize(count) * stride;
  for (let i = 0; i < count; i++, out += stride) {
    copyWords(out, item(rows, i), stride);
    end = appendReferences(out, referencesEnd, end, 0);
  }
}

/** Copies rows side by side to `out`, and lists the copies instead. What they refer to stays where it is. */
export function moveRows(rows: usize, count: i32, stride: usize, out: usize): void {
  for (let i = 0; i < count; i++, out += stride) {
    copyWords(out, item(rows, i), stride);
    setItem(rows, i, out);
  }
}

/** The least of some hashes, each with the bits of `flip` inverted. */
export function leastHash(hashes: usize, count: i32, flip: u32): u32 {
  let least = u32(-1);
  for (let i = 0; i < count; i++) least = min(least, u32(item(hashes, i)) ^ flip);
  return least;
}

/** Lists rows in order of `(hash - least) >> shift`. `starts` gets the first index of each piece, and then the count. */
export function listByHash(
  rows: usize,
  hashes: usize,
  count: i32,
  least: usize,
  shift: usize,
  pieces: i32,
  out: usize,
  starts: usize,
): void {
  const cursors = starts + 4;
  memory.fill(starts, 0, usize(pieces + 1) << 2);
  for (let i = 0; i < count; i++) {
    const piece = i32((item(hashes, i) - least) >> shift);
    setItem(cursors, piece, item(cursors, piece) + 1);
  }
  sizesToOffsets(cursors, pieces);
  for (let i = 0; i < count; i++) {
    const piece = i32((item(hashes, i) - least) >> shift);
    const place = item(cursors, piece);
    setItem(out, i32(place), item(rows, i));
    setItem(cursors, piece, place + 1);
  }
}

// Typed arrays copy and fill shared memory a word at a time; these use the processor's own routines.
export function copyBytes(to: usize, from: usize, bytes: usize): void {
  memory.copy(to, from, bytes);
}

export function clearBytes(start: usize, bytes: usize): void {
  memory.fill(start, 0, bytes);
}

// String methods on text cells. Each returns a new cell in the arena or, where only the real method knows the answer
// because the text is not ASCII, zero.
import { arenaTake } from './arena';
import { copyLoosely, matches, setText, textBytes, textStart, within } from './cells';

// @inline
function newText(arena: usize, start: usize, bytes: usize): usize {
  const cell = arenaTake(arena, 16);
  setText(cell, start, bytes);
  return cell;
}

// @inline
function append(out: usize, start: usize, bytes: usize): usize {
  copyLoosely(out, start, bytes);
  return out + bytes;
}

// @inline
function isAscii(start: usize, bytes: usize): bool {
  let high = 0;
  for (let i: usize = 0; i < bytes; i += 16) high |= i8x16.bitmask(v128.load(start + i)) & within(bytes - i);
  return high === 0;
}

// @inline
function isSpace(byte: u32): bool {
  return (byte === 32) | (byte - 9 < 5);
}

/** Whether the character that starts here could be white space: U+00A0, U+1680, U+20xx, U+3000 or U+FEFF. */
// @inline
function mayBeWideSpace(at: usize): bool {
  const head = u32(load<u16>(at));
  return head === 0xa0c2 || head === 0x9ae1 || (head & 0xfeff) === 0x80e2 || head === 0x80e3 || head === 0xbbef;
}

export function trimText(cell: usize, arena: usize, front: bool, back: bool): usize {
  let start = textStart(cell);
  let end = start + textBytes(cell);
  while (front && start < end && isSpace(load<u8>(start))) start++;
  while (back && end > start && isSpace(load<u8>(end - 1))) end--;
  if (end > start && (load<u8>(start) | load<u8>(end - 1)) >= 0x80) {
    let last = end - 1;
    while ((load<u8>(last) & 0xc0) === 0x80) last--;
    if (mayBeWideSpace(start) || mayBeWideSpace(last)) return 0;
  }
  return newText(arena, start, end - start);
}

/** Flips the case of the 26 letters from `firstLetter` on. */
export function changeCase(cell: usize, arena: usize, firstLetter: i32): usize {
  const start = textStart(cell);
  const bytes = textBytes(cell);
  if (!isAscii(start, bytes)) return 0;
  const copy = arenaTake(arena, (bytes + 15) & ~15);
  for (let i: usize = 0; i < bytes; i += 16) {
    const chunk = v128.load(start + i);
    const letters = i8x16.lt_u(i8x16.sub(chunk, i8x16.splat(i8(firstLetter))), i8x16.splat(26));
    v128.store(copy + i, v128.xor(chunk, v128.and(letters, i8x16.splat(32))));
  }
  return newText(arena, copy, bytes);
}

/** Takes positions as `String.prototype.slice` does. */
export function sliceText(cell: usize, arena: usize, from: i32, to: i32): usize {
  const bytes = i32(textBytes(cell));
  if (!isAscii(textStart(cell), bytes)) return 0;
  const first = from < 0 ? max(0, bytes + from) : min(from, bytes);
  const end = to < 0 ? max(0, bytes + to) : min(to, bytes);
  return newText(arena, textStart(cell) + first, max(0, end - first));
}

/** Splits at an ASCII character. Returns the address of the number of pieces, which follow it as cells. */
export function splitText(cell: usize, arena: usize, separator: i32): usize {
  const start = textStart(cell);
  const bytes = textBytes(cell);
  const separators = i8x16.splat(i8(separator));
  let pieces = 1;
  for (let i: usize = 0; i < bytes; i += 16)
    pieces += popcnt(matches(v128.load(start + i), separators) & within(bytes - i));
  const result = arenaTake(arena, 8 + (usize(pieces) << 4));
  store<i32>(result, pieces);

  let out = result + 8;
  let pieceStart = start;
  for (let i: usize = 0; i < bytes; i += 64) {
    let bits: u64 = 0;
    for (let k: usize = 0; k < 64; k += 16) bits |= u64(matches(v128.load(start + i + k), separators)) << u64(k);
    if (bytes - i < 64) bits &= (u64(1) << u64(bytes - i)) - 1;
    for (; bits; bits &= bits - 1, out += 16) {
      const pieceEnd = start + i + usize(ctz(bits));
      setText(out, pieceStart, pieceEnd - pieceStart);
      pieceStart = pieceEnd + 1;
    }
  }
  setText(out, pieceStart, start + bytes - pieceStart);
  return result;
}

/** The length in UTF-16 units: one for each character, and one more for each of four bytes. */
// @inline
function unitsIn(start: usize, bytes: usize): i32 {
  let units = 0;
  for (let i: usize = 0; i < bytes; i += 16) {
    const chunk = v128.load(start + i);
    units += popcnt(i8x16.bitmask(i8x16.ge_s(chunk, i8x16.splat(-64))) & within(bytes - i));
    units += popcnt(i8x16.bitmask(i8x16.ge_u(chunk, i8x16.splat(-16))) & within(bytes - i));
  }
  return units;
}

export function textLength(cell: usize): i32 {
  return unitsIn(textStart(cell), textBytes(cell));
}

/** Negative unless the text is ASCII up to and including `index`. */
export function asciiCodeAt(cell: usize, index: usize): i32 {
  const start = textStart(cell);
  // Looking further back for each character would make a loop over a long text quadratic.
  if (index >= min<usize>(textBytes(cell), 256) || !isAscii(start, index + 1)) return -1;
  return load<u8>(start + index);
}

/** Fills with an ASCII character. */
export function padText(cell: usize, arena: usize, length: i32, filler: i32, atEnd: bool): usize {
  const missing = length - textLength(cell);
  if (missing <= 0) return cell;
  const bytes = textBytes(cell);
  const padded = arenaTake(arena, bytes + missing + 16);
  if (atEnd) copyLoosely(padded, textStart(cell), bytes);
  for (let i = 0; i < missing; i += 16) v128.store(padded + (atEnd ? bytes : 0) + i, i8x16.splat(i8(filler)));
  if (!atEnd) copyLoosely(padded + missing, textStart(cell), bytes);
  return newText(arena, padded, bytes + missing);
}

// @inline
export function sameBytes(a: usize, b: usize, bytes: usize): bool {
  for (let i: usize = 0; i < bytes; i += 16) {
    if (~matches(v128.load(a + i), v128.load(b + i)) & within(bytes - i)) return false;
  }
  return true;
}

export function hasAffix(cell: usize, affix: usize, atEnd: bool): bool {
  const bytes = textBytes(affix);
  if (bytes > textBytes(cell)) return false;
  return sameBytes(textStart(cell) + (atEnd ? textBytes(cell) - bytes : 0), textStart(affix), bytes);
}

/** Where the text of the cell `part` first lies between `start` and `end`, or zero. */
// @inline
function find(start: usize, end: usize, part: usize): usize {
  const bytes = textBytes(part);
  if (bytes === 0) return start;
  const firsts = v128.load8_splat(textStart(part));
  for (; start + bytes <= end; start += 16) {
    for (let bits = matches(v128.load(start), firsts) & within(end - bytes - start + 1); bits; bits &= bits - 1)
      if (sameBytes(start + ctz(bits), textStart(part), bytes)) return start + ctz(bits);
  }
  return 0;
}

export function indexOfText(cell: usize, part: usize): i32 {
  const start = textStart(cell);
  const found = find(start, start + textBytes(cell), part);
  return found ? unitsIn(start, found - start) : -1;
}

/** Past this, room for the longest possible result would be a waste. */
const LONGEST_REPLACED: u64 = 1 << 16;

/** Replaces the first or every `part`, which is not empty. */
export function replaceText(cell: usize, arena: usize, part: usize, replacement: usize, every: bool): usize {
  let start = textStart(cell);
  const end = start + textBytes(cell);
  let found = find(start, end, part);
  if (!found) return cell;
  const longest = u64(end - start) * u64(max<usize>(1, textBytes(replacement)));
  if (longest > LONGEST_REPLACED) return 0;
  const copy = arenaTake(arena, usize(longest) + 16);
  let out = copy;
  for (; found; found = every ? find(start, end, part) : 0) {
    out = append(append(out, start, found - start), textStart(replacement), textBytes(replacement));
    start = found + textBytes(part);
  }
  return newText(arena, copy, append(out, start, end - start) - copy);
}

/** Replaces every character, or every run of them, for which the 128 bytes at `members` have a one. */
export function replaceCharacters(cell: usize, arena: usize, members: usize, replacement: usize, inRuns: i32): usize {
  const start = textStart(cell);
  const bytes = textBytes(cell);
  const replacementBytes = textBytes(replacement);
  if (!isAscii(start, bytes) || replacementBytes > 15 || u64(bytes) > LONGEST_REPLACED) return 0;
  const copy = arenaTake(arena, bytes * max<usize>(1, replacementBytes) + 16);
  const replacing = v128.load(replacement);
  let out = copy;
  for (let at = start, follows = 0; at < start + bytes; at++) {
    const isMember = i32(load<u8>(members + load<u8>(at)));
    v128.store(out, replacing);
    store<u8>(out, select<i32>(load<u8>(replacement), load<u8>(at), isMember));
    out += select<usize>(replacementBytes & usize(follows - 1), 1, isMember);
    follows = isMember & inRuns;
  }
  return newText(arena, copy, out - copy);
}

export function joinText(a: usize, b: usize, arena: usize): usize {
  const bytes = textBytes(a) + textBytes(b);
  const joined = arenaTake(arena, bytes + 16);
  append(append(joined, textStart(a), textBytes(a)), textStart(b), textBytes(b));
  return newText(arena, joined, bytes);
}

// Finds the values in lines of JSON that differ from a known line in nothing but their single values. Any other line
// is left to the reader in TypeScript, which also words the errors.
import { JSON_BOOLEAN, JSON_FRACTION, JSON_INTEGER, JSON_NULL, JSON_STRING } from '../abi';
import { BACKSLASH, NULL_LETTERS, QUOTE, specialBytes } from './json-text';
import { sameBytes } from './text';

/** A value, and the literal text before it. */
@unmanaged
class Blank {
  literal: usize;
  literalBytes: usize;
  /** Those that it may have. */
  kinds: i32;
  /** Where in a line's entry its range goes. */
  offset: usize;
}

// @inline
function skipDigits(at: usize): usize {
  let run = 16;
  for (; run === 16; at += run)
    run = ctz(~i8x16.bitmask(i8x16.lt_u(i8x16.sub(v128.load(at), i8x16.splat(48)), i8x16.splat(10))));
  return at;
}

/** The UTF-16 unit that `\uXXXX` stands for, or -1. */
function unitAt(at: usize): i32 {
  if (load<u16>(at) !== 0x755c) return -1;
  let unit = 0;
  for (let k: usize = 2; k < 6; k++) {
    const byte = u32(load<u8>(at + k));
    if (byte - 48 >= 10 && (byte | 32) - 97 >= 6) return -1;
    unit = (unit << 4) | i32((byte & 15) + 9 * (byte >> 6));
  }
  return unit;
}

/** The byte that a backslash and this letter stand for, or -1. */
function escapedBy(letter: u32): i32 {
  if (letter === QUOTE || letter === BACKSLASH || letter === 47) return letter;
  return letter === 110 ? 10 : letter === 116 ? 9 : letter === 114 ? 13 : letter === 98 ? 8 : letter === 102 ? 12 : -1;
}

function putCharacter(out: usize, code: i32): usize {
  const more = i32(code >= 0x80) + i32(code >= 0x800) + i32(code >= 0x10000);
  store<u8>(out++, (more ? 0xff80 >> more : 0) | (code >> (6 * more)));
  for (let shift = 6 * more - 6; shift >= 0; shift -= 6) store<u8>(out++, 0x80 | ((code >> shift) & 63));
  return out;
}

/** Copies a string's text to `out`, and notes the copy's range. Returns the end of the string, or zero. */
function unescape(at: usize, out: usize, range: usize): usize {
  store<usize>(range, out - 1);
  for (let byte = u32(load<u8>(at)); byte !== QUOTE; byte = load<u8>(at)) {
    if (byte < 32) return 0;
    if (byte !== BACKSLASH) {
      store<u8>(out++, byte);
      at++;
      continue;
    }
    let code = escapedBy(load<u8>(at, 1));
    if (code >= 0) at += 2;
    else {
      code = unitAt(at);
      if (code < 0) return 0;
      at += 6;
    }
    if (code >> 11 === 0x1b) {
      const low = unitAt(at);
      if (code >= 0xdc00 || low >> 10 !== 0x37) return 0;
      code = 0x10000 + ((code & 0x3ff) << 10) + (low & 0x3ff);
      at += 6;
    }
    out = putCharacter(out, code);
  }
  store<usize>(range, out, 4);
  return at + 1;
}

/** Notes the range of a value's text. Returns the end of the value, or zero. */
// @inline
function matchValue(start: usize, kinds: i32, range: usize, copyShift: usize): usize {
  const head = load<u32>(start);
  let end = start;
  if ((head & 0xff) === QUOTE) {
    if (!(kinds & JSON_STRING)) return 0;
    let special = 0;
    for (end++; !(special = specialBytes(v128.load(end)));) end += 16;
    end += ctz(special);
    if (u32(load<u8>(end)) !== QUOTE) return unescape(start + 1, start + copyShift, range);
    store<usize>(range, start);
    store<usize>(range, end, 4);
    return end + 1;
  }
  store<usize>(range, start - 1);
  let kind = JSON_INTEGER;
  if ((head & 0xff) <= 57) {
    const digits = start + usize((head & 0xff) === 45);
    end = skipDigits(digits);
    if (end === digits || (load<u8>(digits) === 48 && end > digits + 1)) return 0;
    if (load<u8>(end) === 46) {
      kind = JSON_FRACTION;
      end = skipDigits(end + 1);
      if (load<u8>(end - 1) === 46) return 0;
    }
  } else if (head === NULL_LETTERS) {
    store<usize>(range, start, 4);
    return kinds & JSON_NULL ? start + 4 : 0;
  } else {
    kind = JSON_BOOLEAN;
    if (head === 0x65757274) end += 4;
    else if (head === 0x736c6166 && load<u8>(start, 4) === 101) end += 5;
    else return 0;
  }
  store<usize>(range, end, 4);
  return kinds & kind ? end : 0;
}

/**
 * Matches up to `most` lines of UTF-8 that is followed by a zero, and returns how many. After the `blankCount` blanks
 * comes one that has only a literal. A line's entry starts with the address of the line, and so does the entry after
 * the last. A range is the byte before and the byte after a value's text, and that of null is empty, at its `n`. Text
 * with escapes is copied, to its own address plus `copyShift`.
 */
export function matchJsonLines(
  at: usize,
  blanks: usize,
  blankCount: i32,
  entry: usize,
  entryBytes: usize,
  most: i32,
  copyShift: usize,
): i32 {
  const last = blanks + usize(blankCount) * offsetof<Blank>();
  for (let line = 0; line < most; line++, entry += entryBytes) {
    store<usize>(entry, at);
    for (let next = blanks; ; next += offsetof<Blank>()) {
      const blank = changetype<Blank>(next);
      if (!sameBytes(at, blank.literal, blank.literalBytes)) return line;
      at += blank.literalBytes;
      if (next === last) break;
      at = matchValue(at, blank.kinds, entry + blank.offset, copyShift);
      if (!at) return line;
    }
  }
  store<usize>(entry, at);
  return most;
}

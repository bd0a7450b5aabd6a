// Writes rows as JSON.
import { BIGINT_COLUMN, BOOLEAN_COLUMN, DATE_COLUMN, DECIMAL_COLUMN, INSTANT_COLUMN } from '../abi';
import { INT_COLUMN, STRING_COLUMN } from '../abi';
import { copyLoosely, isNull, isReference, item, textBytes, textStart, within, wholeAt } from './cells';
import { LONGEST_CELL, putDate, putDateTime, putDouble, putScaled } from './spell';
import { BACKSLASH, NULL_LETTERS, QUOTE, specialBytes } from './json-text';

/** A value, and the literal text before it. */
@unmanaged
class Member {
  literal: usize;
  literalBytes: usize;
  type: i32;
  offset: usize;
  storage: i32;
}

/** As `JSON.stringify` does. */
function putEscape(out: usize, byte: u32): usize {
  // The letters for the bytes from 8 to 13.
  const letter = byte >= 32 ? byte : byte - 8 < 6 ? u32(u64(0x7266006e7462) >> u64((byte - 8) << 3)) & 0xff : 0;
  store<u8>(out, BACKSLASH);
  if (letter) {
    store<u8>(out, letter, 1);
    return out + 2;
  }
  store<u32>(out, 0x30303075 + ((byte >> 4) << 24), 1);
  store<u8>(out, (byte & 15) + ((byte & 15) < 10 ? 48 : 87), 5);
  return out + 6;
}

/** Gives up once it is past `limit`. */
// @inline
function putString(out: usize, start: usize, bytes: usize, limit: usize): usize {
  store<u8>(out++, QUOTE);
  for (const end = start + bytes; start < end && out <= limit;) {
    const chunk = v128.load(start);
    const special = specialBytes(chunk) & within(end - start);
    const plain = special ? usize(ctz(special)) : min<usize>(end - start, 16);
    v128.store(out, chunk);
    out += plain;
    start += plain;
    if (special) out = putEscape(out, load<u8>(start++));
  }
  store<u8>(out, QUOTE);
  return out + 1;
}

/** JSON has no number for NaN or the infinities, so they are strings. */
function putNumber(out: usize, value: f64): usize {
  if (isFinite(value)) return putDouble(out, value);
  store<u8>(out, QUOTE);
  out = putDouble(out + 1, value);
  store<u8>(out, QUOTE);
  return out + 1;
}

// @inline
function putValue(out: usize, type: i32, cell: usize, limit: usize): usize {
  if (type === STRING_COLUMN) return putString(out, textStart(cell), textBytes(cell), limit);
  if (type === INT_COLUMN) return putScaled(out, wholeAt(cell), 0);
  if (type >= DATE_COLUMN) {
    const end =
      type === DATE_COLUMN ? putDate(out + 1, load<u32>(cell, 4)) : putDateTime(out + 1, cell, type === INSTANT_COLUMN);
    store<u8>(out, QUOTE);
    store<u8>(out, 84, 11);
    store<u8>(end, QUOTE);
    return end + 1;
  }
  if (type === BOOLEAN_COLUMN) {
    store<u64>(out, load<f64>(cell) === 1 ? 0x65757274 : 0x65736c6166);
    return out + (load<f64>(cell) === 1 ? 4 : 5);
  }
  if (type === BIGINT_COLUMN) return putScaled(out, load<i64>(cell), 0);
  if (type !== DECIMAL_COLUMN) return putNumber(out, load<f64>(cell));
  if (!isReference(cell)) return putScaled(out, wholeAt(cell), load<i32>(cell, 12));
  const bytes = load<usize>(cell, 4) - 8;
  if (out + bytes <= limit) copyLoosely(out, load<usize>(cell) + 8, bytes);
  return out + bytes;
}

/**
 * Writes all the rows and returns the end of the text, or zero if there is too little room. After the `memberCount`
 * members comes one that has only a literal.
 */
export function formatJsonRows(
  rows: usize,
  count: i32,
  members: usize,
  memberCount: i32,
  out: usize,
  roomEnd: usize,
): usize {
  const last = members + usize(memberCount) * offsetof<Member>();
  const limit = roomEnd - LONGEST_CELL;
  for (let i = 0; i < count; i++) {
    const row = item(rows, i);
    for (let at = members; ; at += offsetof<Member>()) {
      const member = changetype<Member>(at);
      const literalBytes = member.literalBytes;
      if (out + literalBytes > limit) return 0;
      copyLoosely(out, member.literal, literalBytes);
      out += literalBytes;
      if (at === last) break;
      const cell = row + member.offset;
      if (isNull(member.storage, cell)) {
        store<u32>(out, NULL_LETTERS);
        out += 4;
      } else out = putValue(out, member.type, cell, limit);
    }
  }
  return out;
}

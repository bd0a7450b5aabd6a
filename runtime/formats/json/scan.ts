// Checks JSON (RFC 8259) and notes where each value lies, in one pass that makes no string and no object.
import { isUtf8 } from 'node:buffer';

/** The kinds of node. A number is `integer`, `fraction` or `exponent`, by how it is written. */
export const Kind = {
  null: 0,
  boolean: 1,
  integer: 2,
  fraction: 3,
  exponent: 4,
  string: 5,
  escapedString: 6,
  array: 7,
  object: 8,
} as const;

/**
 * An index lists the nodes in the order of the text, with each member's name before its value. A node is the position
 * of its four words: its kind, its range of bytes (a string's is without its quotes), and the node after its contents.
 */
export const [KIND, START, END, NEXT, NODE_WORDS] = [0, 1, 2, 3, 4];

/** Bytes that are not JSON. */
export class JsonError extends Error {
  constructor(
    message: string,
    /** Whether more bytes might have completed it. */
    readonly isCutShort = false,
  ) {
    super(message);
  }
}

const [QUOTE, BACKSLASH, COMMA, COLON, MINUS, PLUS, POINT, ZERO, NINE] = Buffer.from('"\\,:-+.09');
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT, SPACE, LETTER_E] = Buffer.from('[]{} e');
const LOWER_CASE = 0x20;
const WORDS = ['true', 'false', 'null'].map((word) => Buffer.from(word));
const ESCAPES = new Set(Buffer.from('"\\/bfnrt'));
const NO_PARENT = -1;

/** 1 for each byte that ends a run of a string's plain text. */
const ENDS_RUN = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(byte < SPACE || byte === QUOTE || byte === BACKSLASH),
);

/** Indexes one JSON value. Throws a `JsonError`. The result is valid until `room` is used again. */
export function scanJson(bytes: Buffer, room: Int32Array = new Int32Array(1024)): Int32Array {
  const { length } = bytes;
  let index = room;
  let size = 0;
  // While a container is open, its NEXT holds the one around it.
  let parent = NO_PARENT;
  let inObject = false;
  let wantsName = false;
  let at = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 3 : 0;

  for (;;) {
    if (size + NODE_WORDS > index.length) index = doubled(index);
    at = skipSpace(bytes, at);
    const byte = at < length ? bytes[at] : 0;
    const node = size;
    size += NODE_WORDS;
    index[node + NEXT] = size;
    index[node + START] = at;

    if (byte === QUOTE) {
      let kind: number = Kind.string;
      index[node + START] = ++at;
      for (;;) {
        while (at < length && ENDS_RUN[bytes[at]] === 0) at++;
        if (bytes[at] === QUOTE) break;
        at = skipEscape(bytes, at);
        kind = Kind.escapedString;
      }
      index[node + KIND] = kind;
      index[node + END] = at++;
      if (wantsName) {
        at = skipSpace(bytes, at);
        if (bytes[at] !== COLON) throw unexpected(bytes, at, "':'");
        at++;
        wantsName = false;
        continue;
      }
    } else if (wantsName) {
      throw unexpected(bytes, at, 'a name in double quotes');
    } else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
      inObject = byte === OPEN_OBJECT;
      index[node + KIND] = inObject ? Kind.object : Kind.array;
      index[node + NEXT] = parent;
      parent = node;
      at = skipSpace(bytes, at + 1);
      if (bytes[at] !== (inObject ? CLOSE_OBJECT : CLOSE_ARRAY)) {
        wantsName = inObject;
        continue;
      }
    } else {
      at = byte <= NINE ? scanNumber(bytes, at, index, node) : scanWord(bytes, at, index, node);
      index[node + END] = at;
    }

    for (;;) {
      at = skipSpace(bytes, at);
      if (parent === NO_PARENT) {
        if (at < length) throw unexpected(bytes, at, 'the end');
        if (!isUtf8(bytes)) throw new JsonError('It is not UTF-8.');
        return index.subarray(0, size);
      }
      if (bytes[at] === COMMA) break;
      if (bytes[at] !== (inObject ? CLOSE_OBJECT : CLOSE_ARRAY))
        throw unexpected(bytes, at, inObject ? "',' or '}'" : "',' or ']'");
      const closed = parent;
      parent = index[closed + NEXT];
      index[closed + END] = ++at;
      index[closed + NEXT] = size;
      inObject = parent !== NO_PARENT && index[parent + KIND] === Kind.object;
    }
    at++;
    wantsName = inObject;
  }
}

function doubled(index: Int32Array): Int32Array {
  const larger = new Int32Array(2 * index.length + NODE_WORDS);
  larger.set(index);
  return larger;
}

function skipSpace(bytes: Buffer, from: number): number {
  let at = from;
  for (; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte > SPACE || (byte !== SPACE && byte !== 0x0a && byte !== 0x0d && byte !== 0x09)) break;
  }
  return at;
}

function skipEscape(bytes: Buffer, at: number): number {
  if (bytes[at] !== BACKSLASH) throw unexpected(bytes, at, 'a closing quote');
  if (ESCAPES.has(bytes[at + 1])) return at + 2;
  const [sound] = /^(?:u[\da-fA-F]{0,4})?/.exec(bytes.toString('latin1', at + 1, at + 6))!;
  if (sound.length < 5) throw unexpected(bytes, at + 1 + sound.length, 'an escape such as \\n or \\u00e9');
  return at + 6;
}

function scanNumber(bytes: Buffer, from: number, index: Int32Array, node: number): number {
  let at = bytes[from] === MINUS ? from + 1 : from;
  at = bytes[at] === ZERO ? at + 1 : skipDigits(bytes, at, 'a value');
  index[node + KIND] = Kind.integer;
  if (bytes[at] === POINT) {
    at = skipDigits(bytes, at + 1, 'a digit');
    index[node + KIND] = Kind.fraction;
  }
  if ((bytes[at] | LOWER_CASE) === LETTER_E) {
    at = skipDigits(bytes, bytes[at + 1] === MINUS || bytes[at + 1] === PLUS ? at + 2 : at + 1, 'a digit');
    index[node + KIND] = Kind.exponent;
  }
  return at;
}

function skipDigits(bytes: Buffer, from: number, wanted: string): number {
  let at = from;
  while (at < bytes.length && bytes[at] >= ZERO && bytes[at] <= NINE) at++;
  if (at === from) throw unexpected(bytes, at, wanted);
  return at;
}

function scanWord(bytes: Buffer, at: number, index: Int32Array, node: number): number {
  const which = bytes[at] === WORDS[0][0] ? 0 : bytes[at] === WORDS[1][0] ? 1 : 2;
  const word = WORDS[which];
  for (let i = 0; i < word.length; i++) if (bytes[at + i] !== word[i]) throw unexpected(bytes, at + i, 'a value');
  index[node + KIND] = which === 2 ? Kind.null : Kind.boolean;
  return at + word.length;
}

function unexpected(bytes: Buffer, at: number, wanted: string): JsonError {
  if (at >= bytes.length) return new JsonError(`It ends after ${bytes.length} bytes, where ${wanted} is due.`, true);
  const [found] = bytes.toString('utf8', at, at + 4);
  return new JsonError(`Byte ${at + 1} is ${JSON.stringify(found)}, where ${wanted} is due.`);
}

import type { Int } from '../values/index.js';
import { unlessNull, type NullIf } from './nullable.js';

type Text = string | null;

const SURROGATE = /[\ud800-\udfff]/;

/** The characters of a text. One such as 𠮷 is two UTF-16 units, and must be neither cut nor counted twice. */
const charactersOf = (text: string): string | string[] => (SURROGATE.test(text) ? [...text] : text);

function slice(text: string, from: number, to?: number): string {
  const part = charactersOf(text).slice(from, to);
  return typeof part === 'string' ? part : part.join('');
}

function count(value: number): number {
  if (Number.isInteger(value) && value >= 0) return value;
  throw new RangeError(`A number of characters must be whole and not negative, but it is ${value}.`);
}

function padding(text: string, length: number, pad: string): string {
  if (pad === '') throw new RangeError('The padding is empty. Give at least one character.');
  const missing = Math.max(0, count(length) - charactersOf(text).length);
  return slice(pad.repeat(Math.ceil(missing / charactersOf(pad).length)), 0, missing);
}

/**
 * Text. Lengths and positions count characters (code points), and null gives null unless a method says otherwise.
 * @category StringHandling
 */
export class StringHandling {
  /**
   * The number of characters; -1 for null.
   * @example LEN('𠮷野家') // 3
   */
  static LEN(text: Text): Int {
    return text == null ? -1 : charactersOf(text).length;
  }

  /**
   * Where `part` first occurs, from 0; -1 if it does not, or if either is null.
   * @example INDEX('hello world', 'world') // 6
   */
  static INDEX(text: Text, part: Text): Int {
    const at = text == null || part == null ? -1 : text.indexOf(part);
    return at < 0 ? -1 : charactersOf(text!.slice(0, at)).length;
  }

  /**
   * How often `part` occurs, overlaps included; 0 if either is null or empty.
   * @example COUNT('aaa', 'aa') // 2
   */
  static COUNT(text: Text, part: Text): Int {
    if (!text || !part) return 0;
    let found = 0;
    for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) found++;
    return found;
  }

  /**
   * The first characters, or all if there are fewer.
   * @example LEFT('hello world', 5) // 'hello'
   */
  static LEFT<T extends Text>(text: T, length: Int): NullIf<T, string> {
    return unlessNull(text, (whole) => slice(whole, 0, count(length)));
  }

  /**
   * The last characters, or all if there are fewer.
   * @example RIGHT('hello world', 5) // 'world'
   */
  static RIGHT<T extends Text>(text: T, length: Int): NullIf<T, string> {
    return unlessNull(text, (whole) => (count(length) === 0 ? '' : slice(whole, -length)));
  }

  /**
   * A part of the text; empty if it starts past the end.
   * @param start - counts from 1, or from the end if negative; 0 is as 1
   * @param length - the default is the rest
   * @example SUBSTR('hello world', -5, 3) // 'wor'
   */
  static SUBSTR<T extends Text>(text: T, start: Int, length?: Int): NullIf<T, string> {
    return unlessNull(text, (whole) => {
      const from = Math.max(0, start < 0 ? charactersOf(whole).length - count(-start) : count(start) - 1);
      return slice(whole, from, length === undefined ? undefined : from + count(length));
    });
  }

  /**
   * In capitals, the same in every locale.
   * @example UPCASE('title') // 'TITLE'
   */
  static UPCASE<T extends Text>(text: T): NullIf<T, string> {
    return unlessNull(text, (whole) => whole.toUpperCase());
  }

  /**
   * In small letters, the same in every locale.
   * @example DOWNCASE('TITLE') // 'title'
   */
  static DOWNCASE<T extends Text>(text: T): NullIf<T, string> {
    return unlessNull(text, (whole) => whole.toLowerCase());
  }

  /**
   * Without white space at either end, the full-width space included.
   * @example TRIM('\u3000a b ') // 'a b'
   */
  static TRIM<T extends Text>(text: T): NullIf<T, string> {
    return unlessNull(text, (whole) => whole.trim());
  }

  /**
   * Without white space at the front.
   * @example FTRIM(' a ') // 'a '
   */
  static FTRIM<T extends Text>(text: T): NullIf<T, string> {
    return unlessNull(text, (whole) => whole.trimStart());
  }

  /**
   * Without white space at the back.
   * @example BTRIM(' a ') // ' a'
   */
  static BTRIM<T extends Text>(text: T): NullIf<T, string> {
    return unlessNull(text, (whole) => whole.trimEnd());
  }

  /**
   * Without any of these characters at the front.
   * @param characters - the default is white space
   * @example LTRIM('00120', '0') // '120'
   */
  static LTRIM<T extends Text>(text: T, characters?: string): NullIf<T, string> {
    return unlessNull(text, (whole) => {
      if (characters === undefined) return whole.trimStart();
      const first = Array.from<string>(whole).findIndex((character) => !characters.includes(character));
      return first < 0 ? '' : slice(whole, first);
    });
  }

  /**
   * Without any of these characters at the back.
   * @param characters - the default is white space
   * @example RTRIM('1.500', '0.') // '1.5'
   */
  static RTRIM<T extends Text>(text: T, characters?: string): NullIf<T, string> {
    return unlessNull(text, (whole) => {
      if (characters === undefined) return whole.trimEnd();
      return slice(
        whole,
        0,
        Array.from<string>(whole).findLastIndex((character) => !characters.includes(character)) + 1,
      );
    });
  }

  /**
   * Padded on the left to a length. It is never shortened.
   * @example LPAD('42', 5, '0') // '00042'
   * @example LPAD('42', 3) // ' 42'
   */
  static LPAD<T extends Text>(text: T, length: Int, pad: string = ' '): NullIf<T, string> {
    return unlessNull(text, (whole) => padding(whole, length, pad) + whole);
  }

  /**
   * Padded on the right to a length. It is never shortened.
   * @example RPAD('ab', 5, '.-') // 'ab.-.'
   */
  static RPAD<T extends Text>(text: T, length: Int, pad: string = ' '): NullIf<T, string> {
    return unlessNull(text, (whole) => whole + padding(whole, length, pad));
  }

  /**
   * Replaces every match of a regular expression. If any argument is null, the text is unchanged.
   * @param replacement - may use `$1` for a group
   * @example CHANGE('2026-04-01', '(\\d+)-', '$1/') // '2026/04/01'
   */
  static CHANGE<T extends Text>(text: T, pattern: Text, replacement: Text): NullIf<T, string> {
    return unlessNull(text, (whole) => {
      if (pattern == null || replacement == null) return whole;
      // Java lets any punctuation be escaped, which JavaScript's Unicode mode does not.
      const source = pattern.replace(/\\[^]/g, (escape) =>
        /[ -/:-@[-`{-~]/.test(escape[1]) ? `\\x${escape.charCodeAt(1).toString(16)}` : escape,
      );
      return whole.replace(new RegExp(source, 'gu'), replacement);
    });
  }

  /**
   * The same as `CHANGE`.
   * @example EREPLACE('a,b', '\\,', ';') // 'a;b'
   */
  static EREPLACE<T extends Text>(text: T, pattern: Text, replacement: Text): NullIf<T, string> {
    return StringHandling.CHANGE(text, pattern, replacement);
  }

  /**
   * Whether the characters are in ascending order; false for null.
   * @example ALPHA('abd') // true
   */
  static ALPHA(text: Text): boolean {
    const points = Array.from(text ?? '', (character) => character.codePointAt(0)!);
    return text != null && points.every((point, i) => i === 0 || points[i - 1] <= point);
  }

  /**
   * Whether all the characters are letters; false for null.
   * @example IS_ALPHA('ab1') // false
   */
  static IS_ALPHA(text: Text): boolean {
    return text != null && !/\P{L}/u.test(text);
  }

  /**
   * So many spaces.
   * @example SPACE(2) // '  '
   */
  static SPACE(times: Int): string {
    return ' '.repeat(count(times));
  }

  /**
   * The text, so many times.
   * @example STR('ab', 2) // 'abab'
   */
  static STR(text: string, times: Int): string {
    return text.repeat(count(times));
  }

  /**
   * In double quotes. Nothing within is escaped.
   * @example DQUOTE('a') // '"a"'
   */
  static DQUOTE<T extends Text>(text: T): NullIf<T, string> {
    return unlessNull(text, (whole) => `"${whole}"`);
  }

  /**
   * In single quotes. Nothing within is escaped.
   * @example SQUOTE('a') // "'a'"
   */
  static SQUOTE<T extends Text>(text: T): NullIf<T, string> {
    return unlessNull(text, (whole) => `'${whole}'`);
  }
}

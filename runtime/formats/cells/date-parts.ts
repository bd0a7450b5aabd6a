/** The parts of a date and time as a cell spells them: the named groups of the expressions that read it. */
export interface DateParts {
  readonly year?: string;
  /** Digits, or an English name. */
  readonly month?: string;
  readonly day?: string;
  readonly weekday?: string;
  readonly hour?: string;
  readonly minute?: string;
  readonly second?: string;
  readonly fraction?: string;
  readonly meridiem?: string;
  readonly offset?: string;
  /** What follows the date, still to be read as a time. */
  readonly rest?: string;
}

export const MONTHS: readonly string[] =
  'January February March April May June July August September October November December'.split(' ');
export const WEEKDAYS: readonly string[] = 'Monday Tuesday Wednesday Thursday Friday Saturday Sunday'.split(' ');
export const JAPANESE_WEEKDAYS = '月火水木金土日';

/** The source of an expression for AM or PM. */
export const MERIDIEM = String.raw`[ap]\.?m\.?|午[前後]`;
/** The source of an expression for Z, UTC, +09:00 or GMT+9. */
export const OFFSET = String.raw`(?:UTC|GMT)?[+-]\d[\d:]{0,7}|Z|UTC|GMT`;

/** The position, from 1, of the name that `word` is or shortens to three letters or more; 0 if there is none. */
export function positionOf(word: string, names: readonly string[]): number {
  const start = word.toLowerCase();
  return start.length < 3 ? 0 : names.findIndex((name) => name.toLowerCase().startsWith(start)) + 1;
}

import { dayOfWeek, packDate } from '../values/calendar.js';
import { packTime } from '../values/clock.js';
import { parseFraction, parseOffset } from '../values/iso.js';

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
function positionOf(word: string, names: readonly string[]): number {
  const start = word.toLowerCase();
  return start.length < 3 ? 0 : names.findIndex((name) => name.toLowerCase().startsWith(start)) + 1;
}

/** The packed date. Throws a RangeError if there is no such day. */
export function dateOfParts({ year = '', month = '', day = '1', weekday }: DateParts): number {
  const date = packDate(Number(year) + (year.length === 2 ? 2000 : 0), monthNumber(month), Number(day));
  if (weekday === undefined) return date;
  const stated = JAPANESE_WEEKDAYS.indexOf(weekday) + 1 || positionOf(weekday, WEEKDAYS);
  if (stated === dayOfWeek(date)) return date;
  throw new RangeError(`That date is a ${WEEKDAYS[dayOfWeek(date) - 1]}. Correct the date or the day of the week.`);
}

function monthNumber(month: string): number {
  if (/^\d/.test(month)) return Number(month);
  const position = positionOf(month, MONTHS);
  if (position === 0) throw new RangeError(`'${month}' is not an English month. Write the date like 2026-04-01.`);
  return position;
}

/** The microseconds since midnight. */
export function timeOfParts({ hour = '0', minute = '0', second = '0', fraction, meridiem }: DateParts): number {
  const time = packTime({ hour: hourOfDay(Number(hour), meridiem), minute: Number(minute), second: Number(second) });
  return fraction === undefined ? time : time + parseFraction(fraction);
}

function hourOfDay(hour: number, meridiem: string | undefined): number {
  if (meridiem === undefined) return hour;
  const afternoon = /^p|後/i.test(meridiem);
  if (hour > 12 && afternoon) return hour;
  if (hour > 12) throw new RangeError(`Hour ${hour} is not in the morning. Correct the hour, or remove '${meridiem}'.`);
  // In Japanese, 午前12時 is noon to some and midnight to others.
  if (hour === 12 && meridiem === '午前')
    throw new RangeError('午前12時 is ambiguous. Write the time with a 24-hour clock.');
  return (hour % 12) + (afternoon ? 12 : 0);
}

/** The microseconds ahead of UTC, for text that matches `OFFSET`. */
export const offsetOfText = (text: string): number => parseOffset(text.replace(/^(?:UTC|GMT)/i, '') || 'Z');

import { dayOfWeek, packDate } from '../../../dsl/values/calendar.js';
import { packTime, timestampAt } from '../../../dsl/values/clock.js';
import { Instant, PlainDate, PlainDateTime } from '../../../dsl/values/index.js';
import { parseFraction, parseOffset } from '../../../dsl/values/iso.js';
import { CellError } from './cell.js';
import { readDate, readTime } from './date-forms.js';
import { JAPANESE_WEEKDAYS, MONTHS, positionOf, WEEKDAYS, type DateParts } from './date-parts.js';
import { readByPattern } from './date-pattern.js';

/** Reads a date, a date-time or an instant. What the type has no room for is an error, and is never dropped. */
export function parseTemporal(
  text: string,
  type: 'date' | 'datetime' | 'instant',
  format: string | undefined,
): PlainDate | PlainDateTime | Instant {
  const parts = format === undefined ? readDate(text) : readFormatted(text, format);
  const clock = parts.rest ? readTime(parts.rest) : parts;
  const date = dateOf(parts);
  const time = timeOf(clock);

  if (type === 'instant') {
    if (clock.offset === undefined) {
      throw new CellError(
        'An Instant needs a time with its offset from UTC, such as Z or +09:00. ' +
          'For local times, declare the field as PlainDateTime and call toInstant(timeZone).',
      );
    }
    const { dateHour, micros } = timestampAt(
      date,
      time - parseOffset(clock.offset.replace(/^(?:UTC|GMT)/i, '') || 'Z'),
    );
    return Instant.fromParts(dateHour, micros);
  }
  if (clock.offset !== undefined) {
    throw new CellError('The offset from UTC would be lost. Declare the field as Instant, or remove the offset.');
  }
  if (type === 'datetime') {
    const { dateHour, micros } = timestampAt(date, time);
    return PlainDateTime.fromParts(dateHour, micros);
  }
  if (time === 0) return PlainDate.fromPacked(date);
  throw new CellError('The time of day would be lost. Declare the field as PlainDateTime, or remove the time.');
}

function readFormatted(text: string, format: string): DateParts {
  const parts = readByPattern(text, format);
  if (parts) return parts;
  // ISO dates are always understood, unless the pattern gives reason to doubt that the month follows the year.
  if (/^\d{4}-\d\d-\d\d/.test(text) && !/y[^M]*d.*M/.test(format)) return readDate(text);
  throw new CellError(`The value does not fit the format '${format}'. Correct the value or the format.`);
}

function dateOf({ year = '', month = '', day = '1', weekday }: DateParts): number {
  const date = packDate(Number(year) + (year.length === 2 ? 2000 : 0), monthNumber(month), Number(day));
  if (weekday === undefined) return date;
  const stated = JAPANESE_WEEKDAYS.indexOf(weekday) + 1 || positionOf(weekday, WEEKDAYS);
  if (stated === dayOfWeek(date)) return date;
  throw new CellError(`That date is a ${WEEKDAYS[dayOfWeek(date) - 1]}. Correct the date or the day of the week.`);
}

function monthNumber(month: string): number {
  if (/^\d/.test(month)) return Number(month);
  const position = positionOf(month, MONTHS);
  if (position === 0) throw new CellError(`'${month}' is not an English month. Write the date like 2026-04-01.`);
  return position;
}

function timeOf({ hour = '0', minute = '0', second = '0', fraction, meridiem }: DateParts): number {
  const time = packTime({ hour: hourOfDay(Number(hour), meridiem), minute: Number(minute), second: Number(second) });
  return fraction === undefined ? time : time + parseFraction(fraction);
}

function hourOfDay(hour: number, meridiem: string | undefined): number {
  if (meridiem === undefined) return hour;
  const afternoon = /^p|後/i.test(meridiem);
  if (hour > 12 && afternoon) return hour;
  if (hour > 12) throw new CellError(`Hour ${hour} is not in the morning. Correct the hour, or remove '${meridiem}'.`);
  // In Japanese, 午前12時 is noon to some and midnight to others.
  if (hour === 12 && meridiem === '午前')
    throw new CellError('午前12時 is ambiguous. Write the time with a 24-hour clock.');
  return (hour % 12) + (afternoon ? 12 : 0);
}

// Adding amounts of time, and measuring them, by Temporal's rules.
import { addDays, addMonths, checkAmount, dayOf, monthOf, toEpochDay, yearOf } from './calendar.js';
import {
  dateOf,
  MICROS_PER_DAY,
  MICROS_PER_HOUR,
  MICROS_PER_MINUTE,
  MICROS_PER_SECOND,
  timeOf,
  timestampAt,
  type Timestamp,
} from './clock.js';

export type DateUnit = 'year' | 'month' | 'week' | 'day';
export type TimeUnit = 'hour' | 'minute' | 'second' | 'millisecond' | 'microsecond';
export type Unit = DateUnit | TimeUnit;

/** An amount of time to add or subtract, in whole units: `{ months: 1 }`. */
export type Duration<U extends Unit = Unit> = { readonly [Name in `${U}s`]?: number };

interface NextSmaller {
  year: 'month';
  month: 'day';
  week: 'day';
  day: 'hour';
  hour: 'minute';
  minute: 'second';
  second: 'millisecond';
  millisecond: 'microsecond';
}
type UnitsFrom<U> = U | (U extends keyof NextSmaller ? UnitsFrom<NextSmaller[U]> : never);

/** What `until` and `since` return: an amount for the largest unit and for each smaller one, all of one sign. */
export type Difference<Largest extends Unit, Among extends Unit = Unit> = Largest extends Unit
  ? { readonly [Name in `${UnitsFrom<Largest> & Among}s`]: number }
  : never;

/** The options of `until` and `since`. */
export interface DifferenceOptions<U extends Unit> {
  /** The largest unit in the result, in the singular or the plural. */
  readonly largestUnit?: U | `${U}s`;
}

type Amounts = Record<string, number>;

/** Adds years and months, keeping the day within the month, and then weeks and days. `sign` is -1 to subtract. */
export function addToDate(date: number, duration: Duration<DateUnit>, sign: 1 | -1): number {
  const { years = 0, months = 0, weeks = 0, days = 0 } = duration;
  checkAmount('years', years);
  checkAmount('months', months);
  checkAmount('weeks', weeks);
  checkAmount('days', days);
  const moved = years === 0 && months === 0 ? date : addMonths(date, sign * (years * 12 + months));
  return addDays(moved, sign * (weeks * 7 + days));
}

/** Adds the date units as `addToDate` does, and then the time units. */
export function addToTimestamp(time: Timestamp, duration: Duration, sign: 1 | -1): Timestamp {
  // Whole days are counted apart, since a long span has too many microseconds for a double.
  let days = 0;
  let micros = timeOf(time);
  const add = (unit: string, size: number, amount = 0): void => {
    if (amount === 0) return;
    checkAmount(unit, amount);
    const perDay = MICROS_PER_DAY / size;
    days += sign * Math.trunc(amount / perDay);
    micros += sign * (amount % perDay) * size;
  };
  add('hours', MICROS_PER_HOUR, duration.hours);
  add('minutes', MICROS_PER_MINUTE, duration.minutes);
  add('seconds', MICROS_PER_SECOND, duration.seconds);
  add('milliseconds', 1000, duration.milliseconds);
  add('microseconds', 1, duration.microseconds);
  const carry = Math.floor(micros / MICROS_PER_DAY);
  return timestampAt(addDays(addToDate(dateOf(time), duration, sign), days + carry), micros - carry * MICROS_PER_DAY);
}

/** Returns the duration, unless it has a unit that would be ignored: a misspelt one, or hours for a date. */
export function checkUnits<D extends Duration>(duration: D, units: readonly string[]): D {
  if (typeof duration !== 'object') throw unitError(duration, units);
  for (const unit in duration) if (!units.includes(unit) && duration[unit] !== 0) throw unitError(unit, units);
  return duration;
}

export const DATE_UNIT_NAMES: readonly string[] = ['years', 'months', 'weeks', 'days'];
export const TIME_UNIT_NAMES: readonly string[] = ['hours', 'minutes', 'seconds', 'milliseconds', 'microseconds'];
export const ALL_UNIT_NAMES: readonly string[] = [...DATE_UNIT_NAMES, ...TIME_UNIT_NAMES];

/** The plural name of a `largestUnit`, which must be among `units`. */
export function pluralUnit(unit: string, units: readonly string[]): string {
  const plural = unit.endsWith('s') ? unit : `${unit}s`;
  if (!units.includes(plural)) throw unitError(unit, units);
  return plural;
}

/** The span between two packed dates, negated if `sign` is -1. Months are counted from `from`. */
export function dateDifference(from: number, to: number, largest: string, sign: 1 | -1): Amounts {
  if (largest === 'days' || largest === 'weeks') {
    const days = sign * (toEpochDay(to) - toEpochDay(from)) + 0;
    return largest === 'days' ? { days } : { weeks: Math.trunc(days / 7) + 0, days: (days % 7) + 0 };
  }
  let months = (yearOf(to) - yearOf(from)) * 12 + monthOf(to) - monthOf(from);
  // The last month counts only if it reaches the day that the span started on.
  if (months * (dayOf(to) - dayOf(from)) < 0) months -= Math.sign(months);
  const days = sign * (toEpochDay(to) - toEpochDay(addMonths(from, months))) + 0;
  months = sign * months + 0;
  return largest === 'months'
    ? { months, days }
    : { years: Math.trunc(months / 12) + 0, months: (months % 12) + 0, days };
}

/** The span between two timestamps, negated if `sign` is -1. */
export function timestampDifference(from: Timestamp, to: Timestamp, largest: string, sign: 1 | -1): Amounts {
  const start = dateOf(from);
  let end = dateOf(to);
  let micros = timeOf(to) - timeOf(from);
  // An unfinished last day becomes hours, so that every amount has the same sign.
  if (micros * (end - start) < 0) {
    end = addDays(end, Math.sign(micros));
    micros -= Math.sign(micros) * MICROS_PER_DAY;
  }
  const first = TIME_UNIT_NAMES.indexOf(largest);
  const amounts = first < 0 ? dateDifference(start, end, largest, sign) : {};
  let days = first < 0 ? 0 : sign * (toEpochDay(end) - toEpochDay(start));
  micros *= sign;
  const take = (size: number): number => {
    const whole = Math.trunc(micros / size);
    const amount = days * (MICROS_PER_DAY / size) + whole + 0;
    if (!Number.isSafeInteger(amount)) throw spanError(largest);
    days = 0;
    micros -= whole * size;
    return amount;
  };
  // Each unit is named here, since storing under a computed name takes several times as long.
  if (first <= 0) amounts.hours = take(MICROS_PER_HOUR);
  if (first <= 1) amounts.minutes = take(MICROS_PER_MINUTE);
  if (first <= 2) amounts.seconds = take(MICROS_PER_SECOND);
  if (first <= 3) amounts.milliseconds = take(1000);
  amounts.microseconds = take(1);
  return amounts;
}

const spanError = (unit: string): RangeError =>
  new RangeError(`The span has too many ${unit} to count exactly. Use a larger largestUnit.`);

function unitError(unit: string, units: readonly string[]): RangeError {
  return new RangeError(`'${unit}' is not a unit of this type. Use ${units.join(', ')}.`);
}

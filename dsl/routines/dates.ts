// What TalendDate's methods share: the run's clock, the local zone, and patterns.
import { currentContext } from '../context.js';
import { dateOfParts, offsetOfText, timeOfParts } from '../patterns/date-parts.js';
import { readExactly, writeByPattern } from '../patterns/date-pattern.js';
import { tidy } from '../patterns/tidy.js';
import { timestampAt } from '../values/clock.js';
import { Instant, PlainDate, PlainDateTime } from '../values/index.js';

/** Any of the date types. An `Instant` is read on the clocks of this machine's time zone. */
export type AnyDate = PlainDate | PlainDateTime | Instant;

let zone: { readonly setting: string | undefined; readonly name: string } | undefined;

export function localZone(): string {
  const setting = process.env.TZ;
  if (!zone || zone.setting !== setting) zone = { setting, name: Intl.DateTimeFormat().resolvedOptions().timeZone };
  return zone.name;
}

export const now = (): Instant => Instant.fromEpochMilliseconds(currentContext()?.now ?? Date.now());

export function onClock(date: AnyDate, timeZone?: string): PlainDateTime {
  if (date instanceof PlainDateTime) return date;
  if (date instanceof PlainDate) return date.toPlainDateTime();
  if (date instanceof Instant) return date.toPlainDateTime(timeZone ?? localZone());
  throw new TypeError(`A PlainDate, PlainDateTime or Instant is needed, but this is ${String(date)}.`);
}

/** Changes what the clock shows, and gives a value of the same type. */
export function moved<T extends AnyDate>(date: T, move: (time: PlainDateTime) => PlainDateTime): T {
  const time = move(onClock(date));
  if (date instanceof Instant) return time.toInstant(localZone()) as T;
  return (date instanceof PlainDate ? time.toPlainDate() : time) as T;
}

export function write(pattern: string, date: AnyDate, timeZone?: string): string {
  const time = onClock(date, timeZone);
  const ahead =
    date instanceof Instant ? time.toInstant('+00:00').epochMilliseconds - date.epochMilliseconds : undefined;
  const offsetMinutes = ahead === undefined ? undefined : Math.trunc(ahead / 60_000);
  return writeByPattern(time, pattern, { offsetMinutes, anyCentury: true });
}

/** What the text shows on its own clock, and how far that is ahead of UTC if it says. */
export function read(pattern: string, text: string | null): { time: PlainDateTime; offsetMinutes?: number } {
  const parts = readExactly(tidy(text ?? ''), pattern);
  const refusal = (why: string): RangeError =>
    new RangeError(`${JSON.stringify(text)} is not a date of the form '${pattern}'. ${why}`);
  if (!parts) throw refusal('Correct it, or test it with TalendDate.isDate first.');
  try {
    const year = parts.year!.length === 2 ? String(nearYear(Number(parts.year))) : parts.year;
    const { dateHour, micros } = timestampAt(dateOfParts({ ...parts, year }), timeOfParts(parts));
    const offsetMinutes = parts.offset ? offsetOfText(parts.offset) / 60_000_000 : undefined;
    return { time: PlainDateTime.fromParts(dateHour, micros), offsetMinutes };
  } catch (error) {
    throw error instanceof RangeError ? refusal(error.message) : error;
  }
}

/** As in Java, from 80 years back. */
function nearYear(lastDigits: number): number {
  const first = onClock(now()).year - 80;
  return first + ((lastDigits - (first % 100) + 100) % 100);
}

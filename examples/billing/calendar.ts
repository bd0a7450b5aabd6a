import { Shared, type PlainDate } from 'sumida';
import holidays from './holidays.json' with { type: 'json' };

const bankHolidays = new Shared(() => new Set(holidays.map((holiday) => holiday.date)));

/** This day if banks are open on it, or else the next on which they are. */
export function nextBankingDay(day: PlainDate): PlainDate {
  const isClosed = day.dayOfWeek > 5 || bankHolidays.get().has(day.toString());
  return isClosed ? nextBankingDay(day.add({ days: 1 })) : day;
}

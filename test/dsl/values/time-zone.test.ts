import { Temporal } from '@js-temporal/polyfill';
import { expect } from 'chai';
import fc from 'fast-check';
import { Instant, PlainDateTime } from '../../../dsl/values/index.js';
import { check, dateTimes } from './arbitraries.js';

const zones = fc.constantFrom(
  'UTC',
  'Asia/Tokyo',
  'America/New_York',
  'Europe/London',
  'Australia/Lord_Howe',
  '-03:30',
);

describe('time zones', () => {
  it('agree with Temporal in any year', () => {
    const times = dateTimes.filter(({ year }) => year > 1 && year < 9999);
    const property = fc.property(times, zones, (time, zone) => {
      const local = Temporal.Instant.from(`${time}Z`).toZonedDateTimeISO(zone);
      expect(`${Instant.from(`${time}Z`).toPlainDateTime(zone)}`).to.equal(`${local.toPlainDateTime()}`);
      expect(`${Instant.from(`${time}Z`).toPlainDate(zone)}`).to.equal(`${local.toPlainDate()}`);
      expect(`${PlainDateTime.from(`${time}`).toInstant(zone)}`).to.equal(`${time.toZonedDateTime(zone).toInstant()}`);
    });
    check(property, 300);
  });

  const changes = [
    ['America/New_York', '2026-03-08T02:00'],
    ['America/New_York', '2026-11-01T01:00'],
    ['Australia/Lord_Howe', '2026-04-05T01:30'],
    ['America/Sao_Paulo', '2018-11-04T00:00'],
    ['Pacific/Apia', '2011-12-30T00:00'],
  ];
  for (const [zone, change] of changes) {
    it(`agree with Temporal as the clocks change in ${zone} at ${change}`, () => {
      for (const minutes of [-1500, -61, -1, 0, 1, 29, 30, 59, 60, 61, 1439, 1440, 1500]) {
        const time = Temporal.PlainDateTime.from(change).add({ minutes });
        for (const disambiguation of ['compatible', 'earlier', 'later'] as const) {
          const expected = time.toZonedDateTime(zone, { disambiguation });
          const instant = PlainDateTime.from(`${time}`).toInstant(zone, { disambiguation });
          expect(`${instant}`, `${time} ${disambiguation}`).to.equal(`${expected.toInstant()}`);
          expect(`${instant.toPlainDateTime(zone)}`).to.equal(`${expected.toPlainDateTime()}`);
        }
      }
    });
  }

  it('reject a skipped or repeated time when asked to', () => {
    const convert = (text) => () =>
      PlainDateTime.from(text).toInstant('America/New_York', { disambiguation: 'reject' });
    expect(convert('2026-03-08T02:30')).to.throw(RangeError, 'is skipped');
    expect(convert('2026-11-01T01:30')).to.throw(RangeError, 'happens twice');
    expect(`${convert('2026-11-01T02:00')()}`).to.equal('2026-11-01T07:00:00Z');
  });

  it("never fall back on the machine's zone", () => {
    for (const zone of ['Tokyo', '', undefined]) {
      expect(() => Instant.fromEpochMilliseconds(0).toPlainDate(zone as never)).to.throw(RangeError, 'not a time zone');
    }
  });
});

import { inspect } from 'node:util';
import { Temporal } from '@js-temporal/polyfill';
import { expect } from 'chai';
import fc from 'fast-check';
import { addDays, addMonths, fromEpochDay, toEpochDay } from '../../../dsl/values/calendar.js';
import { Instant, PlainDate, PlainDateTime } from '../../../dsl/values/index.js';
import { check, dates, dateTimes } from './arbitraries.js';

const DATE_UNITS = ['years', 'months', 'weeks', 'days'];
const TIME_UNITS = ['hours', 'minutes', 'seconds', 'milliseconds', 'microseconds'];
const DAY_PARTS = 'year month day dayOfWeek dayOfYear weekOfYear yearOfWeek daysInMonth daysInYear inLeapYear'.split(
  ' ',
);
const TIME_PARTS = ['hour', 'minute', 'second', 'millisecond', 'microsecond'];

const LARGEST = {
  years: 3000,
  months: 40_000,
  weeks: 1e5,
  days: 1e6,
  hours: 1e7,
  minutes: 1e9,
  seconds: 1e11,
  milliseconds: 1e14,
};
const durations = (units) => {
  const amount = (unit) =>
    fc.oneof(
      fc.nat(70),
      fc.maxSafeNat().map((n) => n % (LARGEST[unit] ?? 2 ** 53)),
    );
  const amounts = Object.fromEntries(units.map((unit) => [unit, amount(unit)]));
  return fc.record(amounts, { requiredKeys: [] }).filter((duration) => Object.keys(duration).length > 0);
};

const pick = (source, names) => Object.fromEntries(names.map((name) => [name, source[name] ?? 0]));
const instants = dateTimes.map((time) => Temporal.Instant.from(`${time}Z`));

const kinds = [
  { Type: PlainDate, Oracle: Temporal.PlainDate, values: dates, units: DATE_UNITS, parts: DAY_PARTS },
  {
    Type: PlainDateTime,
    Oracle: Temporal.PlainDateTime,
    values: dateTimes,
    units: [...DATE_UNITS, ...TIME_UNITS],
    parts: [...DAY_PARTS, ...TIME_PARTS],
  },
  { Type: Instant, Oracle: Temporal.Instant, values: instants, units: TIME_UNITS, parts: ['epochMilliseconds'] },
];

const inRange = (oracle) => /^(?!0000)\d{4}-/.test(`${oracle}`);

for (const { Type, Oracle, values, units, parts } of kinds) {
  const ours = (oracle) => Type.from(`${oracle}`);
  const nearby = fc
    .tuple(values, fc.integer({ min: -2000, max: 2000 }))
    .map(([value, hours]) => [value, value.add({ hours })])
    .filter(([, other]) => inRange(other));
  const pairs = fc.oneof(fc.tuple(values, values), nearby);

  describe(`${Type.name} agrees with Temporal`, () => {
    it('in its parts and its text', () => {
      check(
        fc.property(values, (value) => {
          expect(pick(ours(value), parts)).to.deep.equal(pick(value, parts));
          expect(JSON.stringify(ours(value))).to.equal(JSON.stringify(value));
          expect(inspect(ours(value))).to.equal(`${Type.name}(${value})`);
          expect(Type.from(ours(value))).to.deep.equal(ours(value));
        }),
      );
    });

    it('in order', () => {
      const property = fc.property(
        fc.oneof(
          pairs,
          values.map((value) => [value, value]),
        ),
        ([x, y]) => {
          const [a, b, order] = [ours(x), ours(y), Oracle.compare(x, y)];
          expect([Type.compare(a, b), a.compare(b)]).to.deep.equal([order, order]);
          expect([a.isBefore(b), a.equals(b), a.isAfter(b)]).to.deep.equal([order < 0, order === 0, order > 0]);
          expect([a.isBetween(null, b), a.isBetween(b, b), a.isBetween(b, null)]).to.deep.equal([
            order <= 0,
            order === 0,
            order >= 0,
          ]);
          expect(() => a < b).to.throw(TypeError, 'isBefore()');
        },
      );
      check(property, 300);
    });

    it('in add and subtract, and throws outside the years 1 to 9999', () => {
      check(
        fc.property(values, durations(units), fc.constantFrom('add', 'subtract'), (value, duration, method) => {
          const expected = value[method](duration);
          if (inRange(expected)) expect(ours(value)[method](duration)).to.deep.equal(ours(expected));
          else expect(() => ours(value)[method](duration)).to.throw(RangeError, 'years 1 to 9999');
        }),
      );
    });

    it('in until and since', () => {
      const largestUnits = fc.constantFrom(undefined, ...units, units[0].slice(0, -1));
      check(
        fc.property(pairs, largestUnits, fc.constantFrom('until', 'since'), ([x, y], largestUnit, method) => {
          const expected = pick(x[method](y, { largestUnit }), units);
          const measure = () => ours(x)[method](ours(y), { largestUnit });
          if (Object.values(expected).every(Number.isSafeInteger))
            expect(pick(measure(), units)).to.deep.equal(expected);
          else expect(measure).to.throw(RangeError, 'too many microseconds');
        }),
      );
    });
  });
}

describe('dates and times', () => {
  it('counts every day from year 1 to 9999 as Date does', () => {
    const first = Date.parse('0001-01-01') / 86_400_000;
    const last = Date.parse('9999-12-31') / 86_400_000;
    for (let day = first; day <= last; day++) {
      const date = new Date(day * 86_400_000);
      const packed = (date.getUTCFullYear() << 9) | ((date.getUTCMonth() + 1) << 5) | date.getUTCDate();
      if (fromEpochDay(day) !== packed || toEpochDay(packed) !== day) expect.fail(date.toISOString());
    }
    for (const day of [first - 1, last + 1]) expect(() => fromEpochDay(day)).to.throw(RangeError);
  });

  it('replaces parts as Temporal does', () => {
    const changes = fc.tuple(dateTimes, fc.subarray(['year', 'month', 'day', ...TIME_PARTS], { minLength: 1 }));
    check(
      fc.property(dateTimes, changes, (time, [source, names]) => {
        const fields = pick(source, names);
        const ours = PlainDateTime.from(`${time}`);
        expect(`${ours.with(fields)}`).to.equal(`${time.with(fields)}`);
        expect(`${ours.toPlainDate().with(fields)}`).to.equal(`${time.with(fields).toPlainDate()}`);
        expect(ours.toPlainDate().toPlainDateTime(ours)).to.deep.equal(ours);
      }),
      300,
    );
  });

  it('converts to and from counts since 1970', () => {
    check(
      fc.property(instants, (instant) => {
        const [ours, micros] = [Instant.from(`${instant}`), instant.epochNanoseconds / 1000n];
        expect(ours.epochMicroseconds).to.equal(micros);
        expect(Instant.fromEpochMicroseconds(micros)).to.deep.equal(ours);
        expect(Instant.fromEpochMilliseconds(instant.epochMilliseconds)).to.deep.equal(
          ours.subtract({ microseconds: ours.micros % 1000 }),
        );
      }),
      300,
    );
  });

  it('keeps the representation that the engine reads', () => {
    const packed = (2026 << 9) | (4 << 5) | 1;
    const parts = { dateHour: (packed << 5) | 10, micros: 1_800_000_001 };
    expect({ ...PlainDate.from('2026-04-01') }).to.deep.equal({ packed });
    expect({ ...PlainDateTime.from('2026-04-01 10:30:00.000001') }).to.deep.equal(parts);
    expect({ ...Instant.from('2026-04-01T19:30:00.000001+09:00') }).to.deep.equal(parts);
    expect(Instant.fromParts(parts.dateHour, 0)).not.to.deep.equal(PlainDateTime.fromParts(parts.dateHour, 0));
  });

  it('gives only the units that were asked for, and takes amounts of either sign', () => {
    const start = PlainDate.from('2026-01-15');
    expect(start.until(PlainDate.from('2026-03-20'))).to.deep.equal({ days: 64 });
    expect(start.until(PlainDate.from('2026-03-20'), { largestUnit: 'month' })).to.deep.equal({ months: 2, days: 5 });
    expect(`${start.add({ months: 1, days: -1 })}`).to.equal('2026-02-14');
  });

  const day = PlainDate.from('2026-12-31');
  const refusals: [() => unknown, string][] = [
    [() => PlainDate.from('2026-02-30'), 'has 28 days'],
    [() => PlainDate.from({ year: 1900, month: 2, day: 29 }), 'has 28 days'],
    [() => PlainDate.from('0000-01-01'), 'year must be'],
    [() => PlainDate.from('2026/04/01'), 'not in ISO form'],
    [() => PlainDate.from('2026-04-01T10:30'), 'has a time'],
    [() => PlainDateTime.from('2026-04-01T24:00'), 'hour must be'],
    [() => PlainDateTime.from('2026-04-01T10:30Z'), 'has an offset'],
    [() => PlainDateTime.from('2026-04-01T10:30:00.1234567'), 'to the microsecond'],
    [() => Instant.from('2026-04-01T10:30'), 'has no offset'],
    [() => Instant.from('2026-04-01T10:30+25:00'), 'not an offset'],
    [() => Instant.from('9999-12-31T23:00-02:00'), 'years 1 to 9999'],
    [() => Instant.fromEpochMilliseconds(0.5), 'safe integer'],
    [() => Instant.fromEpochMilliseconds(0).add({ days: 1 } as never), "'days' is not a unit"],
    [() => day.with({ month: 13 }), 'month must be'],
    [() => day.with({ day: 32 }), 'day must be'],
    [() => day.add({ day: 1 } as never), "'day' is not a unit"],
    [() => day.add(1 as never), "'1' is not a unit"],
    [() => day.add({ years: 0.5 }), 'safe integer'],
    [() => day.until(day, { largestUnit: 'hour' as never }), "'hour' is not a unit"],
    [() => addDays(day.packed, -10.5), 'safe integer'],
    [() => addMonths(day.packed, NaN), 'safe integer'],
  ];
  it('refuses what is not a date, a time or an amount of time', () => {
    for (const [action, message] of refusals) expect(action, `${action}`).to.throw(RangeError, message);
  });
});

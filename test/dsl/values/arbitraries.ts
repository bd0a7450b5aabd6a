import { Temporal } from '@js-temporal/polyfill';
import fc from 'fast-check';

/** Checks a property on the same inputs every time. */
export const check = (property, numRuns = 1000) => fc.assert(property, { seed: 20260401, numRuns });

export const MODES = [
  'ceil',
  'floor',
  'expand',
  'trunc',
  'halfCeil',
  'halfFloor',
  'halfExpand',
  'halfTrunc',
  'halfEven',
] as const;

const near = (centre: bigint) => fc.bigInt(centre - 3n, centre + 3n);

/** Crowded where a value, a sum, a product or a change of scale crosses 2^53, and where rounding meets a tie. */
export const coefficients = fc
  .tuple(
    fc.oneof(
      fc.bigInt(0n, 200n),
      fc.bigInt(0n, 10n ** 6n).map((n) => n * 5n),
      near(2n ** 53n),
      near(2n ** 52n),
      near(94_906_266n),
      fc.integer({ min: 1, max: 15 }).chain((digits) => near(2n ** 53n / 10n ** BigInt(digits))),
      fc.bigInt(0n, 2n ** 54n),
      fc.bigInt(0n, 10n ** 40n),
    ),
    fc.boolean(),
  )
  .map(([size, negative]) => (negative ? -size : size));

export const scales = fc.oneof(fc.nat(3), fc.nat(3), fc.nat(25));

export const decimalTexts = fc.tuple(coefficients, scales).map(([coefficient, scale]) => `${coefficient}e-${scale}`);

/** Dates of the oracle, crowded at the ends of months, of centuries and of the range. */
export const dates = fc
  .record({
    year: fc.oneof(fc.integer({ min: 1, max: 9999 }), fc.constantFrom(1, 4, 100, 1582, 1900, 1969, 2000, 2024, 9999)),
    month: fc.oneof(fc.integer({ min: 1, max: 12 }), fc.constantFrom(1, 2, 3, 12)),
    day: fc.oneof(fc.integer({ min: 1, max: 31 }), fc.constantFrom(1, 28, 29, 30, 31)),
  })
  .map((fields) => Temporal.PlainDate.from(fields));

export const dateTimes = fc
  .tuple(dates, fc.oneof(fc.nat(86_399), fc.constantFrom(0, 86_399)), fc.oneof(fc.nat(999_999), fc.constant(0)))
  .map(([date, seconds, microseconds]) => date.toPlainDateTime().add({ seconds, microseconds }));

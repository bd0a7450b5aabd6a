import { inspect } from 'node:util';
import { expect } from 'chai';
import { Decimal as DecimalJs } from 'decimal.js';
import fc from 'fast-check';
import { Decimal } from '../../../dsl/values/index.js';
import { divideRounded } from '../../../dsl/values/rounding.js';
import { check, coefficients, decimalTexts, MODES, scales } from './arbitraries.js';

// Far more digits than any operand has, so that rounding the oracle's quotient again cannot cross a tie.
const Oracle = DecimalJs.clone({ precision: 300 });
const ORACLE_MODES = {
  ceil: Oracle.ROUND_CEIL,
  floor: Oracle.ROUND_FLOOR,
  expand: Oracle.ROUND_UP,
  trunc: Oracle.ROUND_DOWN,
  halfCeil: Oracle.ROUND_HALF_CEIL,
  halfFloor: Oracle.ROUND_HALF_FLOOR,
  halfExpand: Oracle.ROUND_HALF_UP,
  halfTrunc: Oracle.ROUND_HALF_DOWN,
  halfEven: Oracle.ROUND_HALF_EVEN,
};
const modes = fc.constantFrom(...MODES);

/** The same digits and scale, in the one representation that the engine expects. */
function expectSame(actual, oracle, scale) {
  expect(actual.toString()).to.equal(oracle.toFixed(scale));
  const coefficient = BigInt(oracle.times(`1e${scale}`).toFixed(0));
  const expected = Number.isSafeInteger(Number(coefficient)) ? Number(coefficient) : coefficient;
  expect({ ...actual }).to.deep.equal({ coefficient: expected, scale });
}

describe('Decimal', () => {
  describe('agrees with decimal.js', () => {
    it('in sums, products and comparisons', () => {
      const property = fc.property(decimalTexts, decimalTexts, (left, right) => {
        const [a, b, x] = [Decimal.of(left), Decimal.of(right), new Oracle(left)];
        expectSame(a.plus(b), x.plus(right), Math.max(a.scale, b.scale));
        expectSame(a.minus(b), x.minus(right), Math.max(a.scale, b.scale));
        expectSame(a.times(b), x.times(right), a.scale + b.scale);
        expect([
          a.compare(b),
          a.equals(b),
          a.lessThan(b),
          a.lessThanOrEqual(b),
          a.greaterThan(b),
          a.greaterThanOrEqual(b),
        ]).to.deep.equal([x.cmp(right), x.eq(right), x.lt(right), x.lte(right), x.gt(right), x.gte(right)]);
      });
      check(property, 4000);
    });

    it('in quotients and rounding, in every mode', () => {
      const property = fc.property(decimalTexts, decimalTexts, scales, modes, (left, right, scale, mode) => {
        const [a, x] = [Decimal.of(left), new Oracle(left)];
        expectSame(a.round(scale, mode), x.toDecimalPlaces(scale, ORACLE_MODES[mode]), scale);
        fc.pre(!new Oracle(right).isZero());
        const quotient = x.dividedBy(right).toDecimalPlaces(scale, ORACLE_MODES[mode]);
        expectSame(a.dividedBy(Decimal.of(right), scale, mode), quotient, scale);
      });
      check(property, 4000);
    });

    it('in signs and conversions', () => {
      check(
        fc.property(decimalTexts, (text) => {
          const [a, x] = [Decimal.of(text), new Oracle(text)];
          expectSame(a.negated(), x.negated(), a.scale);
          expectSame(a.abs(), x.abs(), a.scale);
          expectSame(a.withoutTrailingZeros(), x, x.decimalPlaces());
          expect([a.sign, a.isZero(), a.isNegative(), a.isPositive()]).to.deep.equal([
            x.cmp(0),
            x.eq(0),
            x.lt(0),
            x.gt(0),
          ]);
          expect(a.toNumber()).to.equal(x.toNumber());
          expect(Decimal.of(a.toString())).to.deep.equal(a);
          expect(Decimal.fromParts(BigInt(a.coefficient), a.scale)).to.deep.equal(a);
        }),
      );
    });

    it('that a number means its shortest text', () => {
      const numbers = fc.oneof(fc.double({ noNaN: true, noDefaultInfinity: true }), decimalTexts.map(Number));
      check(
        fc.property(numbers, (n) => expectSame(Decimal.of(n), new Oracle(n), new Oracle(n).decimalPlaces())),
        3000,
      );
    });

    it('in divideRounded, up to the largest safe integers', () => {
      const safe = coefficients.map(Number).filter(Number.isSafeInteger);
      const property = fc.property(
        safe,
        safe.filter((n) => n !== 0),
        modes,
        (n, d, mode) => {
          const expected = new Oracle(n).dividedBy(d).toDecimalPlaces(0, ORACLE_MODES[mode]).toNumber() + 0;
          return Object.is(divideRounded(n, d, mode), expected);
        },
      );
      check(property, 5000);
    });
  });

  it('rounds as Intl.NumberFormat does under the same name', () => {
    for (const roundingMode of MODES) {
      const options = { roundingMode, maximumFractionDigits: 0, useGrouping: false, signDisplay: 'negative' } as const;
      const intl = new Intl.NumberFormat('en-US', options);
      for (const whole of ['0', '1', '2', '4503599627370', '90071992547409931']) {
        for (const text of ['.0', '.4', '.5', '.6'].flatMap((part) => [whole + part, `-${whole}${part}`])) {
          expect(`${Decimal.of(text).round(0, roundingMode)}`, `${text} ${roundingMode}`).to.equal(
            intl.format(text as never),
          );
        }
      }
    }
  });

  it('takes numbers and bigints as operands', () => {
    expect(`${Decimal.of(0.1).plus(0.2).times(10n)}`).to.equal('3.0');
    expect(Decimal.of(-0)).to.deep.equal(Decimal.ZERO);
    expect(Decimal.fromParts(-0, 0)).to.deep.equal(Decimal.ZERO);
    expect(['+.5', '5.', '1.50e3', '-0.00'].map((text) => `${Decimal.of(text)}`)).to.deep.equal([
      '0.5',
      '5',
      '1500',
      '0.00',
    ]);
  });

  it('finds the least, the greatest and the total', () => {
    const [short, long] = [Decimal.of('1.0'), Decimal.of('1.00')];
    expect(Decimal.min(2, short, long)).to.equal(short);
    expect(Decimal.max(0, long, short)).to.equal(long);
    expect(`${Decimal.sum([short, long, 3n])} ${Decimal.sum(short, 2)} ${Decimal.sum([])}`).to.equal('5.00 3.0 0');
    expect([long, Decimal.of(-3), Decimal.ZERO].sort(Decimal.compare).join()).to.equal('-3,0,1.00');
  });

  it('becomes an integer only when nothing is lost', () => {
    expect(Decimal.of('-12.00').toInt()).to.equal(-12);
    expect(Decimal.of('9007199254740993.0').toBigInt()).to.equal(9007199254740993n);
    expect(() => Decimal.of('12.01').toInt()).to.throw('round(0, rounding)');
    expect(() => Decimal.of('9007199254740992').toInt()).to.throw('too large for an Int');
  });

  it('shows as text, and refuses operators', () => {
    const price = Decimal.of('120.50');
    expect([`${price}`, JSON.stringify(price), inspect(price)]).to.deep.equal([
      '120.50',
      '"120.50"',
      'Decimal(120.50)',
    ]);
    expect(() => price < Decimal.ONE).to.throw(TypeError, 'compare()');
  });

  const refusals: [string, () => unknown, string][] = [
    ['NaN', () => Decimal.ONE.plus(NaN), 'but got NaN'],
    ['Infinity', () => Decimal.of(Infinity), 'but got Infinity'],
    ['null', () => Decimal.ONE.times(null as never), 'but got null'],
    ...['', '.', '1,000', ' 1', '0x10', '1e'].map(
      (text) => [`'${text}'`, () => Decimal.of(text), 'not a decimal number'] as never,
    ),
    ['a huge exponent', () => Decimal.of('1e999999999'), 'within ±10000'],
    ['a tiny exponent', () => Decimal.of('1e-999999999'), 'at most 10000 decimals'],
    ['a huge scale', () => Decimal.ONE.round(1e9, 'trunc'), 'from 0 to 10000'],
    ['a negative scale', () => Decimal.ONE.round(-2, 'trunc'), 'round to hundreds'],
    ['a fractional scale', () => Decimal.ONE.dividedBy(3, 1.5, 'trunc'), 'whole number'],
    ['a scale that grows without end', () => Decimal.of('1e-6000').times(Decimal.of('1e-6000')), 'Round between'],
    ['an inexact coefficient', () => Decimal.fromParts(2 ** 53, 0), 'safe integer'],
    ['division by zero', () => Decimal.ONE.dividedBy(Decimal.of('0.00'), 2, 'trunc'), 'Division by zero'],
    ['division of a long value by zero', () => Decimal.of('1e30').dividedBy(0, 2, 'trunc'), 'Division by zero'],
    [
      'an unknown mode, even with nothing to round',
      () => Decimal.ONE.round(0, 'halfUp' as never),
      'not a rounding mode',
    ],
  ];
  for (const [name, action, message] of refusals)
    it(`refuses ${name}`, () => expect(action).to.throw(RangeError, message));
});

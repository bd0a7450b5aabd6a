/**
 * Which way to round, by the names of `Intl.NumberFormat`. `ceil` goes up, `floor` down, `expand` away from zero and
 * `trunc` towards it. The `half` modes go to the nearest value and say where a tie goes: `halfExpand` is the rounding
 * taught at school, and `halfEven` is the banker's.
 */
export type Rounding =
  'ceil' | 'floor' | 'expand' | 'trunc' | 'halfCeil' | 'halfFloor' | 'halfExpand' | 'halfTrunc' | 'halfEven';

/**
 * The rounded quotient of two safe integers, exactly, and never -0.
 *
 * Truncating the double quotient is enough. A true quotient that is not whole lies at least 1/|d| from every integer,
 * and division errs by at most |n/d|·2⁻⁵³, which is less because |n| < 2⁵³. Then |q·d| ≤ |n|, so the remainder is exact.
 */
export function divideRounded(numerator: number, denominator: number, mode: Rounding): number {
  if (denominator === 0) throw divisionByZero();
  const ratio = numerator / denominator;
  const quotient = Math.trunc(ratio);
  const remainder = Math.abs(numerator - quotient * denominator);
  // Which way a value rounds is as good as random, so it is computed rather than branched on.
  const away = +roundsAway(mode, ratio < 0, 2 * remainder - Math.abs(denominator), quotient) & +(remainder !== 0);
  return quotient + (ratio < 0 ? 0 - away : away);
}

/** `divideRounded` for integers of any size. */
export function divideRoundedBig(numerator: bigint, denominator: bigint, mode: Rounding): bigint {
  if (denominator === 0n) throw divisionByZero();
  const negative = numerator < 0n !== denominator < 0n;
  const quotient = numerator / denominator;
  const remainder = abs(numerator % denominator);
  const away = roundsAway(mode, negative, Number(2n * remainder - abs(denominator)), Number(quotient & 1n));
  return away && remainder !== 0n ? quotient + (negative ? -1n : 1n) : quotient;
}

/** Whether an inexact quotient moves away from zero. `pastHalf` is 0 at a tie, and only the parity of `quotient` counts. */
function roundsAway(mode: Rounding, negative: boolean, pastHalf: number, quotient: number): boolean {
  switch (mode) {
    case 'halfExpand':
      return pastHalf >= 0;
    case 'trunc':
      return false;
    case 'halfEven':
      return pastHalf + (quotient & 1) > 0;
    case 'floor':
      return negative;
    case 'ceil':
      return !negative;
    case 'expand':
      return true;
    case 'halfTrunc':
      return pastHalf > 0;
    case 'halfCeil':
      return negative ? pastHalf > 0 : pastHalf >= 0;
    case 'halfFloor':
      return negative ? pastHalf >= 0 : pastHalf > 0;
    default:
      throw unknownMode(mode);
  }
}

const abs = (value: bigint): bigint => (value < 0n ? -value : value);

const divisionByZero = (): RangeError => new RangeError('Division by zero. Check the divisor first, with isZero().');

const unknownMode = (mode: string): RangeError =>
  new RangeError(
    `'${mode}' is not a rounding mode. Use ceil, floor, expand, trunc, halfCeil, halfFloor, halfExpand, halfTrunc or halfEven.`,
  );

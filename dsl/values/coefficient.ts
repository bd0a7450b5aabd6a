// Arithmetic on a Decimal's coefficient, and the limit on its scale.

/** The most digits that a Decimal has after its point, and the largest exponent in its text. */
export const MAX_SCALE = 10_000;

/** Every power of ten that is a safe integer. */
export const POWERS_OF_TEN: readonly number[] = Array.from({ length: 16 }, (_, digits) => Number(`1e${digits}`));

/** For a whole number or NaN: whether a double holds it exactly. A result that overflowed never rounds back in. */
export function isSafe(value: number): boolean {
  return Math.abs(value) <= Number.MAX_SAFE_INTEGER;
}

/** `coefficient` × 10^`digits`, or NaN if that is not a safe integer, so that one check of the result covers each step. */
export function shift(coefficient: number | bigint, digits: number): number {
  if (typeof coefficient !== 'number' || digits > 15) return NaN;
  const shifted = coefficient * POWERS_OF_TEN[digits];
  return isSafe(shifted) ? shifted : NaN;
}

/** `coefficient` × 10^`digits`, of any size. */
export function shiftBig(coefficient: number | bigint, digits: number): bigint {
  return digits === 0 ? BigInt(coefficient) : BigInt(coefficient) * 10n ** BigInt(digits);
}

/** Returns the scale, if a Decimal can have it. */
export function checkScale(scale: number): number {
  if (Number.isInteger(scale) && scale >= 0 && scale <= MAX_SCALE) return scale + 0;
  throw scaleError(scale);
}

function scaleError(scale: number): RangeError {
  const rule = `A Decimal's scale must be a whole number from 0 to ${MAX_SCALE}, not ${scale}.`;
  if (scale < 0) return new RangeError(`${rule} To round to hundreds, use dividedBy(100, 0, rounding).times(100).`);
  return new RangeError(scale > MAX_SCALE ? `${rule} Round between multiplications.` : rule);
}

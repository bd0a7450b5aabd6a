import { DIGIT_MASKS, FOUR_DIGITS, MAX_SCALE, POWERS_OF_TEN } from '../abi';
import { item, setItem } from './cells';

/** Fills the constant tables at the start of memory, unless that has been done. */
export function fillTables(): void {
  if (item(FOUR_DIGITS, 1)) return;
  for (let exponent = 0, power = 1.0; exponent <= MAX_SCALE; exponent++, power *= 10)
    store<f64>(usize(exponent) << 3, power, POWERS_OF_TEN);
  memory.fill(DIGIT_MASKS + 16, 0xff, 16);
  for (let n = 1; n < 10000; n++) setItem(FOUR_DIGITS, n, (item(FOUR_DIGITS, n / 10) >> 8) | (usize(n % 10) << 24));
}

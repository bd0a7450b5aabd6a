import { Decimal } from 'sumida';

/** Nothing, written with its cents. */
export const NO_MONEY = Decimal.of('0.00');

import { Decimal, Update } from 'sumida';
import type { Currency, Quote } from '../models.js';

const YEARLY_INTEREST = Decimal.of('0.079');
const INSTALMENTS = 3;
const SMALLEST_COIN: Record<Currency, Decimal> = {
  EUR: Decimal.of('0.01'),
  USD: Decimal.of('0.01'),
  CHF: Decimal.of('0.05'),
  JPY: Decimal.of('1.00'),
};

/** From the total to what the customer pays, in their own currency. */
export class Payment {
  /** Instalments cost ninety days of interest. */
  @Update
  interest(quote: Quote): void {
    if (quote.terms !== 'INSTALMENTS') return;
    quote.total = quote.total.plus(quote.total.times(YEARLY_INTEREST).times(90).dividedBy(365, 2, 'halfExpand'));
  }

  @Update
  convert(quote: Quote): void {
    quote.billed = quote.total.times(quote.exchangeRate).round(2, 'halfEven');
  }

  @Update
  exchangeFee(quote: Quote): void {
    if (quote.currency !== 'EUR') quote.billed = quote.billed.plus(quote.billed.times(0.0125).round(2, 'ceil'));
  }

  @Update
  roundToCoin(quote: Quote): void {
    const coin = SMALLEST_COIN[quote.currency];
    quote.billed = quote.billed.dividedBy(coin, 0, 'halfExpand').times(coin);
  }

  /** The first instalment takes what does not divide evenly. */
  @Update
  firstPayment(quote: Quote): void {
    const count = quote.terms === 'INSTALMENTS' ? INSTALMENTS : 1;
    quote.firstPayment = quote.billed.minus(quote.billed.dividedBy(count, 2, 'floor').times(count - 1));
  }

  @Update
  cashDiscount(quote: Quote): void {
    if (quote.terms === 'NET30') quote.cashDiscount = quote.billed.times(0.02).round(2, 'floor');
  }
}

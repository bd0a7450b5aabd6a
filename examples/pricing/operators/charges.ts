import { Decimal, Update } from 'sumida';
import type { Category, Quote, Region } from '../models.js';
import { NO_MONEY } from '../money.js';

const TARIFF: Record<Region, { base: Decimal; perKilogram: Decimal }> = {
  HOME: { base: Decimal.of('4.90'), perKilogram: Decimal.of('0.35') },
  EU: { base: Decimal.of('9.50'), perKilogram: Decimal.of('0.80') },
  OVERSEAS: { base: Decimal.of('24.00'), perKilogram: Decimal.of('3.15') },
};
const DUTY: Record<Category, Decimal> = {
  FOOD: Decimal.of('0.064'),
  BOOKS: Decimal.ZERO,
  TOOLS: Decimal.of('0.027'),
  ELECTRONICS: Decimal.of('0.039'),
};
const STANDARD_VAT = Decimal.of('0.19');
const REDUCED_VAT = Decimal.of('0.07');
const LEAST_EXPRESS_SURCHARGE = Decimal.of('9.90');
const SMALL_ORDER_FEE = Decimal.of('4.50');
const RECYCLING_FEE = Decimal.of('0.35');
const HIGHEST_RECYCLING_FEE = Decimal.of('20.00');

/** From the net price to the total: freight, fees, duty and tax. */
export class Charges {
  /** Packaging adds 8%, and carriers charge for every kilogram begun. */
  @Update
  weigh(quote: Quote): void {
    quote.weight = quote.unitWeight.times(quote.quantity).times(1.08).round(0, 'ceil');
  }

  @Update
  freight(quote: Quote): void {
    const { base, perKilogram } = TARIFF[quote.region];
    quote.freight = base.plus(perKilogram.times(quote.weight));
  }

  @Update
  fuelSurcharge(quote: Quote): void {
    quote.freight = quote.freight.plus(quote.freight.times(0.0725).round(2, 'halfExpand'));
  }

  @Update
  expressSurcharge(quote: Quote): void {
    if (!quote.express) return;
    quote.freight = quote.freight.plus(Decimal.max(LEAST_EXPRESS_SURCHARGE, quote.freight.dividedBy(2, 2, 'ceil')));
  }

  @Update
  freeFreight(quote: Quote): void {
    if (quote.region === 'HOME' && !quote.express && quote.net.greaterThanOrEqual(500)) quote.freight = NO_MONEY;
  }

  @Update
  insurance(quote: Quote): void {
    if (quote.net.greaterThan(1000)) quote.fees = quote.fees.plus(quote.net.times(0.0035).round(2, 'ceil'));
  }

  @Update
  smallOrderFee(quote: Quote): void {
    if (quote.net.lessThan(25)) quote.fees = quote.fees.plus(SMALL_ORDER_FEE);
  }

  @Update
  recyclingFee(quote: Quote): void {
    if (quote.category !== 'ELECTRONICS') return;
    quote.fees = quote.fees.plus(Decimal.min(RECYCLING_FEE.times(quote.quantity), HIGHEST_RECYCLING_FEE));
  }

  @Update
  customsDuty(quote: Quote): void {
    if (quote.region !== 'OVERSEAS') return;
    quote.duty = quote.net.plus(quote.freight).times(DUTY[quote.category]).round(2, 'trunc');
  }

  @Update
  taxGoods(quote: Quote): void {
    if (quote.region === 'OVERSEAS') return;
    const rate = quote.category === 'FOOD' || quote.category === 'BOOKS' ? REDUCED_VAT : STANDARD_VAT;
    quote.tax = quote.net.times(rate).round(2, 'halfExpand');
  }

  @Update
  taxServices(quote: Quote): void {
    if (quote.region === 'OVERSEAS') return;
    quote.tax = quote.tax.plus(quote.freight.plus(quote.fees).times(STANDARD_VAT).round(2, 'halfEven'));
  }

  @Update
  total(quote: Quote): void {
    quote.total = quote.net.plus(quote.freight).plus(quote.fees).plus(quote.duty).plus(quote.tax);
  }
}

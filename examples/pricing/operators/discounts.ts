import { Convert, Decimal, PlainDate, Update } from 'sumida';
import type { OrderLine, Quote, Tier } from '../models.js';
import { NO_MONEY } from '../money.js';

const TIER_DISCOUNT: Record<Tier, Decimal> = {
  BASIC: Decimal.ZERO,
  SILVER: Decimal.of('0.02'),
  GOLD: Decimal.of('0.045'),
  PLATINUM: Decimal.of('0.075'),
};
const DISCOUNT_PER_YEAR = Decimal.of('0.005');
const SALE_BEGINS = PlainDate.from('2026-11-20');
const SALE_ENDS = PlainDate.from('2026-11-30');

/** From the list price to the net price. Each discount applies to what the ones before it left. */
export class Discounts {
  @Convert
  open(line: OrderLine): Quote {
    const list = line.unitPrice.times(line.quantity).round(2, 'halfExpand');
    return {
      ...line,
      list,
      cost: line.unitCost.times(line.quantity).round(2, 'halfExpand'),
      net: list,
      discount: NO_MONEY,
      netUnitPrice: line.unitPrice,
      weight: Decimal.ZERO,
      freight: NO_MONEY,
      fees: NO_MONEY,
      duty: NO_MONEY,
      tax: NO_MONEY,
      total: NO_MONEY,
      billed: NO_MONEY,
      firstPayment: NO_MONEY,
      cashDiscount: NO_MONEY,
      shipDate: line.orderDate,
      deliveryDate: line.orderDate,
      dueDate: line.orderDate,
      warrantyEnd: null,
      margin: NO_MONEY,
      marginPercent: Decimal.ZERO,
      commission: NO_MONEY,
      points: 0,
    };
  }

  @Update
  volumeDiscount(quote: Quote): void {
    if (quote.quantity < 10) return;
    const rate = quote.quantity >= 100 ? 0.12 : quote.quantity >= 50 ? 0.08 : 0.03;
    quote.net = quote.net.minus(quote.net.times(rate).round(2, 'halfExpand'));
  }

  @Update
  tierDiscount(quote: Quote): void {
    quote.net = quote.net.minus(quote.net.times(TIER_DISCOUNT[quote.tier]).round(2, 'halfEven'));
  }

  /** Half a percent for each full year as a customer, up to ten. */
  @Update
  loyaltyDiscount(quote: Quote): void {
    const { years } = quote.customerSince.until(quote.orderDate, { largestUnit: 'year' });
    const rate = DISCOUNT_PER_YEAR.times(Math.min(years, 10));
    quote.net = quote.net.minus(quote.net.times(rate).round(2, 'floor'));
  }

  @Update
  novemberSale(quote: Quote): void {
    if (quote.category === 'ELECTRONICS' && quote.orderDate.isBetween(SALE_BEGINS, SALE_ENDS)) {
      quote.net = quote.net.times(0.85).round(2, 'halfExpand');
    }
  }

  @Update
  weekendOffer(quote: Quote): void {
    if (quote.category === 'FOOD' && quote.orderDate.dayOfWeek >= 6)
      quote.net = quote.net.times(0.98).round(2, 'trunc');
  }

  @Update
  redeemCoupon(quote: Quote): void {
    if (quote.coupon !== null) quote.net = Decimal.max(NO_MONEY, quote.net.minus(quote.coupon));
  }

  /** All discounts together take off at most 35%. */
  @Update
  capDiscount(quote: Quote): void {
    quote.net = Decimal.max(quote.net, quote.list.times(0.65).round(2, 'ceil'));
  }

  /** Discounts stop at 5% over cost, but nobody pays more than the list price. */
  @Update
  protectMargin(quote: Quote): void {
    const lowest = Decimal.min(quote.list, quote.cost.times(1.05).round(2, 'ceil'));
    if (quote.net.lessThan(lowest)) quote.net = lowest;
  }

  @Update
  totalDiscount(quote: Quote): void {
    quote.discount = quote.list.minus(quote.net);
  }

  @Update
  netUnitPrice(quote: Quote): void {
    quote.netUnitPrice = quote.net.dividedBy(quote.quantity, 4, 'halfEven');
  }
}

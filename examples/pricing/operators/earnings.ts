import { Update } from 'sumida';
import type { Quote, Tier } from '../models.js';

const POINTS_PER_TEN_EUROS: Record<Tier, number> = { BASIC: 1, SILVER: 2, GOLD: 3, PLATINUM: 5 };

/** What the company, the seller and the customer earn from a line. */
export class Earnings {
  @Update
  margin(quote: Quote): void {
    quote.margin = quote.net.minus(quote.cost);
  }

  @Update
  marginPercent(quote: Quote): void {
    if (!quote.net.isZero()) quote.marginPercent = quote.margin.times(100).dividedBy(quote.net, 1, 'halfExpand');
  }

  @Update
  commission(quote: Quote): void {
    if (!quote.margin.isPositive()) return;
    const rate = quote.marginPercent.greaterThanOrEqual(30) ? 0.06 : 0.04;
    quote.commission = quote.margin.times(rate).round(2, 'halfEven');
  }

  @Update
  points(quote: Quote): void {
    quote.points = quote.net.dividedBy(10, 0, 'floor').toInt() * POINTS_PER_TEN_EUROS[quote.tier];
  }
}

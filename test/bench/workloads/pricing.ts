import { DAYS_OF_2026, daysFrom, fixed, money } from '../harness/synthetic.js';
import { pricingSql } from './pricing-sql.js';
import type { Workload } from './workload.js';

/** Forty operators of decimal and date arithmetic in a row. */
export const pricing: Workload = {
  name: 'pricing',
  sumida: { sources: 'examples/pricing', batch: 'example.pricing' },
  duckdb: pricingSql,
  polars: 'test/bench/workloads/pricing.py',
  outputs: [{ file: 'invoice_lines.csv' }],

  generate(rows, { write, random, below, skewedBelow, pick }) {
    const header =
      'line_id,order_date,customer_since,tier,category,quantity,unit_price,unit_cost,unit_weight,coupon,' +
      'region,express,currency,exchange_rate,terms';
    const earlierDays = daysFrom('2012-01-01', 5114);
    const tiers = ['BASIC', 'BASIC', 'BASIC', 'SILVER', 'SILVER', 'GOLD', 'PLATINUM'];
    const categories = ['FOOD', 'BOOKS', 'TOOLS', 'ELECTRONICS'];
    const coupons = ['5.00', '10.00', '25.00', '50.00'];
    const regions = ['HOME', 'HOME', 'HOME', 'EU', 'OVERSEAS', 'OVERSEAS'];
    const rates = Object.entries({ USD: 10800, CHF: 9400, JPY: 1630000 });
    const terms = ['NET14', 'NET30', 'NET30', 'EOM', 'INSTALMENTS'];
    write('orders/lines.csv', header, rows, (i) => {
      const price = 50 + skewedBelow(80000);
      // A few lines are sold at a loss.
      const cost = Math.floor(price * (0.35 + 0.7 * random()));
      const region = pick(regions);
      const [currency, rate] = region === 'OVERSEAS' ? pick(rates) : ['EUR', 10000];
      return [
        i + 1,
        pick(DAYS_OF_2026),
        pick(earlierDays),
        pick(tiers),
        pick(categories),
        1 + skewedBelow(150),
        money(price),
        money(cost),
        fixed(20 + skewedBelow(8000), 3),
        random() < 0.15 ? pick(coupons) : '',
        region,
        random() < 0.2,
        currency,
        fixed(currency === 'EUR' ? rate : rate + below(rate / 25), 4),
        pick(terms),
      ].join();
    });
  },
};

// The pricing example in SQL. Amounts are whole cents in 64 bits: DuckDB divides decimals as doubles, which is not
// exact, and widens their sums and products towards 128 bits, which is slow.
import type { Sql } from '../peers/duckdb.js';

const LINES = `line_id: bigint, order_date: date, customer_since: date, tier: text, category: text, quantity: bigint,
  unit_price: 'decimal(9, 2)', unit_cost: 'decimal(9, 2)', unit_weight: 'decimal(9, 3)', coupon: 'decimal(9, 2)',
  region: text, express: boolean, currency: text, exchange_rate: 'decimal(9, 4)', terms: text`;

// Rounded quotients of amounts that are not negative. The divisors of the halves are even.
const ceil = (amount: string, divisor: number): string => `(${amount} + ${divisor - 1}) // ${divisor}`;
const halfUp = (amount: string, divisor: number): string => `(${amount} + ${divisor / 2}) // ${divisor}`;
const halfEven = (amount: string, divisor: number): string =>
  `(${amount} + ${divisor / 2 - 1} + ((${amount} // ${divisor}) & 1)) // ${divisor}`;

const decimal = (units: string, unit = '0.01'): string => `(${units})::decimal(17, 0) * ${unit}`;
const workingDay = (day: string): string => `${day} + case isodow(${day}) when 6 then 2 when 7 then 1 else 0 end`;

/** One projection for each entry, so that nothing is computed twice. Independent rules share one. */
const STEPS = [
  `*, (unit_price * 100)::bigint * quantity as list, (unit_cost * 100)::bigint * quantity as cost,
   ${ceil('(unit_weight * 1000)::bigint * quantity * 108', 100000)} as weight,
   date_part(['year', 'month', 'day'], order_date) as ordered, date_part(['year', 'month', 'day'], customer_since) as since,
   case tier when 'BASIC' then 0 when 'SILVER' then 20 when 'GOLD' then 45 else 75 end as tier_rate,
   region = 'OVERSEAS' as overseas, category = 'ELECTRONICS' as electronics,
   order_date + case when express then 0 when category = 'FOOD' then 1 when category = 'BOOKS' then 2
                     when category = 'TOOLS' then 4 else 3 end as ready`,
  `*, list - ${halfUp('list * case when quantity < 10 then 0 when quantity < 50 then 3 when quantity < 100 then 8 else 12 end', 100)} as net,
   least(10, ((ordered.year - since.year) * 512 + (ordered.month - since.month) * 32 + ordered.day - since.day) >> 9) as years,
   case region when 'HOME' then 490 + 35 * weight when 'EU' then 950 + 80 * weight else 2400 + 315 * weight end as freight,
   ${workingDay('ready')} as ship_date`,
  `* replace (net - ${halfEven('net * tier_rate', 1000)} as net, freight + ${halfUp('freight * 725', 10000)} as freight),
   ship_date + case region when 'HOME' then 2 when 'EU' then 5 else 16 end as delivery_date,
   case terms when 'NET14' then ship_date + 14 when 'NET30' then ship_date + 30
              when 'EOM' then last_day(last_day(ship_date) + 1) else (ship_date + interval 1 month)::date end
     + case when tier = 'PLATINUM' then 15 else 0 end as due_date`,
  `* replace (net - net * years // 200 as net, ${workingDay('due_date')} as due_date,
     case when express then freight + greatest(990, (freight + 1) >> 1) else freight end as freight)`,
  `* replace (greatest(
     case when electronics and order_date between date '2026-11-20' and date '2026-11-30' then ${halfUp('net * 85', 100)}
          when category = 'FOOD' and isodow(order_date) >= 6 then net * 98 // 100 else net end
       - coalesce((coupon * 100)::bigint, 0),
     ${ceil('list * 65', 100)}, least(list, ${ceil('cost * 105', 100)})) as net)`,
  `* replace (case when not express and net >= 50000 and region = 'HOME' then 0 else freight end as freight),
   case when net > 100000 then ${ceil('net * 35', 10000)} when net < 2500 then 450 else 0 end
     + case when electronics then least(35 * quantity, 2000) else 0 end as fees,
   net * 100 // quantity as unit_floor, net - cost as margin`,
  `*, case when overseas then (net + freight) * case category when 'FOOD' then 64 when 'BOOKS' then 0
                                                when 'TOOLS' then 27 else 39 end // 1000 else 0 end as duty,
   case when overseas then 0
        else ${halfUp("net * case when category = 'FOOD' or category = 'BOOKS' then 7 else 19 end", 100)}
           + ${halfEven('(freight + fees) * 19', 100)} end as tax,
   (margin * 2000 + case when margin < 0 then -net else net end) // (2 * net) as margin_permille`,
  `*, net + freight + fees + duty + tax as total, (exchange_rate * 10000)::bigint as rate,
   greatest(margin, 0) * case when margin_permille >= 300 then 6 else 4 end as commission`,
  `* replace (case when terms = 'INSTALMENTS' then total + ${halfUp('total * 7110', 365000)} else total end as total)`,
  `*, ${halfEven('total * rate', 10000)} as billed`,
  `* replace (case when currency = 'EUR' then billed else billed + ${ceil('billed * 125', 10000)} end as billed)`,
  `* replace (case currency when 'CHF' then (billed + 2) // 5 * 5 when 'JPY' then (billed + 50) // 100 * 100 else billed end as billed)`,
  `line_id, ${decimal('list - net')} as discount,
   ${decimal('unit_floor + (2 * (net * 100 - unit_floor * quantity) + (unit_floor & 1) > quantity)::bigint', '0.0001')} as net_unit_price,
   ${decimal('tax')} as tax, ${decimal('total')} as total, currency, ${decimal('billed')} as billed,
   ${decimal("case when terms = 'INSTALMENTS' then billed - billed // 3 * 2 else billed end")} as first_payment,
   ${decimal("case when terms = 'NET30' then billed // 50 else 0 end")} as cash_discount,
   delivery_date, due_date,
   case when electronics then (delivery_date + interval 2 year)::date
        when category = 'TOOLS' then (delivery_date + interval 18 month)::date end as warranty_end,
   ${decimal('margin_permille', '0.1')} as margin_percent, ${decimal(halfEven('commission', 100))} as commission,
   net // 1000 * case tier when 'BASIC' then 1 when 'SILVER' then 2 when 'GOLD' then 3 else 5 end as points`,
];

export const pricingSql: Sql = ({ csv, copy }) => {
  const query = STEPS.reduce((from, step) => `select ${step} from (${from})`, `from ${csv('orders/lines.csv', LINES)}`);
  return [copy(query, 'invoice_lines.csv')];
};

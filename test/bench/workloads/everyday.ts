import { DAYS_OF_2026, money, pad, share } from '../harness/synthetic.js';
import type { Workload } from './workload.js';

const COLUMNS = "id: bigint, customer: text, phone: text, invoiced: text, paid_at: timestamp, amount: 'decimal(9, 2)'";

const QUERIES = {
  references: `select 'INV-' || lpad(id::text, 10, '0') as key, replace(phone, '-', '') as value`,
  dates: `select customer as key, 'due ' || (strptime(invoiced, '%Y/%m/%d')::date + 30) as value`,
  // DuckDB ends a whole double in ".0", so the amounts are chosen to give none.
  doubles: 'select customer as key, amount::double / 1.08::double as value',
  months: `select strftime(paid_at, '%Y-%m') as key, sum(amount) as value group by key`,
  distinct: 'select invoiced as key, count(distinct customer) as value group by key',
  gaps: `select customer as key, date_diff('second', lag(paid_at) over (partition by customer order by paid_at), paid_at) as value
         qualify value is not null`,
  median: 'select customer as key, quantile_disc(amount, 0.5) as value group by key',
  largest: 'select * order by amount desc, id limit 10',
};

/** Short jobs on one file, whose methods use JavaScript's own strings, numbers and arrays. */
export const EVERYDAY = Object.entries(QUERIES).map(([name, query]): Workload => ({
  name,
  inputs: 'everyday',
  sumida: { sources: 'test/bench/batches/everyday', batch: `bench.${name}` },
  outputs: [{ file: 'result.csv' }],
  duckdb: ({ csv, copy }) => [copy(`from ${csv('invoices/lines.csv', COLUMNS)} ${query}`, 'result.csv')],

  generate(rows, { write, below, pick, timestamp }) {
    const customers = share(rows, 20);
    const days = DAYS_OF_2026.map((day) => day.replaceAll('-', '/'));
    const phone = (): string => `0${10 + below(90)}-${pad(below(10000), 4)}-${pad(below(10000), 4)}`;
    write(
      'invoices/lines.csv',
      'id,customer,phone,invoiced,paid_at,amount',
      rows,
      (i) =>
        `${i + 1},CU${pad(below(customers), 8)},${phone()},${pick(days)},${timestamp()},${money(1 + 2 * below(500000))}`,
    );
  },
}));

import { DAYS_OF_2026, money, word } from '../harness/synthetic.js';
import type { Workload } from './workload.js';

const ORDERS =
  "order_id: bigint, customer: text, order_date: date, quantity: int, unit_price: 'decimal(9, 2)', note: text";

/** Trims and upper-cases text, converts dates, multiplies decimals, and sets bad rows aside. */
export const cleanse: Workload = {
  name: 'cleanse',
  sumida: { sources: 'examples/cleanse-orders', batch: 'example.cleanseOrders' },
  polars: 'test/bench/workloads/cleanse.py',
  outputs: [{ file: 'clean.csv' }, { file: 'rejected.csv' }],

  generate(rows, { write, random, below, pick }) {
    const days = DAYS_OF_2026.map((day) => day.replaceAll('-', '/'));
    const notes = [
      '',
      '',
      '',
      'gift wrap',
      '至急',
      '"call first, then deliver"',
      '"says ""fragile"""',
      '"line one\nline two"',
    ];
    write('orders/orders.csv', 'order_id,customer,order_date,quantity,unit_price,note', rows, (i) => {
      const customer = `${random() < 0.1 ? ' ' : ''}${word(below(5000))} ${word(below(50000))}`;
      return `${i + 1},${customer},${pick(days)},${random() < 0.01 ? '' : below(50)},${money(1 + below(99999))},${pick(notes)}`;
    });
  },

  duckdb: ({ csv, copy }) => [
    `create temp table orders as from ${csv('orders/orders.csv', ORDERS, { dateformat: "'%Y/%m/%d'" })}`,
    copy(
      `select order_id, upper(trim(customer)) as customer, order_date, quantity * unit_price as total, note
       from orders where quantity > 0`,
      'clean.csv',
    ),
    copy(
      `select order_id, case when quantity is null then 'no quantity' else 'zero quantity' end as reason
       from orders where quantity is null or quantity = 0`,
      'rejected.csv',
    ),
  ],
};

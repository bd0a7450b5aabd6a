import { DAYS_OF_2026, money, pad, scrambled, share } from '../harness/synthetic.js';
import type { Workload } from './workload.js';

const LINES =
  "order_id: bigint, line_no: int, quantity: smallint, unit_price: 'decimal(7, 2)', discount: 'decimal(3, 2)'";
const ORDERS = 'order_id: bigint, customer_id: int, order_date: date, status: text';

/** Joins order lines to a quarter as many orders, and totals by customer. */
export const bigjoin: Workload = {
  name: 'bigjoin',
  sumida: { sources: 'examples/customer-revenue', batch: 'example.customerRevenue' },
  polars: 'test/bench/workloads/bigjoin.py',
  outputs: [{ file: 'revenue.csv' }],

  generate(rows, { write, below, pick }) {
    const orders = share(rows, 4);
    const customers = share(rows, 20);
    const statuses = ['OPEN', 'DONE', 'DONE', 'VOID'];
    const id = (order: number): number => 1000000000000 + order * 3;
    write(
      'orders/orders.csv',
      'order_id,customer_id,order_date,status',
      orders,
      (i) => `${id(scrambled(i, orders))},${below(customers)},${pick(DAYS_OF_2026)},${pick(statuses)}`,
    );
    write(
      'orders/lines.csv',
      'order_id,line_no,quantity,unit_price,discount',
      rows,
      (i) => `${id(below(orders))},${i + 1},${1 + below(50)},${money(1 + below(99999))},0.${pad(below(11), 2)}`,
    );
  },

  duckdb: ({ csv, copy }) => [
    copy(
      `select customer_id, count(*) as lines, sum(quantity * unit_price * (1 - discount)) as revenue
       from ${csv('orders/lines.csv', LINES)} join ${csv('orders/orders.csv', ORDERS)} using (order_id)
       where status <> 'VOID' group by customer_id`,
      'revenue.csv',
    ),
  ],
};

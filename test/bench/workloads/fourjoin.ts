import { DAYS_OF_2026, money, pad, scrambled, share, word } from '../harness/synthetic.js';
import { JOIN_AS_WRITTEN, type SqlFiles } from '../peers/duckdb.js';
import type { Workload } from './workload.js';

const LINES = "order_id: int, product_code: text, quantity: smallint, unit_price: 'decimal(7, 2)'";
const ORDERS = 'order_id: int, customer_id: int, order_date: date';
const CUSTOMERS = 'customer_id: int, name: text, country: text';
const PRODUCTS = "product_code: text, name: text, category: text, unit_cost: 'decimal(7, 2)'";

// Orders meet their customers first, since there are fewer orders than lines.
const margins = ({ csv, copy }: SqlFiles): string =>
  copy(
    `select country, category, count(*) as lines, sum(quantity * (unit_price - unit_cost)) as margin, max(order_date) as last_order
     from ${csv('shop/lines.csv', LINES)}
     join (select order_id, order_date, country
           from ${csv('shop/orders.csv', ORDERS)} join ${csv('shop/customers.csv', CUSTOMERS)} using (customer_id)) using (order_id)
     join ${csv('shop/products.csv', PRODUCTS)} using (product_code)
     group by country, category`,
    'margins.csv',
  );

/** Joins lines, orders, customers and products, and totals the margin by country and category. */
export const fourjoin: Workload = {
  name: 'fourjoin',
  sumida: { sources: 'test/bench/batches/fourjoin', batch: 'bench.fourjoin' },
  outputs: [{ file: 'margins.csv' }],

  generate(rows, { write, below, skewedBelow, pick }) {
    const [orders, customers, products] = [share(rows, 4), share(rows, 40), share(rows, 100)];
    const countries = 'AT AU BE BR CA CH DE DK ES FI FR GB IE IN IT JP KR MX NL NO NZ PL PT SE US'.split(' ');
    write(
      'shop/products.csv',
      'product_code,name,category,unit_cost',
      products,
      (i) => `P-${pad(i, 7)},${word(i)} ${word(below(900))},${word(30 + below(60))},${money(1 + below(60000))}`,
    );
    write(
      'shop/customers.csv',
      'customer_id,name,country',
      customers,
      (i) => `${1 + scrambled(i, customers)},${word(below(5000))} ${word(i)},${pick(countries)}`,
    );
    write(
      'shop/orders.csv',
      'order_id,customer_id,order_date',
      orders,
      (i) => `${10000000 + scrambled(i, orders) * 7},${1 + below(customers)},${pick(DAYS_OF_2026)}`,
    );
    write(
      'shop/lines.csv',
      'order_id,product_code,quantity,unit_price',
      rows,
      () =>
        `${10000000 + below(orders) * 7},P-${pad(skewedBelow(products), 7)},${1 + below(20)},${money(1 + below(99999))}`,
    );
  },

  duckdb: {
    planned: (files) => [margins(files)],
    'as written': (files) => [JOIN_AS_WRITTEN, margins(files)],
  },
};

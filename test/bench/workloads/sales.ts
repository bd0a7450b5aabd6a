import { clock, pad, word } from '../harness/synthetic.js';
import { JOIN_AS_WRITTEN } from '../peers/duckdb.js';
import type { Workload } from './workload.js';

const STORES = 'store_code: text, store_name: text';
const ITEMS =
  'item_code: text, item_name: text, category_code: text, unit_price: int, begin_date: date, end_date: date';
const SALES =
  'sales_date_time: timestamp, store_code: text, item_code: text, amount: int, unit_price: int, selling_price: int';

/** Checks the store, joins the item on sale that day, and totals by category. */
export const sales: Workload = {
  name: 'sales',
  sumida: { sources: 'examples/summarize-sales', batch: 'example.summarizeSales', args: ['-A', 'date=2026-04-01'] },
  polars: 'test/bench/workloads/sales.py',
  outputs: [{ file: 'category.csv', ordered: true }, { file: 'error.csv' }],

  generate(rows, { write, random, below, skewedBelow }) {
    const stores = 1000;
    const items = 50000;
    const code = (i: number): string => String(4900000000000 + i * 37);
    const periods = ['2024-01-01,2025-12-31', '2026-01-01,2026-12-31'];
    write('master/store_info.csv', 'store_code,store_name', stores, (i) => `${pad(i, 4)},店舗 ${word(i)}`);
    write(
      'master/item_info.csv',
      'item_code,item_name,category_code,unit_price,begin_date,end_date',
      items * 2,
      (i) => {
        const name = i % 10 === 0 ? `"商品 ${word(i)}, ""特大"""` : `商品 ${word(i)}`;
        return `${code(i >> 1)},${name},${1000 + below(200)},${50 + below(2000)},${periods[i & 1]}`;
      },
    );
    write('sales/2026-04-01.csv', 'sales_date_time,store_code,item_code,amount,unit_price,selling_price', rows, () => {
      const luck = random();
      const day = luck < 0.001 ? '1999-04-01' : luck < 0.05 ? '2025-12-31' : '2026-04-01';
      const amount = 1 + below(9);
      const price = 50 + below(2000);
      const item = random() < 0.002 ? items + below(100) : skewedBelow(items);
      return `${day} ${clock(below(86400))},${pad(below(stores + 2), 4)},${code(item)},${amount},${price},${amount * price}`;
    });
  },

  duckdb: ({ csv, copy }) => [
    JOIN_AS_WRITTEN,
    `create temp table stores as from ${csv('master/store_info.csv', STORES)}`,
    // Each item's two periods are laid side by side: an equality join is several times faster than a left join on a range.
    `create temp table items as
       select item_code,
         arg_min(category_code, begin_date) as category_code0, arg_max(category_code, begin_date) as category_code1,
         min(begin_date) as begin_date0, max(begin_date) as begin_date1,
         arg_min(end_date, begin_date) as end_date0, arg_max(end_date, begin_date) as end_date1
       from ${csv('master/item_info.csv', ITEMS)} group by item_code`,
    // One scan feeds both outputs: good rows collapse into their category, bad rows keep their identity.
    `create temp table grouped as
       with joined as (
         select s.*,
           case when sales_date_time::date between begin_date0 and end_date0 then category_code0
                when sales_date_time::date between begin_date1 and end_date1 then category_code1 end as category_code,
           case when t.store_code is null then 'unknown store' when category_code is null then 'unknown item' end as message
         from ${csv('sales/2026-04-01.csv', SALES)} s
         left join stores t using (store_code)
         left join items i using (item_code))
       select message, category_code,
         case when message is not null then sales_date_time end as sales_date_time,
         case when message is not null then store_code end as store_code,
         case when message is not null then item_code end as item_code,
         count(*) as n, sum(amount) as amount_total, sum(selling_price) as selling_price_total
       from joined group by 1, 2, 3, 4, 5`,
    copy(
      'select category_code, amount_total, selling_price_total from grouped where message is null order by 3 desc, 1',
      'category.csv',
    ),
    copy(
      `select sales_date_time, store_code, item_code, message
       from (select *, unnest(range(n)) from grouped where message is not null)`,
      'error.csv',
    ),
  ],
};

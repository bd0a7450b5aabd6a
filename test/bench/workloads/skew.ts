import { pad, share } from '../harness/synthetic.js';
import type { SqlFiles } from '../peers/duckdb.js';
import type { Workload } from './workload.js';

const movements = ({ csv }: SqlFiles): string =>
  csv('stock/movements.csv', 'movement_id: int, item: text, moved_at: timestamp, quantity: int');

/** Numbers each item's movements in time order and keeps its stock level. One item has half of all the rows. */
export const skew: Workload = {
  name: 'skew',
  sumida: { sources: 'test/bench/batches/skew', batch: 'bench.skew' },
  outputs: [{ file: 'levels.csv' }],

  generate(rows, { write, below, timestamp }) {
    const items = share(rows, 40);
    write(
      'stock/movements.csv',
      'movement_id,item,moved_at,quantity',
      rows,
      (i) => `${i + 1},IT${pad(below(2) === 0 ? 0 : 1 + below(items), 8)},${timestamp()},${below(201) - 98}`,
    );
  },

  duckdb: (files) => [
    files.copy(
      `select *, row_number() over history as position, (sum(quantity) over history)::bigint as level
       from ${movements(files)}
       window history as (partition by item order by moved_at, movement_id rows unbounded preceding)`,
      'levels.csv',
    ),
  ],
};

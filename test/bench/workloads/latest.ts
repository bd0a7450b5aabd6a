import { money, pad, share } from '../harness/synthetic.js';
import type { SqlFiles } from '../peers/duckdb.js';
import type { Workload } from './workload.js';

const changes = ({ csv }: SqlFiles): string =>
  csv(
    'customers/changes.csv',
    "change_id: int, customer: text, changed_at: timestamp, plan: text, credit_limit: 'decimal(9, 2)'",
  );

/** Keeps the latest of about ten changes to each customer. */
export const latest: Workload = {
  name: 'latest',
  sumida: { sources: 'test/bench/batches/latest', batch: 'bench.latest' },
  outputs: [{ file: 'current.csv' }],

  generate(rows, { write, below, pick, timestamp }) {
    const customers = share(rows, 10);
    const plans = ['free', 'starter', 'team', 'business', 'enterprise'];
    write(
      'customers/changes.csv',
      'change_id,customer,changed_at,plan,credit_limit',
      rows,
      (i) => `${i + 1},CU${pad(below(customers), 8)},${timestamp()},${pick(plans)},${money(below(5000000))}`,
    );
  },

  duckdb: {
    qualify: (files) => [
      files.copy(
        `from ${changes(files)} qualify row_number() over (partition by customer order by changed_at desc, change_id desc) = 1`,
        'current.csv',
      ),
    ],
    // Whole seconds and the change's number fit one 64-bit key, so every aggregate has a small state of fixed size.
    arg_max: (files) => [
      files.copy(
        `select (max(recency) & 4294967295) as change_id, customer, make_timestamp((max(recency) >> 32) * 1000000) as changed_at,
           arg_max(plan, recency) as plan, arg_max(credit_limit, recency) as credit_limit
         from (select *, epoch_us(changed_at) // 1000000 * 4294967296 + change_id as recency from ${changes(files)})
         group by customer`,
        'current.csv',
      ),
    ],
  },
};

import { money, pad, share } from '../harness/synthetic.js';
import type { Workload } from './workload.js';

const ENTRIES = "entry_id: bigint, account: text, booked_at: timestamp, amount: 'decimal(12, 2)'";

/** The running balance of each account, by time and then entry. */
export const ledger: Workload = {
  name: 'ledger',
  sumida: { sources: 'examples/ledger', batch: 'example.ledger' },
  polars: 'test/bench/workloads/ledger.py',
  outputs: [{ file: 'balances.csv' }],

  generate(rows, { write, below, timestamp }) {
    const accounts = share(rows, 20);
    write(
      'ledger/entries.csv',
      'entry_id,account,booked_at,amount',
      rows,
      (i) => `${i + 1},AC${pad(below(accounts), 8)},${timestamp()},${money(below(200000) - 90000)}`,
    );
  },

  duckdb: ({ csv, copy }) => [
    copy(
      `select *,
         sum(amount) over (partition by account order by booked_at, entry_id rows unbounded preceding)::decimal(18, 2) as balance
       from ${csv('ledger/entries.csv', ENTRIES)}`,
      'balances.csv',
    ),
  ],
};

import { DAYS_OF_2026, money, pad, share, word } from '../harness/synthetic.js';
import type { Workload } from './workload.js';

const USED: Record<number, string> = {
  7: 'branch: text',
  31: 'status: text',
  58: "premium: 'decimal(9, 2)'",
  96: 'renews_on: date',
};
const POLICIES = Array.from({ length: 100 }, (_, i) => USED[i] ?? `field_${i}: text`).join(', ');

/** Totals from four of a hundred columns. A tenth of the rows make a file of the usual size. */
export const wide: Workload = {
  name: 'wide',
  sumida: { sources: 'test/bench/batches/wide', batch: 'bench.wide' },
  outputs: [{ file: 'renewals.csv' }],

  generate(rows, { write, below, pick }) {
    type Column = [name: string, cell: () => string | number];
    const used: Record<number, Column> = {
      7: ['branch', () => `BR${pad(below(400), 3)}`],
      31: ['status', () => pick(['ACTIVE', 'ACTIVE', 'ACTIVE', 'LAPSED'])],
      58: ['premium', () => money(1000 + below(500000))],
      96: ['renews_on', () => pick(DAYS_OF_2026)],
    };
    const fillers: Column[1][] = [
      () => below(1000),
      () => word(below(900)),
      () => pick(['Y', 'N']),
      () => (below(3) === 0 ? money(below(100000)) : ''),
      () => pick(DAYS_OF_2026),
      () => below(10),
      () => (below(40) === 0 ? `"${word(below(900))}, ${word(below(900))}"` : ''),
      () => below(1000000),
    ];
    const columns = Array.from(
      { length: 100 },
      (_, i): Column => used[i] ?? [`field_${i}`, fillers[i % fillers.length]],
    );
    write('policies/policies.csv', columns.map(([name]) => name).join(), share(rows, 10), () =>
      columns.map(([, cell]) => cell()).join(),
    );
  },

  duckdb: ({ csv, copy }) => [
    copy(
      `select branch, count(*) as policies, sum(premium) as premium, min(renews_on) as first_renewal
       from ${csv('policies/policies.csv', POLICIES)} where status = 'ACTIVE' group by branch`,
      'renewals.csv',
    ),
  ],
};

import { money, share, word } from '../harness/synthetic.js';
import type { Workload } from './workload.js';

const PAYMENTS = "payment_id: int, payee: text, paid_at: timestamp, amount: 'decimal(9, 2)'";

/** Puts a whole file in order, by text, then time descending, then number. */
export const sort: Workload = {
  name: 'sort',
  sumida: { sources: 'test/bench/batches/sort', batch: 'bench.sort' },
  outputs: [{ file: 'register.csv', ordered: true }],

  generate(rows, { write, below, timestamp }) {
    const payees = share(rows, 10);
    write('payments/payments.csv', 'payment_id,payee,paid_at,amount', rows, (i) => {
      const payee = below(payees);
      return `${i + 1},${word(payee % 5003)} ${word(payee)},${timestamp()},${money(1 + below(999999))}`;
    });
  },

  duckdb: ({ csv, copy }) => [
    copy(`from ${csv('payments/payments.csv', PAYMENTS)} order by payee, paid_at desc, payment_id`, 'register.csv'),
  ],
};

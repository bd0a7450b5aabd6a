import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { postgresProgram, startPostgres } from '../../services/database-servers.js';
import { inputsOf } from '../harness/inputs.js';
import type { Bench, Entry } from '../harness/types.js';
import { sumida } from '../peers/sumida.js';
import { sort } from '../workloads/sort.js';

const CREATE = 'CREATE TABLE payments (payment_id int, payee text, paid_at timestamp, amount numeric(9, 2))';
const DIGEST = 'SELECT count(*), sum(hashtext(payments::text)) FROM payments';

/** Starts a server whose table psql has filled with a tenth of the usual rows. */
async function setUp(batch: string, bench: Bench) {
  const data = inputsOf(sort, Math.ceil(bench.rows / 10), bench.data);
  const ours = sumida({ sources: 'test/bench/batches/postgres', batch }, data, bench, bench.limits);
  const { connection, stop } = await startPostgres();
  const config = join(bench.scratch, 'postgres.json');
  writeFileSync(config, JSON.stringify({ connections: { bench: connection } }));

  const { host, port, user, database } = connection;
  const target = `host=${host} port=${port} user=${user} dbname=${database} options=--datestyle=ISO`;
  const psql = (statement: string): string[] => [postgresProgram('psql'), '-XAt', target, '-c', statement];
  const run = ([program, ...words]: string[]): string => execFileSync(program, words, { encoding: 'utf8' });
  const load = psql(`\\copy payments FROM '${join(data, 'payments/payments.csv')}' CSV HEADER`);
  try {
    [psql(CREATE), load, psql('VACUUM payments')].forEach(run);
  } catch (error) {
    await stop();
    throw error;
  }
  const ask = (statement: string): string => run(psql(statement));
  return { ours: { ...ours, command: [...ours.command, '--config', config] }, load, psql, ask, close: stop };
}

/** With psql first, the ratio says how many times longer Sumida takes. */
export const POSTGRES: readonly Entry[] = [
  {
    group: 'PostgreSQL',
    name: 'to-postgres',
    async prepare(bench) {
      const { ours, load, ask, close } = await setUp('bench.toPostgres', bench);
      const expected = ask(DIGEST);
      return {
        contestants: [{ name: 'psql', command: load }, ours],
        outputs: [],
        reset: () => ['TRUNCATE payments', 'CHECKPOINT'].forEach(ask),
        check({ name }) {
          if (ask(DIGEST) !== expected) throw new Error(`${name} left other rows in the table`);
        },
        close,
      };
    },
  },
  {
    group: 'PostgreSQL',
    name: 'from-postgres',
    async prepare(bench) {
      const { ours, psql, close } = await setUp('bench.fromPostgres', bench);
      const oracle = {
        name: 'psql',
        command: psql(`\\copy payments TO '${join(bench.out, 'payments.csv')}' CSV HEADER`),
      };
      return { contestants: [oracle, ours], oracle, outputs: [{ file: 'payments.csv' }], close };
    },
  },
];

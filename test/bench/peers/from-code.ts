// Uses the library as a user's program or test would: from-code.ts USE COUNT FOLDER BATCHAPPS
import { runBatch } from 'sumida/run';
import { JobFlowTester } from 'sumida/testing';
import { Splitting } from '../batches/features/batch.js';

const [use, count, root, batchapps] = process.argv.slice(2);
const orders = Array.from({ length: Number(count) }, (_, orderId) => ({
  ...{ orderId, customer: `c${orderId % 97}`, units: 1, amount: '1.50', orderedAt: '2026-04-01 10:30' },
}));

async function test(rows: typeof orders, expected: typeof orders): Promise<void> {
  const tester = new JobFlowTester(Splitting);
  tester.input('orders').prepare(rows);
  tester.output('files').verify(expected);
  await tester.runTest();
}

const USES: Record<string, () => Promise<unknown>> = {
  async runBatch() {
    for (let run = 0; run < orders.length; run++)
      await runBatch('bench.features', { root, batchapps, flows: ['routines'] });
  },
  async tests() {
    for (const order of orders) await test([order], [order]);
  },
  rows: () => test(orders, orders.toReversed()),
  async differences() {
    const others = orders.map((order) => ({ ...order, units: 2 }));
    const failure = await test(orders, others).catch((error: Error) => error);
    if (!failure?.message.includes('differences')) throw new Error('The test did not find them.', { cause: failure });
  },
};
await USES[use]();

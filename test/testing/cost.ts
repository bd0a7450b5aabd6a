// Prints the processor time of a small jobflow test: node --import tsx test/testing/cost.ts
import { JobFlowTester } from 'sumida/testing';
import { ByCategory } from '../../examples/summarize-sales/batch.js';

const DATA = '../../examples/summarize-sales/data';
const RUNS = 21;

async function millisecondsOfTest(optimised: boolean): Promise<number> {
  const before = process.cpuUsage();
  const tester = new JobFlowTester(ByCategory, { optimised });
  tester.input('sales').prepare(`${DATA}/sales/2026-04-01.csv`);
  tester.input('stores').prepare(`${DATA}/master/store_info.csv`);
  tester.input('items').prepare(`${DATA}/master/item_info.csv`);
  tester.output('summary').verify([{ amountTotal: 9 }, { amountTotal: 7 }, { amountTotal: 6 }]);
  await tester.runTest();
  const { user, system } = process.cpuUsage(before);
  return Math.round((user + system) / 1000);
}

console.log(`first: ${await millisecondsOfTest(false)} ms`);
for (const optimised of [false, true]) {
  const times: number[] = [];
  while (times.length < RUNS) times.push(await millisecondsOfTest(optimised));
  times.sort((a, b) => a - b);
  console.log(`${optimised ? 'optimised' : 'plain'}: median ${times[RUNS >> 1]} ms, slowest ${times.at(-1)} ms`);
}

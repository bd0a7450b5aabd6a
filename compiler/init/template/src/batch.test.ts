import { test } from 'node:test';
import { JobFlowTester } from 'sumida/testing';
import { Totals } from './batch.js';

// The first tester in a process reads the project's types, which takes a few seconds.
test('totals each store exactly', { timeout: 30_000 }, async () => {
  const tester = new JobFlowTester(Totals);
  tester.input('sales').prepare([
    { store: 'north', units: 3, price: '0.10' },
    { store: 'south', units: 1, price: '5.00' },
    { store: 'north', units: 1, price: '0.20' },
  ]);
  tester.output('totals').verify([
    { store: 'north', total: '0.50' },
    { store: 'south', total: '5.00' },
  ]);
  await tester.runTest();
});

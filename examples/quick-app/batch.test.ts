import { JobFlowTester } from 'sumida/testing';
import { Select } from './batch.js';

describe('quick-app', () => {
  it('keeps the orders of one region that reach the minimum', async () => {
    const tester = new JobFlowTester(Select);
    tester.setBatchArg('date', '2026-04-01');
    tester.setBatchArg('name', 'large');
    tester.setBatchArg('region', 'east');
    tester.setBatchArg('minimum', '1000');
    tester.input('orders').prepare([
      { orderId: 'A', region: 'east', amount: '1000.00' },
      { orderId: 'B', region: 'east', amount: '999.99' },
      { orderId: 'C', region: 'west', amount: '5000.00' },
    ]);
    tester.output('large').verify([{ orderId: 'A' }]);
    await tester.runTest();
  });
});

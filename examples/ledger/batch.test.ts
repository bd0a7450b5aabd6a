import { BatchTester, JobFlowTester } from 'sumida/testing';
import { Balances, Ledger } from './batch.js';

describe('ledger', () => {
  for (const optimised of [false, true]) {
    it(`carries each balance across the sample months${optimised ? ', as deployed' : ''}`, async () => {
      const tester = new BatchTester(Ledger, { optimised });
      const flow = tester.jobflow(Balances);
      flow.input('entries').prepare('data/ledger/2026-03.csv').prepare('data/ledger/2026-04.csv');
      flow.output('balances').verify(
        [
          { entryId: 1001, account: 'cash', balance: '5000.00' },
          { entryId: 1003, account: 'cash', balance: '4910.01' },
          { entryId: 1004, account: 'cash', balance: '3629.61' },
          { entryId: 1006, account: 'cash', balance: '4372.11' },
          { entryId: 1007, account: 'cash', balance: '4372.01' },
          { entryId: 1002, account: 'payables', balance: '-1280.40' },
          { entryId: 1005, account: 'payables', balance: '0.00' },
          { entryId: 1008, account: 'payables', balance: '-310.00' },
        ],
        { key: ['entryId'] },
      );
      await tester.runTest();
    });
  }

  it('orders entries by time and then by id, and adds them exactly', async () => {
    const tester = new JobFlowTester(Balances);
    tester.input('entries').prepare([
      { entryId: 1, bookedAt: '2026-04-02 09:00', amount: '9007199254740993' },
      { entryId: 3, bookedAt: '2026-04-01 09:00', amount: '0.2' },
      { entryId: 2, bookedAt: '2026-04-01 09:00', amount: '0.1' },
    ]);
    tester.output('balances').verify(
      [
        { entryId: 2, balance: '0.1' },
        { entryId: 3, balance: '0.3' },
        { entryId: 1, balance: '9007199254740993.3' },
      ],
      { ordered: true },
    );
    await tester.runTest();
  });
});

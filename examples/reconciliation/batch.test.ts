import { expect } from 'chai';
import { Decimal } from 'sumida';
import { BatchTester, JobFlowTester } from 'sumida/testing';
import { Ageing } from './ageing.js';
import { Reconciliation } from './batch.js';
import { Matching, MatchingOperators } from './matching.js';
import { Payees } from './payees.js';

const sample = (name: string) => new URL(`data/${name}.csv`, import.meta.url);

for (const optimised of [false, true])
  describe(`reconciliation, ${optimised ? 'optimised' : 'plain'}`, () => {
    it('reconciles the first sample day', async () => {
      const tester = new BatchTester(Reconciliation, { optimised });
      tester.setBatchArg('date', '2026-04-01');

      const matching = tester.jobflow(Matching);
      matching.input('entries').prepare(sample('ledger/2026-04-01'));
      matching.input('statement').prepare(sample('bank/2026-04-01'));
      matching.output('matches').verify([
        { reference: 'INV-1001', items: 2, paid: '1200.00', difference: 0 },
        { reference: 'INV-1003', items: 2, paid: '350.00', difference: '0.01' },
      ]);
      matching.output('carried.next').verify([
        { id: 'L-02', reference: 'INV-1002' },
        { id: 'B-02', reference: 'INV-1002' },
        { id: 'L-04', reference: 'INV-1004' },
        { id: 'B-05', reference: 'INV-1005' },
        { id: 'L-05', reference: 'PO-77' },
        { id: 'B-04', reference: null },
      ]);

      const ageing = tester.jobflow(Ageing);
      ageing.output('bands').verify([
        { side: 'bank', band: '0-7 days', items: 3, amount: 500 + 60 + 220 },
        { side: 'ledger', band: '0-7 days', items: 1, amount: -410 },
        { side: 'ledger', band: '8-30 days', items: 1, amount: '75.50', oldest: '2026-03-02' },
        { side: 'ledger', band: 'over 30 days', items: 1, amount: 900, oldest: '2026-02-20' },
      ]);
      // 20 February is 8 + 31 + 1 days ago. INV-1004, at exactly 30, is not overdue yet.
      ageing.output('reminders').verify([{ reference: 'INV-1002', days: 40, unpaid: 900 - 500 }]);
      tester.verifyReports([/B-04 \(60.00\) quotes no reference/]);
      await tester.runTest();
    });

    it('settles a carried invoice by its last instalment, up to the tolerance and no further', async () => {
      const tester = new JobFlowTester(Matching, { optimised });
      tester.setBatchArg('tolerance', '0.50');
      tester.input('carried.previous').prepare([
        { side: 'ledger', id: 'L-1', reference: 'INV-1', amount: '100.00' },
        { side: 'bank', id: 'B-1', reference: 'INV-1', amount: '60.00' },
        { side: 'ledger', id: 'L-2', reference: 'INV-2', amount: '100.00' },
        { side: 'ledger', id: 'L-3', reference: 'INV-3', amount: '0.10' }, // Small, but nothing was paid.
      ]);
      tester.input('statement').prepare([
        { transaction: 'B-2', text: 'rest of inv1', amount: '39.50' },
        { transaction: 'B-3', text: 'INV 2', amount: '99.49' },
      ]);
      tester.output('matches').verify([{ reference: 'INV-1', items: 3, difference: '-0.50' }]);
      tester.output('carried.next').verify([{ id: 'L-2' }, { id: 'B-3' }, { id: 'L-3' }]);
      await tester.runTest();
    });

    it('lists changed bank details, whatever the time of the extract', async () => {
      const tester = new JobFlowTester(Payees, { optimised });
      tester.input('known.previous').prepare(sample('payees/2026-04-01'));
      tester.input('payees').prepare(sample('payees/2026-04-02'));
      tester.output('changes').verify([
        { payee: 'SUP-ROLL', account: 'ACCT-2222', change: 'removed' },
        { payee: 'SUP-SEAT', account: 'ACCT-4444', change: 'added' },
        { payee: 'SUP-STEEL', account: 'ACCT-9999', change: 'changed' },
      ]);
      tester.output('known.next').verify(sample('payees/2026-04-02'));
      await tester.runTest();
    });
  });

describe('reconciliation, the control total', () => {
  it('notices a lost cent', () => {
    const total = (items: number, amount: string) => [{ items, amount: Decimal.of(amount) }];
    const check = () => new MatchingOperators().nothingIsLost(total(3, '30.00'), total(2, '20.00'), total(1, '9.99'));
    expect(check).to.throw('3 items worth 30.00 came in, but 3 worth 29.99 went out.');
  });
});

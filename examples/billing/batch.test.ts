import { BatchTester, JobFlowTester } from 'sumida/testing';
import { Billing } from './batch.js';
import { Invoicing } from './invoicing.js';
import { Posting } from './posting.js';
import { Rating } from './rating.js';

const sample = (name: string) => new URL(`data/${name}.csv`, import.meta.url);

for (const optimised of [false, true])
  describe(`billing, ${optimised ? 'optimised' : 'plain'}`, () => {
    it('bills the sample readings', async () => {
      const tester = new BatchTester(Billing, { optimised });
      tester.setBatchArg('date', '2026-04-01');

      const rating = tester.jobflow(Rating);
      rating.input('usage').prepare(sample('usage/2026-04-01/east')).prepare(sample('usage/2026-04-01/west'));
      rating.input('customers').prepare(sample('master/customers'));
      rating.input('tariffs').prepare(sample('master/tariffs'));
      rating.output('unbilled').verify([
        { eventId: 'E-005', reason: 'no quantity' },
        { eventId: 'W-002', reason: 'unknown customer' },
        { eventId: 'W-003', reason: 'no tariff' },
      ]);

      const invoicing = tester.jobflow(Invoicing);
      invoicing.input('customers').prepare(sample('master/customers'));
      invoicing.input('discounts').prepare(sample('master/discounts'));
      invoicing.input('taxRates').prepare(sample('master/tax-rates'));
      invoicing.input('counter.previous').prepare([{ last: 41 }]);
      invoicing.output('counter.next').verify([{ last: 43 }]);
      invoicing.output('lines').verify([
        // The price rose at midnight between these two readings.
        { invoice: 'INV-000042', service: 'compute', quantity: 1000, amount: '400.00' },
        { invoice: 'INV-000042', service: 'compute', quantity: 1200, amount: '540.00' },
        { invoice: 'INV-000042', service: 'storage', quantity: 3001, amount: '69.02' }, // × 0.023 = 69.023
        // E-004 counts once, and the customer has its own price: 350.5 × 0.35 = 122.675.
        { invoice: 'INV-000043', service: 'compute', quantity: '350.5', amount: '122.68' },
      ]);
      invoicing.output('invoices').verify([
        // 5% off 1009.02 leaves 958.57, and 19% of that is 182.1283. 1 May is a holiday, and a Friday.
        { customer: 'C-ALPHA', discount: '50.45', tax: '182.13', total: '1140.70', dueOn: '2026-05-04' },
        // 20% of 122.68 is 24.536.
        { customer: 'C-BRAVO', discount: 0, tax: '24.54', total: '147.22', dueOn: '2026-04-15' },
      ]);

      const posting = tester.jobflow(Posting);
      posting.output('journal').verify([
        { account: '1200 Receivable C-ALPHA', debit: '1140.70', credit: 0 },
        { account: '1200 Receivable C-BRAVO', debit: '147.22', credit: 0 },
        { account: '2200 Tax payable', debit: 0, credit: '206.67' }, // 182.13 + 24.54
        { account: '4000 Revenue', debit: 0, credit: '1131.70' }, // 1009.02 + 122.68
        { account: '4900 Discounts', debit: '50.45', credit: 0 },
      ]);
      await tester.runTest();
    });

    it('keeps the counter on a day with nothing to bill', async () => {
      const tester = new JobFlowTester(Invoicing, { optimised });
      tester.input('counter.previous').prepare([{ last: 7 }]);
      tester.output('invoices').verify([]);
      tester.output('counter.next').verify([{ last: 7 }]);
      await tester.runTest();
    });

    it('fails rather than drop the charges of a customer who has gone', async () => {
      const tester = new JobFlowTester(Invoicing, { optimised });
      tester.input('charges').prepare([{ customer: 'C-GONE', amount: 10 }]);
      await tester.verifyFailure('customers.csv lacks C-GONE').runTest();
    });

    it('posts nothing if an invoice does not add up', async () => {
      const tester = new JobFlowTester(Posting, { optimised });
      tester.input('invoices').prepare([{ charges: '100.00', discount: '0.00', tax: '19.00', total: '119.01' }]);
      await tester.verifyFailure('The journal debits 119.01 but credits 119.00.').runTest();
    });
  });

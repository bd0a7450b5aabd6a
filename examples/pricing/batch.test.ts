import { JobFlowTester } from 'sumida/testing';
import { Price } from './batch.js';

describe('pricing', () => {
  for (const optimised of [false, true]) {
    it(`prices a book with no discount${optimised ? ', as deployed' : ''}`, async () => {
      const tester = new JobFlowTester(Price, { optimised });
      tester.input('lines').prepare([
        {
          lineId: 1,
          orderDate: '2026-04-01',
          customerSince: '2026-04-01',
          tier: 'BASIC',
          category: 'BOOKS',
          quantity: 1,
          unitPrice: '18.00',
          unitCost: '11.20',
          unitWeight: '0.450',
          coupon: null,
          region: 'HOME',
          express: false,
          currency: 'EUR',
          exchangeRate: '1.0000',
          terms: 'NET14',
        },
      ]);
      // Freight is 4.90 + 0.35 and 0.38 for fuel, and a small order costs 4.50. Tax is 7% of 18.00 and 19% of 10.13.
      tester.output('invoiceLines').verify([
        {
          discount: '0.00',
          tax: '3.18',
          total: '31.31',
          deliveryDate: '2026-04-05',
          dueDate: '2026-04-17',
          marginPercent: '37.8',
          commission: '0.41',
          points: 1,
        },
      ]);
      await tester.runTest();
    });
  }
});

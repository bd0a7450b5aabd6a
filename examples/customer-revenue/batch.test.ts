import { BatchTester, JobFlowTester } from 'sumida/testing';
import { ByCustomer, CustomerRevenueBatch, RevenueOperators } from './batch.js';

describe('customer-revenue', () => {
  for (const optimised of [false, true]) {
    it(`totals the sample orders${optimised ? ', as deployed' : ''}`, async () => {
      const tester = new BatchTester(CustomerRevenueBatch, { optimised });
      const flow = tester.jobflow(ByCustomer);
      flow.input('orders').prepare('data/orders/orders.csv');
      flow.input('lines').prepare('data/orders/lines.csv');
      flow.output('revenue').verify(
        [
          { customerId: 11, lines: 3, revenue: '162.3800' },
          { customerId: 12, lines: 1, revenue: '40.3750' },
          { customerId: 13, lines: 2, revenue: '814.1500' },
        ],
        { key: ['customerId'] },
      );
      await tester.runTest();
    });
  }

  it('drops the lines of cancelled and unknown orders', async () => {
    const tester = new JobFlowTester(ByCustomer);
    tester.input('orders').prepare([{ orderId: 1, status: 'VOID' }]);
    tester.input('lines').prepare([{ orderId: 1 }, { orderId: 2 }]);
    tester.addOutputTrace(RevenueOperators, 'charge', 'missed').verify([{ orderId: 1 }, { orderId: 2 }]);
    tester.output('revenue').verify([]);
    await tester.runTest();
  });

  it('fails rather than choose between two orders with one id', async () => {
    const tester = new JobFlowTester(ByCustomer);
    tester.input('orders').prepare([
      { orderId: 7001, customerId: 11, status: 'DONE' },
      { orderId: 7001, customerId: 12, status: 'DONE' },
    ]);
    tester.input('lines').prepare([{ orderId: 7001 }]);
    tester.verifyFailure(/orderId.*7001/);
    await tester.runTest();
  });
});

import { BatchTester, MockResult, recordOf } from 'sumida/testing';
import { CleanOrder, Cleanse, CleanseOrders, Order, OrderOperators, RejectedOrder } from './batch.js';

describe('cleanse-orders', () => {
  for (const optimised of [false, true]) {
    it(`tidies the sample orders${optimised ? ', as deployed' : ''}`, async () => {
      const tester = new BatchTester(CleanseOrders, { optimised });
      const flow = tester.jobflow(Cleanse);
      flow.input('orders').prepare('data/orders/orders.csv');
      flow.output('clean').verify(
        [
          { orderId: 5001, customer: 'HARBOUR FOODS', orderDate: '2026-04-01', total: '42.00', note: null },
          { orderId: 5002, customer: 'NORTHGATE BOOKS', total: '37.98', note: 'Leave at the back door, please' },
          { orderId: 5005, customer: 'PINE & SONS', total: '249.00', note: '27" monitor' },
          { orderId: 5007, customer: 'CAFÉ MÜLLER', total: '34.00' },
        ],
        { ordered: true },
      );
      flow.output('rejected').verify([
        { orderId: 5003, reason: 'no quantity' },
        { orderId: 5004, reason: 'zero quantity' },
        { orderId: 5006, reason: 'negative quantity' },
      ]);
      await tester.runTest();
    });
  }

  it('keeps an order for a free item', () => {
    const [clean, rejected] = [new MockResult(CleanOrder), new MockResult(RejectedOrder)];
    new OrderOperators().cleanse(recordOf(Order, { quantity: 1, unitPrice: '0.00' }), clean, rejected);
    clean.verify([{ total: '0.00' }]);
    rejected.verify([]);
  });
});

import { BatchTester } from 'sumida/testing';
import { FetchOrders, RestOrders } from './batch.js';

describe('rest-orders', () => {
  it('passes each order on, with no server or token', async () => {
    const tester = new BatchTester(RestOrders);
    const flow = tester.jobflow(FetchOrders);
    const orders = [{ id: 7, customer: 'C-100', total: '120.50', date: '2025-01-09' }];
    flow.input('orders').prepare(orders);
    flow.output('file').verify(orders);
    await tester.runTest();
  });
});

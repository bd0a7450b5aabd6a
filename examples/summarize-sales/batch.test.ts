import { expect } from 'chai';
import { BatchTester, groupOf, JobFlowTester, listOf, recordOf } from 'sumida/testing';
import { ByCategory, SummarizeSales } from './batch.js';
import { CategorisedSale, Item, Sale } from './models.js';
import { SalesOperators } from './operators.js';

describe('summarize-sales', () => {
  for (const optimised of [false, true]) {
    it(`totals the sample day${optimised ? ', as deployed' : ''}`, async () => {
      const tester = new BatchTester(SummarizeSales, { optimised });
      tester.setBatchArg('date', '2026-04-01');
      const flow = tester.jobflow(ByCategory);
      flow.input('sales').prepare('data/sales/2026-04-01.csv');
      flow.input('stores').prepare('data/master/store_info.csv');
      flow.input('items').prepare('data/master/item_info.csv');
      flow.output('summary').verify(
        [
          { categoryCode: '1600', amountTotal: 9, sellingPriceTotal: 1590 },
          { categoryCode: '1401', amountTotal: 7, sellingPriceTotal: 1240 },
          { categoryCode: '1300', amountTotal: 6, sellingPriceTotal: 820 },
        ],
        { key: ['categoryCode'], ordered: true },
      );
      flow.output('errors').verify([
        { storeCode: '0009', message: 'unknown store' },
        { itemCode: '4900009999999', message: 'unknown item' },
        { itemCode: '4900003000033', message: 'unknown item' },
      ]);
      await tester.runTest();
    });
  }

  it('counts a sale under the category that its item had on that day', async () => {
    const tester = new JobFlowTester(ByCategory);
    tester.input('stores').prepare([{ storeCode: '0001' }]);
    tester.input('items').prepare([
      { itemCode: 'A', categoryCode: 'old', beginDate: '2026-01-01', endDate: '2026-03-31' },
      { itemCode: 'A', categoryCode: 'new', beginDate: '2026-04-01', endDate: '2026-12-31' },
    ]);
    tester.input('sales').prepare([
      { salesDateTime: '2026-03-31 23:59:59', storeCode: '0001', itemCode: 'A', amount: 1 },
      { salesDateTime: '2026-04-01 00:00:00', storeCode: '0001', itemCode: 'A', amount: 2 },
    ]);
    tester.output('summary').verify([
      { categoryCode: 'old', amountTotal: 1 },
      { categoryCode: 'new', amountTotal: 2 },
    ]);
    tester.output('errors').verify([]);
    await tester.runTest();
  });

  it('selects no item outside its period', () => {
    const items = listOf(Item, [{ beginDate: '2026-04-01', endDate: '2026-04-30' }]);
    const on = (salesDateTime: string) => new SalesOperators().itemOnSale(items, recordOf(Sale, { salesDateTime }));
    expect(on('2026-04-30 23:59')).to.equal(items[0]);
    expect(on('2026-05-01 00:00')).to.equal(undefined);
  });

  it('lets a refund lower the totals', () => {
    const sales = groupOf(CategorisedSale, [
      { categoryCode: '1600', amount: 3, sellingPrice: 450 },
      { categoryCode: '1600', amount: -1, sellingPrice: -150 },
    ]);
    const summary = new SalesOperators().byCategory(sales);
    expect(summary).to.deep.equal({ categoryCode: '1600', amountTotal: 2, sellingPriceTotal: 300 });
  });
});

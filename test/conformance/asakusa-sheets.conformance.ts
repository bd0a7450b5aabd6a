// The Excel tests of Asakusa's sales example, unchanged, against its port in examples/summarize-sales.
import { expect } from 'chai';
import { JobFlowTester } from 'sumida/testing';
import { ByCategory } from '../../examples/summarize-sales/batch.js';
import { SalesOperators } from '../../examples/summarize-sales/operators.js';

const SHEETS = '../../../shared/conformance/asakusa/sheets';
const { byCategory, joinItem } = SalesOperators.prototype;

/** For each workbook: its number of error records, a fault that it should catch, and how that should show. */
const CASES = {
  simple: {
    errors: 0,
    fault: { joinItem: (item, sale) => ({ ...joinItem(item, sale), categoryCode: item.itemCode }) },
    shown: /missing \(row 2\) +"test1" +1 +100\n +extra +"0001" +1 +100/,
  },
  summarize: {
    errors: 0,
    fault: { byCategory: (sales) => ({ ...byCategory(sales), amountTotal: sales.count() }) },
    shown: /differs \(row 2\) +expected +"test1" +» 3 +600\n +actual +"test1" +» 2 +600/,
  },
  available_range: {
    errors: 1,
    fault: { itemOnSale: (items) => items[0] },
    shown: /expected +"test3" +» 4 +» 1000\n +actual +"test3" +» 5 +» 1500/,
  },
  invalid_store: {
    errors: 1,
    fault: { checkStore: () => false },
    shown: /missing \(row 2\) +"test1" +1 +100/,
  },
};

function testerFor(name, errors, options?) {
  const tester = new JobFlowTester(ByCategory, options).setBatchArg('date', 'testing');
  tester.input('stores').prepare(`${SHEETS}/masters.xls#store_info`);
  tester.input('items').prepare(`${SHEETS}/masters.xls#item_info`);
  tester.input('sales').prepare(`${SHEETS}/${name}.xls#sales_detail`);
  tester.output('summary').verify(`${SHEETS}/${name}.xls#result`, `${SHEETS}/${name}.xls#result_rule`);
  tester.output('errors').verify(Array(errors).fill({}));
  return tester;
}

describe("Asakusa's test sheets", () => {
  for (const [name, { errors, fault, shown }] of Object.entries(CASES)) {
    it(`${name}.xls passes`, () => testerFor(name, errors).runTest());

    it(`${name}.xls passes as deployed`, () => testerFor(name, errors, { optimised: true }).runTest());

    it(`${name}.xls shows the difference when ${Object.keys(fault)} is broken`, async () => {
      const { prototype } = SalesOperators;
      const sound = Object.fromEntries(Object.keys(fault).map((method) => [method, prototype[method]]));
      Object.assign(prototype, fault);
      const error = await testerFor(name, errors)
        .runTest()
        .catch((thrown) => thrown);
      Object.assign(prototype, sound);
      expect(error?.message).to.include(`${name}.xls#result`).and.match(shown);
    });
  }
});

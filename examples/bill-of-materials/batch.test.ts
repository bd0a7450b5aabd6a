import { BatchTester, JobFlowTester } from 'sumida/testing';
import { BillOfMaterials } from './batch.js';
import { Costing } from './costing.js';
import { Purchasing } from './purchasing.js';
import { Requirements } from './requirements.js';

const sample = (name: string) => new URL(`data/${name}.csv`, import.meta.url);

for (const optimised of [false, true])
  describe(`bill-of-materials, ${optimised ? 'optimised' : 'plain'}`, () => {
    it('plans and costs the sample data', async () => {
      const tester = new BatchTester(BillOfMaterials, { optimised });
      tester.setBatchArg('date', '2026-04-01');

      const requirements = tester.jobflow(Requirements);
      requirements.input('orders').prepare(sample('plan/2026-04-01'));
      for (const table of ['parts', 'structure', 'substitutes'] as const)
        requirements.input(table).prepare(sample(`master/${table}`));
      // 10 bicycles and 4 trailers on the 8th have 28 wheels. 20 bicycles on the 20th have 40, with the new bearing.
      // A bicycle takes 3.5 × 1.10 + 0.5 = 4.35 m of tube, and a trailer 6 × 1.05 = 6.3 m.
      requirements.output('requirements').verify([
        { part: 'RIM', neededOn: '2026-04-08', quantity: 28 },
        { part: 'SPOKE', neededOn: '2026-04-08', quantity: 28 * 32 },
        { part: 'BEARING', neededOn: '2026-04-08', quantity: 28 * 2 },
        { part: 'TUBE', neededOn: '2026-04-08', quantity: '68.7' }, // 43.5 + 25.2
        { part: 'SADDLE-G', neededOn: '2026-04-08', quantity: 10 },
        { part: 'HITCH', neededOn: '2026-04-08', quantity: 4 },
        { part: 'RIM', neededOn: '2026-04-20', quantity: 40 },
        { part: 'SPOKE', neededOn: '2026-04-20', quantity: 40 * 32 },
        { part: 'BEARING-S', neededOn: '2026-04-20', quantity: 40 * 2 },
        { part: 'TUBE', neededOn: '2026-04-20', quantity: 87 },
        { part: 'SADDLE-G', neededOn: '2026-04-20', quantity: 20 },
      ]);

      const purchasing = tester.jobflow(Purchasing);
      purchasing.input('stock').prepare(sample('stock/2026-04-01'));
      purchasing.input('offers').prepare(sample('master/offers'));
      purchasing.output('purchases').verify([
        // With 7 days left, only the dearer rims arrive in time, and no spokes do.
        { part: 'RIM', quantity: 28 - 20, supplier: 'SUP-RAPID', orderQuantity: 10, orderBy: '2026-04-05' },
        { part: 'SPOKE', quantity: 896 - 800, supplier: 'SUP-RAPID', orderQuantity: 100, orderBy: '2026-03-29' },
        { part: 'HITCH', quantity: 4, supplier: null, orderQuantity: null, orderBy: null },
        { part: 'RIM', quantity: 40, supplier: 'SUP-ALLOY', orderQuantity: 40, orderBy: '2026-04-06' },
        { part: 'SPOKE', quantity: 1280, supplier: 'SUP-ALLOY', orderQuantity: 1500, orderBy: '2026-04-06' },
        { part: 'BEARING-S', quantity: 80, supplier: 'SUP-ROLL', orderQuantity: 100, orderBy: '2026-04-13' },
        // 68.7 + 87 − (60 + 15.5)
        { part: 'TUBE', quantity: '80.2', supplier: 'SUP-STEEL', orderQuantity: 100, orderBy: '2026-04-15' },
      ]);
      tester.verifyReports([/Nobody offers HITCH, of which 4 will be short on 2026-04-08/]);

      const costing = tester.jobflow(Costing);
      for (const table of ['parts', 'structure', 'offers'] as const)
        costing.input(table).prepare(sample(`master/${table}`));
      // Two wheels cost 2 × 11.50 + 64 × 0.18 + 4 × 1.20 = 39.32.
      costing.output('costs').verify([
        { product: 'BIKE', parts: 5, cost: '66.16' }, // 39.32 + 17.84 of tube + the 9.00 saddle, not its substitute
        { product: 'CART', parts: 4, cost: '65.15' }, // 39.32 + 25.83 of tube
      ]);
      costing.output('drivers').verify([
        { product: 'BIKE', part: 'RIM', cost: '23.00' },
        { product: 'BIKE', part: 'TUBE', cost: '17.84' }, // 4.35 × 4.10 = 17.835
        { product: 'CART', part: 'TUBE', cost: '25.83' },
        { product: 'CART', part: 'RIM', cost: '23.00' },
      ]);
      costing.output('unpriced').verify([{ product: 'CART', part: 'HITCH' }]);
      await tester.runTest();
    });

    const faults = [
      { bill: 'names an unknown part', line: { child: 'BELL' }, message: 'BIKE needs BELL, which is not in parts.csv' },
      {
        bill: 'has ended',
        line: { child: 'RIM', validTo: '2026-04-07' },
        message: 'no bill of materials for BIKE on 2026-04-08',
      },
      { bill: 'contains itself', line: { child: 'BIKE' }, message: /6 rounds/ },
    ];
    for (const { bill, line, message } of faults)
      it(`fails if a bill ${bill}`, async () => {
        const tester = new JobFlowTester(Requirements, { optimised });
        tester.input('parts').prepare(sample('master/parts'));
        tester.input('structure').prepare([{ parent: 'BIKE', quantity: 1, ...line }]);
        tester.input('orders').prepare([{ product: 'BIKE', units: 1, startsOn: '2026-04-08' }]);
        await tester.verifyFailure(message).runTest();
      });
  });

import {
  Batch,
  BatchDescription,
  csv,
  Export,
  FlowDescription,
  Import,
  JobFlow,
  operators,
  Parameter,
  PlainDate,
  type In,
  type Out,
} from 'sumida';
import type { Sale, StoreTotal } from './models.js';
import { SalesOperators } from './operators.js';

@JobFlow({ name: 'totals' })
export class Totals extends FlowDescription {
  @Import(csv({ basePath: 'sales', resourcePattern: '${date}.csv' }))
  sales!: In<Sale>;

  @Export(csv({ basePath: 'result', resourcePattern: 'totals-${date}.csv', order: ['store'] }))
  totals!: Out<StoreTotal>;

  describe(): void {
    const op = operators(SalesOperators);
    this.totals.add(op.byStore(op.price(this.sales)));
  }
}

@Batch({ name: 'sales', comment: "Each store's takings for a day" })
@Parameter({ key: 'date', type: PlainDate })
export class Sales extends BatchDescription {
  describe(): void {
    this.run(Totals).soon();
  }
}

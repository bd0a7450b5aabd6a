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
  restructure,
  type In,
  type Out,
} from 'sumida';
import { SaleError, type CategorySummary, type Item, type Sale, type Store } from './models.js';
import { SalesOperators } from './operators.js';

@JobFlow({ name: 'byCategory' })
export class ByCategory extends FlowDescription {
  @Import(csv({ basePath: 'sales', resourcePattern: '**/${date}.csv' })) sales!: In<Sale>;
  @Import(csv({ basePath: 'master', resourcePattern: 'store_info.csv' })) stores!: In<Store>;
  @Import(csv({ basePath: 'master', resourcePattern: 'item_info.csv' })) items!: In<Item>;

  @Export(csv({ basePath: 'result', resourcePattern: 'category.csv', order: ['-sellingPriceTotal', 'categoryCode'] }))
  summary!: Out<CategorySummary>;
  @Export(csv({ basePath: 'result', resourcePattern: 'error.csv' })) errors!: Out<SaleError>;

  describe(): void {
    const op = operators(SalesOperators);
    const store = op.checkStore(this.stores, this.sales);
    const item = op.joinItem(this.items, store.found);
    this.summary.add(op.byCategory(item.joined));
    this.errors.add(op.explain(restructure(store.missed, SaleError), 'unknown store'));
    this.errors.add(op.explain(restructure(item.missed, SaleError), 'unknown item'));
  }
}

@Batch({ name: 'example.summarizeSales', comment: 'Daily sales by category' })
@Parameter({ key: 'date', comment: 'Business date', pattern: /\d{4}-\d{2}-\d{2}/ })
export class SummarizeSales extends BatchDescription {
  describe(): void {
    this.run(ByCategory).soon();
  }
}

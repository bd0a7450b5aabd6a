import {
  Key,
  MasterCheck,
  MasterJoin,
  MasterSelection,
  Summarize,
  Update,
  type Group,
  type List,
  type Master,
} from 'sumida';
import type { CategorisedSale, CategorySummary, Item, Sale, Store } from './models.js';

export class SalesOperators {
  @MasterCheck
  checkStore(@Key('storeCode') store: Master<Store>, @Key('storeCode') sale: Sale): boolean {
    return true;
  }

  @MasterJoin({ selection: 'itemOnSale' })
  joinItem(@Key('itemCode') item: Master<Item>, @Key('itemCode') sale: Sale): CategorisedSale {
    return { ...sale, categoryCode: item.categoryCode };
  }

  @MasterSelection
  itemOnSale(items: List<Item>, sale: Sale): Item | undefined {
    const day = sale.salesDateTime.toPlainDate();
    return items.find((item) => day.isBetween(item.beginDate, item.endDate));
  }

  @Summarize
  byCategory(@Key('categoryCode') sales: Group<CategorisedSale>): CategorySummary {
    return {
      categoryCode: sales.any('categoryCode'),
      amountTotal: sales.sum('amount'),
      sellingPriceTotal: sales.sum('sellingPrice'),
    };
  }

  @Update
  explain(error: { message: string | null }, message: string): void {
    error.message = message;
  }
}

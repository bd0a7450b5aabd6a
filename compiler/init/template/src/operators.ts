import { Convert, Key, Summarize, type Group } from 'sumida';
import type { PricedSale, Sale, StoreTotal } from './models.js';

export class SalesOperators {
  /** Runs for each record. */
  @Convert
  price(sale: Sale): PricedSale {
    return { ...sale, amount: sale.price.times(sale.units) };
  }

  /** Runs for each group of records that have the same store. */
  @Summarize
  byStore(@Key('store') sales: Group<PricedSale>): StoreTotal {
    return { store: sales.any('store'), total: sales.sum('amount') };
  }
}

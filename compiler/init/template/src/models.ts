import { Model, type Decimal, type Int } from 'sumida';

/** A row of data/sales/DATE.csv. */
@Model
export class Sale {
  store!: string;
  item!: string;
  units!: Int;
  price!: Decimal;
}

@Model
export class PricedSale extends Sale {
  amount!: Decimal;
}

@Model
export class StoreTotal {
  store!: string;
  total!: Decimal;
}

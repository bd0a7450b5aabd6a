import { Model, type Int, type PlainDate, type PlainDateTime } from 'sumida';

@Model
export class Sale {
  salesDateTime!: PlainDateTime;
  storeCode!: string;
  itemCode!: string;
  amount!: Int;
  unitPrice!: Int;
  sellingPrice!: Int;
}

@Model
export class Store {
  storeCode!: string;
  storeName!: string;
}

/** An item has one record for each period in which it is on sale. */
@Model
export class Item {
  itemCode!: string;
  itemName!: string;
  categoryCode!: string;
  unitPrice!: Int;
  beginDate!: PlainDate;
  endDate!: PlainDate;
}

@Model
export class CategorisedSale extends Sale {
  categoryCode!: string;
}

@Model
export class CategorySummary {
  categoryCode!: string;
  amountTotal!: Int;
  sellingPriceTotal!: Int;
}

@Model
export class SaleError {
  salesDateTime!: PlainDateTime;
  storeCode!: string;
  itemCode!: string;
  message!: string | null;
}

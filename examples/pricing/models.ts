import { Model, type Decimal, type Int, type PlainDate } from 'sumida';

export type Tier = 'BASIC' | 'SILVER' | 'GOLD' | 'PLATINUM';
export type Category = 'FOOD' | 'BOOKS' | 'TOOLS' | 'ELECTRONICS';
export type Region = 'HOME' | 'EU' | 'OVERSEAS';
export type Currency = 'EUR' | 'USD' | 'CHF' | 'JPY';

/** Prices, costs and coupons are in euros. */
@Model
export class OrderLine {
  lineId!: Int;
  orderDate!: PlainDate;
  customerSince!: PlainDate;
  tier!: Tier;
  category!: Category;
  quantity!: Int;
  unitPrice!: Decimal;
  unitCost!: Decimal;
  /** In kilograms. */
  unitWeight!: Decimal;
  coupon!: Decimal | null;
  region!: Region;
  express!: boolean;
  currency!: Currency;
  /** What one euro buys. */
  exchangeRate!: Decimal;
  terms!: 'NET14' | 'NET30' | 'EOM' | 'INSTALMENTS';
}

/** An order line while it is being priced. */
@Model
export class Quote extends OrderLine {
  list!: Decimal;
  cost!: Decimal;
  net!: Decimal;
  discount!: Decimal;
  netUnitPrice!: Decimal;
  weight!: Decimal;
  freight!: Decimal;
  fees!: Decimal;
  duty!: Decimal;
  tax!: Decimal;
  total!: Decimal;
  billed!: Decimal;
  firstPayment!: Decimal;
  cashDiscount!: Decimal;
  shipDate!: PlainDate;
  deliveryDate!: PlainDate;
  dueDate!: PlainDate;
  warrantyEnd!: PlainDate | null;
  margin!: Decimal;
  marginPercent!: Decimal;
  commission!: Decimal;
  points!: Int;
}

/** `billed`, `firstPayment` and `cashDiscount` are in the customer's currency, and the other amounts in euros. */
@Model
export class InvoiceLine {
  lineId!: Int;
  discount!: Decimal;
  netUnitPrice!: Decimal;
  tax!: Decimal;
  total!: Decimal;
  currency!: Currency;
  billed!: Decimal;
  firstPayment!: Decimal;
  cashDiscount!: Decimal;
  deliveryDate!: PlainDate;
  dueDate!: PlainDate;
  warrantyEnd!: PlainDate | null;
  marginPercent!: Decimal;
  commission!: Decimal;
  points!: Int;
}

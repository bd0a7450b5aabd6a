import { Model, type Decimal, type Int, type PlainDate } from 'sumida';

@Model
export class Part {
  part!: string;
  name!: string;
  /** Products and assemblies are made here. Only products are sold. */
  kind!: 'product' | 'assembly' | 'bought';
}

/** One line of a bill of materials. An engineering change ends one line and starts another. */
@Model
export class Component {
  parent!: string;
  child!: string;
  quantity!: Decimal;
  /** The extra share that is lost in making the parent: 0.05 is five per cent. */
  scrap!: Decimal;
  validFrom!: PlainDate | null;
  validTo!: PlainDate | null;
}

/** A part that stands in for another while that one is short. */
@Model
export class Substitute {
  part!: string;
  replacement!: string;
}

@Model
export class ProductionOrder {
  order!: string;
  product!: string;
  units!: Int;
  startsOn!: PlainDate;
}

/** How much of a part goes into `product`, at any depth. */
@Model
export class Demand {
  product!: string;
  part!: string;
  quantity!: Decimal;
  neededOn!: PlainDate;
}

@Model
export class Requirement {
  part!: string;
  quantity!: Decimal;
  neededOn!: PlainDate;
}

@Model
export class Stock {
  part!: string;
  warehouse!: string;
  quantity!: Decimal;
}

/** A supplier's terms for a part. */
@Model
export class Offer {
  part!: string;
  supplier!: string;
  unitPrice!: Decimal;
  lotSize!: Int;
  leadDays!: Int;
}

/** A shortage, and how to cover it. The last three fields are null if nobody offers the part. */
@Model
export class Purchase extends Requirement {
  supplier!: string | null;
  orderQuantity!: Decimal | null;
  orderBy!: PlainDate | null;
}

@Model
export class MaterialCost {
  product!: string;
  part!: string;
  quantity!: Decimal;
  cost!: Decimal;
}

@Model
export class ProductCost {
  product!: string;
  parts!: Int;
  cost!: Decimal;
}

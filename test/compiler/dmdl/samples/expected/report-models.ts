import { Model, type Decimal, type Group, type Int } from 'sumida';
import { Sale } from './sales.js';

@Model
export class Item {
  code: string | null = null;
  category: string | null = null;
}

@Model
export class Categorised {
  code: string | null = null;
  category: string | null = null;
  units: Int | null = null;
  price: Decimal | null = null;
  line: bigint | null = null;
}

/**
 * The body of a `@MasterJoin({ nulls: 'match' })`, in which either side may be the master.
 * `left` has `@Key('code')`, and `right` has `@Key('itemCode')`.
 */
export function toCategorised(left: Item, right: Sale): Categorised {
  return {
    code: left.code,
    category: left.category,
    units: right.units,
    price: right.price,
    line: right.line === null ? null : BigInt(right.line),
  };
}

/** The two records for a `@Split` to add. */
export function splitCategorised(joined: Categorised): [Item, Sale] {
  return [
    { code: joined.code, category: joined.category },
    {
      price: joined.price,
      storeCode: null,
      itemCode: joined.code,
      units: joined.units,
      tax_1: null,
      tax_2: null,
      line: joined.line === null ? null : Number(joined.line),
    },
  ];
}

@Model
export class CategoryTotal {
  category: string | null = null;

  /** Pieces sold */
  units: bigint | null = null;

  lines: bigint | null = null;

  lowest: Decimal | null = null;

  lastLine: bigint | null = null;
}

/** The body of a `@Summarize` whose group has `@Key('category')`. */
export function toCategoryTotal(group: Group<Categorised>): CategoryTotal {
  return {
    category: group.any('category'),
    units: BigInt(group.sum('units')),
    lines: BigInt(group.count()),
    lowest: group.min('price'),
    lastLine: group.max('line'),
  };
}

@Model
export class Refund extends Sale {
  reason: string | null = null;
}

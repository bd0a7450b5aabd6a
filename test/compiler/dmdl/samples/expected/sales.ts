import { Column, LineNumber, Model, type Decimal, type Int, type PlainDate, type PlainDateTime } from 'sumida';

export interface Priced {
  price: Decimal | null;
}

/** A line of a receipt */
@Model
export class Sale implements Priced {
  price: Decimal | null = null;

  /** Where it was sold */
  @Column('店舗\tコード "x"') storeCode: string | null = null;

  itemCode: string | null = null;

  units: Int | null = null;

  tax_1: Decimal | null = null;

  tax_2: Decimal | null = null;

  @LineNumber line: Int | null = null;
}

/** Both taxes */
export const saleTaxes = ['tax_1', 'tax_2'] as const;

/** Fields of `Sale`. */
export const saleByLevel = { national: 'tax_1', 'local tax': 'tax_2' } as const;

/** Use as `csv({ ...saleCsv, basePath, resourcePattern })`. */
export const saleCsv = { header: true, lineEnd: '\r\n' } as const;

@Model
export class Joined {
  projective: boolean | null = null;
}

/**
 * Every type.
 * A description may span lines, and hold *\/.
 */
@Model
export class Everything extends Joined {
  a: Int | null = null;
  b: Int | null = null;
  c: bigint | null = null;
  d: number | null = null;
  e: number | null = null;
  f: PlainDate | null = null;
  g: PlainDateTime | null = null;
  @Column('a_b_c') aBC: string | null = null;
}

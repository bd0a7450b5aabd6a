import { Column, FileName, LineNumber, Model, type Decimal, type Instant, type Int, type PlainDate } from 'sumida';

const CUSTOMER = '顧客';

@Model
export class Keyed {
  @Column(CUSTOMER) customerID!: string;
}

@Model
export class Order extends Keyed {
  status!: 'paid' | 'open';
  units: Int = 1;
  unitPrice!: Decimal;
  shippedOn!: PlainDate | null;
  seenAt!: Instant;
  @FileName file!: string;
  @LineNumber line!: Int;
}

@Model
export class Customer extends Keyed {
  name!: string;
}

@Model
export class Line {
  text!: string;
}

import { Column, Model, type Decimal, type Instant, type Int, type PlainDate } from 'sumida';

/** A payment that the books expect. Money that comes in is positive. */
@Model
export class LedgerEntry {
  entryId!: string;
  bookedOn!: PlainDate;
  reference!: string;
  amount!: Decimal;
}

/** A line of the bank's statement, under the bank's own headings. */
@Model
export class StatementLine {
  @Column('Transaction') transaction!: string;
  @Column('Value date') valueDate!: PlainDate;
  @Column('Remittance information') text!: string;
  @Column('Amount (EUR)') amount!: Decimal;
}

/** An entry or a statement line that has yet to be matched. */
@Model
export class Item {
  side!: 'ledger' | 'bank';
  id!: string;
  date!: PlainDate;
  /** Null if the payer quoted none. */
  reference!: string | null;
  amount!: Decimal;
}

/** A reference for which the bank agrees with the books. */
@Model
export class Match {
  reference!: string;
  items!: Int;
  booked!: Decimal;
  paid!: Decimal;
  /** What was paid less what was booked, to be written off. */
  difference!: Decimal;
}

@Model
export class Total {
  items!: Int;
  amount!: Decimal;
}

@Model
export class AgedItem extends Item {
  days!: Int;
  band!: string;
}

@Model
export class AgeBand {
  side!: 'ledger' | 'bank';
  band!: string;
  items!: Int;
  amount!: Decimal;
  oldest!: PlainDate;
}

@Model
export class Reminder {
  reference!: string | null;
  days!: Int;
  unpaid!: Decimal;
}

/** Where a supplier is paid. */
@Model
export class BankDetails {
  payee!: string;
  account!: string;
}

@Model
export class Payee extends BankDetails {
  /** Differs in every night's extract. */
  extractedAt!: Instant;
}

@Model
export class PayeeChange extends BankDetails {
  change!: 'added' | 'changed' | 'removed';
}

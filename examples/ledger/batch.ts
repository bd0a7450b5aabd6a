import {
  Batch,
  BatchDescription,
  csv,
  Decimal,
  Export,
  FlowDescription,
  GroupSort,
  Import,
  JobFlow,
  Key,
  Model,
  operators,
  type In,
  type Int,
  type List,
  type Out,
  type PlainDateTime,
  type Result,
} from 'sumida';

@Model
export class Entry {
  entryId!: Int;
  account!: string;
  bookedAt!: PlainDateTime;
  amount!: Decimal;
}

@Model
export class BalancedEntry extends Entry {
  balance!: Decimal;
}

export class LedgerOperators {
  @GroupSort
  runningBalance(
    @Key({ group: ['account'], order: ['bookedAt', 'entryId'] }) entries: List<Entry>,
    out: Result<BalancedEntry>,
  ): void {
    let balance = Decimal.ZERO;
    for (const entry of entries) {
      balance = balance.plus(entry.amount);
      out.add({ ...entry, balance });
    }
  }
}

@JobFlow({ name: 'balances' })
export class Balances extends FlowDescription {
  @Import(csv({ basePath: 'ledger', resourcePattern: '*.csv' })) entries!: In<Entry>;
  @Export(csv({ basePath: 'result', resourcePattern: 'balances.csv' })) balances!: Out<BalancedEntry>;

  describe(): void {
    this.balances.add(operators(LedgerOperators).runningBalance(this.entries));
  }
}

@Batch({ name: 'example.ledger', comment: 'The running balance of each account' })
export class Ledger extends BatchDescription {
  describe(): void {
    this.run(Balances).soon();
  }
}

import {
  Batch,
  BatchDescription,
  csv,
  Export,
  FileName,
  fixedWidth,
  FlowDescription,
  Import,
  JobFlow,
  Model,
} from 'sumida';
import { restructure, type Decimal, type Group, type In, type Int, type Out, type PlainDate } from 'sumida';

@Model
export class Payment {
  store!: string;
  day!: PlainDate;
  amount!: Decimal;
}

@Model
export class ReadPayment extends Payment {
  @FileName file!: string;
}

@Model
export class Source {
  file!: string;
}

@Model
export class Trailer {
  kind!: 'T';
  count!: Int;
  total!: Decimal;
}

const bank = fixedWidth({
  basePath: 'bank',
  resourcePattern: 'payments.dat',
  charset: 'CP932',
  format: 'yyyyMMdd',
  pad: '0',
  fields: { store: 8, day: 8, amount: { width: 9, impliedDecimals: 2 } },
  trailerRecord: {
    model: Trailer,
    fields: { kind: 1, count: 6, total: { width: 12, impliedDecimals: 2 } },
    values: (payments: Group<Payment>) => ({ count: payments.count(), total: payments.sum('amount') }),
  },
});

@JobFlow({ name: 'divide' })
export class Divide extends FlowDescription {
  @Import(
    csv({
      basePath: 'in',
      resourcePattern: '**/*.csv',
      rejects: { basePath: 'bad', resourcePattern: '${tag}.csv', limit: 1 },
    }),
  )
  payments!: In<ReadPayment>;
  @Export(
    csv({
      basePath: 'stores',
      resourcePattern: '${tag}-{store}.csv',
      stale: 'keep',
      order: ['-amount'],
      header: false,
    }),
  )
  byStore!: Out<Payment>;
  @Export(csv({ basePath: 'days', resourcePattern: '{day:yyyy/MM}.csv', stale: 'delete', header: false }))
  byDay!: Out<Payment>;
  @Export(csv({ basePath: 'sources', resourcePattern: 'part[0..3].csv', header: false })) sources!: Out<Source>;
  @Export(bank) sent!: Out<Payment>;

  describe(): void {
    const payments = restructure(this.payments, Payment);
    for (const port of [this.byStore, this.byDay, this.sent]) port.add(payments);
    this.sources.add(restructure(this.payments, Source));
  }
}

@JobFlow({ name: 'verify' })
export class Verify extends FlowDescription {
  @Import(bank) sent!: In<Payment>;
  @Export(csv({ basePath: 'verified', resourcePattern: 'all.csv.gz' })) verified!: Out<Payment>;

  describe(): void {
    this.verified.add(this.sent);
  }
}

@Batch({ name: 'payments' })
export class Payments extends BatchDescription {
  describe(): void {
    this.run(Verify).after(this.run(Divide).soon());
  }
}

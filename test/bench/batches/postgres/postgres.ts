import {
  Batch,
  BatchDescription,
  csv,
  Export,
  FlowDescription,
  fromTable,
  Import,
  JobFlow,
  Model,
  toTable,
  type Decimal,
  type In,
  type Int,
  type Out,
  type PlainDateTime,
} from 'sumida';

@Model
export class Payment {
  paymentId!: Int;
  payee!: string;
  paidAt!: PlainDateTime;
  amount!: Decimal;
}

const table = { connection: 'bench', table: 'payments' };

@JobFlow({ name: 'load' })
export class Load extends FlowDescription {
  @Import(csv({ basePath: 'payments', resourcePattern: 'payments.csv' })) source!: In<Payment>;
  @Export(toTable({ ...table, mode: 'append' })) target!: Out<Payment>;

  describe(): void {
    this.target.add(this.source);
  }
}

@JobFlow({ name: 'unload' })
export class Unload extends FlowDescription {
  @Import(fromTable(table)) source!: In<Payment>;
  @Export(csv({ basePath: 'result', resourcePattern: 'payments.csv' })) target!: Out<Payment>;

  describe(): void {
    this.target.add(this.source);
  }
}

@Batch({ name: 'bench.toPostgres', comment: 'From CSV to a table' })
export class LoadBatch extends BatchDescription {
  describe(): void {
    this.run(Load).soon();
  }
}

@Batch({ name: 'bench.fromPostgres', comment: 'From a table to CSV' })
export class UnloadBatch extends BatchDescription {
  describe(): void {
    this.run(Unload).soon();
  }
}

import {
  Batch,
  BatchDescription,
  csv,
  Export,
  FlowDescription,
  Import,
  JobFlow,
  Model,
  type Decimal,
  type PlainDateTime,
  type In,
  type Int,
  type Out,
} from 'sumida';

@Model
export class Payment {
  paymentId!: Int;
  payee!: string;
  paidAt!: PlainDateTime;
  amount!: Decimal;
}

@JobFlow({ name: 'register' })
export class Register extends FlowDescription {
  @Import(csv({ basePath: 'payments', resourcePattern: 'payments.csv' })) payments!: In<Payment>;
  @Export(csv({ basePath: 'result', resourcePattern: 'register.csv', order: ['payee', '-paidAt', 'paymentId'] }))
  register!: Out<Payment>;

  describe(): void {
    this.register.add(this.payments);
  }
}

@Batch({ name: 'bench.sort', comment: 'All payments by payee, the newest first' })
export class RegisterBatch extends BatchDescription {
  describe(): void {
    this.run(Register).soon();
  }
}

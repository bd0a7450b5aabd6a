import {
  Batch,
  BatchDescription,
  csv,
  Export,
  FlowDescription,
  Import,
  JobFlow,
  Model,
  top,
  type Decimal,
  type PlainDateTime,
  type In,
  type Int,
  type Out,
} from 'sumida';

@Model
export class Change {
  changeId!: Int;
  customer!: string;
  changedAt!: PlainDateTime;
  plan!: string;
  creditLimit!: Decimal;
}

@JobFlow({ name: 'current' })
export class CurrentCustomers extends FlowDescription {
  @Import(csv({ basePath: 'customers', resourcePattern: 'changes.csv' })) changes!: In<Change>;
  @Export(csv({ basePath: 'result', resourcePattern: 'current.csv' })) current!: Out<Change>;

  describe(): void {
    this.current.add(top(this.changes, 1, { group: ['customer'], order: ['-changedAt', '-changeId'] }));
  }
}

@Batch({ name: 'bench.latest', comment: 'The latest change to each customer' })
export class CurrentCustomersBatch extends BatchDescription {
  describe(): void {
    this.run(CurrentCustomers).soon();
  }
}

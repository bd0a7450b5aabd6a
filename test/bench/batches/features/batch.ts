import {
  Batch,
  BatchDescription,
  csv,
  Export,
  FlowDescription,
  Import,
  JobFlow,
  Model,
  operators,
  Parameter,
  State,
  Update,
  type Decimal,
  type In,
  type Int,
  type Out,
  type PlainDateTime,
} from 'sumida';
import { StringHandling, TalendDate } from 'sumida/routines';

@Model
export class Order {
  orderId!: Int;
  customer!: string;
  note: string | null = null;
  units!: Int;
  amount!: Decimal;
  orderedAt!: PlainDateTime;
}

export class Labels {
  @Update
  label(order: Order): void {
    const due = TalendDate.addDate(TalendDate.getLastDayOfMonth(order.orderedAt), 30, 'dd');
    const name = StringHandling.LPAD(StringHandling.EREPLACE(order.customer, '[aeiou]', ''), 12, '*');
    order.note = `${StringHandling.UPCASE(name)} ${TalendDate.formatDate('dd/MM/yyyy', due)}`;
  }
}

const input = csv({ basePath: 'in', resourcePattern: '**/*.csv' });

@JobFlow({ name: 'routines' })
export class Labelling extends FlowDescription {
  @Import(input) orders!: In<Order>;
  @Export(csv({ basePath: 'result', resourcePattern: 'orders.csv' })) labelled!: Out<Order>;

  describe(): void {
    this.labelled.add(operators(Labels).label(this.orders));
  }
}

@JobFlow({ name: 'split' })
export class Splitting extends FlowDescription {
  @Import(input) orders!: In<Order>;
  @Export(csv({ basePath: 'result/split', resourcePattern: '{orderId}.csv', stale: 'delete' })) files!: Out<Order>;

  describe(): void {
    this.files.add(this.orders);
  }
}

@JobFlow({ name: 'state' })
export class Keeping extends FlowDescription {
  @Import(input) orders!: In<Order>;
  @State(csv({ basePath: 'state', resourcePattern: 'last.csv' }), { generation: '${day}' }) last!: State<Order>;

  describe(): void {
    this.last.next.add(this.last.previous);
    this.last.next.add(this.orders);
  }
}

@Batch({ name: 'bench.features' })
@Parameter({ key: 'day', default: '000000' })
export class Features extends BatchDescription {
  describe(): void {
    for (const flow of [Labelling, Splitting, Keeping]) this.run(flow).soon();
  }
}

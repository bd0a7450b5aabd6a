import {
  Batch,
  BatchDescription,
  csv,
  Export,
  Extract,
  FlowDescription,
  Import,
  JobFlow,
  Model,
  operators,
  type Decimal,
  type In,
  type Int,
  type Out,
  type PlainDate,
  type Result,
} from 'sumida';

@Model
export class Order {
  orderId!: Int;
  customer!: string;
  orderDate!: PlainDate;
  quantity!: Int | null;
  unitPrice!: Decimal;
  note!: string | null;
}

@Model
export class CleanOrder {
  orderId!: Int;
  customer!: string;
  orderDate!: PlainDate;
  total!: Decimal;
  note!: string | null;
}

@Model
export class RejectedOrder {
  orderId!: Int;
  reason!: 'no quantity' | 'zero quantity' | 'negative quantity';
}

export class OrderOperators {
  @Extract
  cleanse(order: Order, clean: Result<CleanOrder>, rejected: Result<RejectedOrder>): void {
    const { orderId, quantity } = order;
    if (quantity === null) return rejected.add({ orderId, reason: 'no quantity' });
    if (quantity <= 0) return rejected.add({ orderId, reason: quantity === 0 ? 'zero quantity' : 'negative quantity' });
    clean.add({ ...order, customer: order.customer.trim().toUpperCase(), total: order.unitPrice.times(quantity) });
  }
}

@JobFlow({ name: 'cleanse' })
export class Cleanse extends FlowDescription {
  @Import(csv({ basePath: 'orders', resourcePattern: 'orders.csv' })) orders!: In<Order>;
  @Export(csv({ basePath: 'result', resourcePattern: 'clean.csv' })) clean!: Out<CleanOrder>;
  @Export(csv({ basePath: 'result', resourcePattern: 'rejected.csv' })) rejected!: Out<RejectedOrder>;

  describe(): void {
    const [clean, rejected] = operators(OrderOperators).cleanse(this.orders);
    this.clean.add(clean);
    this.rejected.add(rejected);
  }
}

@Batch({ name: 'example.cleanseOrders', comment: 'Tidies orders and sets the unusable ones aside' })
export class CleanseOrders extends BatchDescription {
  describe(): void {
    this.run(Cleanse).soon();
  }
}

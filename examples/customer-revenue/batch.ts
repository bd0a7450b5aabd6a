import {
  Batch,
  BatchDescription,
  Branch,
  csv,
  Decimal,
  Export,
  FlowDescription,
  Import,
  JobFlow,
  Key,
  MasterJoin,
  Model,
  operators,
  stop,
  Summarize,
  type Group,
  type In,
  type Int,
  type Master,
  type Out,
  type PlainDate,
} from 'sumida';

@Model
export class Order {
  orderId!: Int;
  customerId!: Int;
  orderDate!: PlainDate;
  status!: 'OPEN' | 'DONE' | 'VOID';
}

@Model
export class OrderLine {
  orderId!: Int;
  lineNo!: Int;
  quantity!: Int;
  unitPrice!: Decimal;
  discount!: Decimal;
}

@Model
export class Charge {
  customerId!: Int;
  amount!: Decimal;
}

@Model
export class CustomerRevenue {
  customerId!: Int;
  lines!: Int;
  revenue!: Decimal;
}

export class RevenueOperators {
  @Branch
  byStatus(order: Order): 'valid' | 'cancelled' {
    return order.status === 'VOID' ? 'cancelled' : 'valid';
  }

  @MasterJoin
  charge(@Key('orderId') order: Master<Order>, @Key('orderId') line: OrderLine): Charge {
    const amount = line.unitPrice.times(line.quantity).times(Decimal.ONE.minus(line.discount));
    return { customerId: order.customerId, amount };
  }

  @Summarize
  byCustomer(@Key('customerId') charges: Group<Charge>): CustomerRevenue {
    return { customerId: charges.any('customerId'), lines: charges.count(), revenue: charges.sum('amount') };
  }
}

@JobFlow({ name: 'byCustomer' })
export class ByCustomer extends FlowDescription {
  @Import(csv({ basePath: 'orders', resourcePattern: 'orders.csv' })) orders!: In<Order>;
  @Import(csv({ basePath: 'orders', resourcePattern: 'lines.csv' })) lines!: In<OrderLine>;
  @Export(csv({ basePath: 'result', resourcePattern: 'revenue.csv' })) revenue!: Out<CustomerRevenue>;

  describe(): void {
    const op = operators(RevenueOperators);
    const orders = op.byStatus(this.orders);
    const charges = op.charge(orders.valid, this.lines);
    this.revenue.add(op.byCustomer(charges.joined));
    stop(orders.cancelled);
    stop(charges.missed);
  }
}

@Batch({ name: 'example.customerRevenue', comment: 'Revenue by customer, leaving out cancelled orders' })
export class CustomerRevenueBatch extends BatchDescription {
  describe(): void {
    this.run(ByCustomer).soon();
  }
}

import {
  Batch,
  BatchDescription,
  csv,
  env,
  Export,
  FlowDescription,
  Import,
  JobFlow,
  Model,
  rest,
  type Decimal,
  type In,
  type Int,
  type Out,
  type PlainDate,
} from 'sumida';

@Model
class Order {
  orderId!: Int;
  customer!: string;
  totalAmount!: Decimal;
  orderDate!: PlainDate;
}

@JobFlow({ name: 'orders' })
class Orders extends FlowDescription {
  @Import(
    rest({
      baseUrl: env('ORDERS_URL'),
      url: '/orders',
      records: '$.orders[*]',
      fields: { customer: '$.customer.name' },
      paging: { type: 'cursor', param: 'cursor', next: '$.next' },
    }),
  )
  orders!: In<Order>;

  @Export(csv({ basePath: 'result', resourcePattern: 'orders.csv' })) file!: Out<Order>;

  describe(): void {
    this.file.add(this.orders);
  }
}

@Batch({ name: 'bench.rest' })
export class Rest extends BatchDescription {
  describe(): void {
    this.run(Orders).soon();
  }
}

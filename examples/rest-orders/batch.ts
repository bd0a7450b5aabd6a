import {
  Batch,
  BatchDescription,
  Column,
  csv,
  env,
  Export,
  FlowDescription,
  Import,
  JobFlow,
  Model,
  Parameter,
  rest,
  secret,
  type Decimal,
  type In,
  type Int,
  type Out,
  type PlainDate,
} from 'sumida';
import { TalendDate } from 'sumida/routines';

@Model
export class Order {
  @Column('OrderID') id!: Int;
  @Column('Customer') customer!: string;
  @Column('TotalAmount') total!: Decimal;
  @Column('OrderDate') date!: PlainDate;
}

@JobFlow({ name: 'fetchOrders' })
export class FetchOrders extends FlowDescription {
  @Import(
    rest({
      baseUrl: env('ORDERS_URL'),
      url: '/orders',
      auth: { type: 'bearer', token: secret('ORDERS_TOKEN') },
      records: '$.orders[*]',
      fields: { id: '$.order_id', customer: '$.customer_name', total: '$.total_amount', date: '$.order_date' },
    }),
  )
  orders!: In<Order>;

  @Export(csv({ basePath: 'output', resourcePattern: 'orders_${day}.csv' })) file!: Out<Order>;

  describe(): void {
    this.file.add(this.orders);
  }
}

@Batch({ name: 'example.restOrders', comment: 'Orders from a REST API' })
@Parameter({
  key: 'day',
  comment: "The date in the file's name",
  pattern: /\d{8}/,
  default: () => TalendDate.getDate('yyyyMMdd'),
})
export class RestOrders extends BatchDescription {
  describe(): void {
    this.run(FetchOrders).soon();
  }
}

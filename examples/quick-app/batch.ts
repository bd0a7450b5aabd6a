import {
  Batch,
  BatchContext,
  BatchDescription,
  Branch,
  csv,
  Decimal,
  Export,
  FlowDescription,
  Import,
  JobFlow,
  Model,
  operators,
  Parameter,
  PlainDate,
  stop,
  type In,
  type Out,
} from 'sumida';

@Model
export class Order {
  orderId!: string;
  region!: 'east' | 'west';
  amount!: Decimal;
}

export class OrderOperators {
  @Branch
  bySize(order: Order): 'large' | 'other' {
    const region = BatchContext.require('region');
    const inRegion = region === 'all' || region === order.region;
    return inRegion && order.amount.compare(BatchContext.require('minimum', Decimal)) >= 0 ? 'large' : 'other';
  }
}

@JobFlow({ name: 'select' })
export class Select extends FlowDescription {
  @Import(csv({ basePath: 'orders', resourcePattern: '${date}.csv' })) orders!: In<Order>;
  @Export(csv({ basePath: 'result', resourcePattern: '${name}.csv' })) large!: Out<Order>;

  describe(): void {
    const { large, other } = operators(OrderOperators).bySize(this.orders);
    this.large.add(large);
    stop(other);
  }
}

@Batch({ name: 'example.largeOrders', comment: "A day's large orders" })
@Parameter({ key: 'date', comment: 'Business date', type: PlainDate })
@Parameter({ key: 'minimum', comment: 'The least amount that is large', type: Decimal, default: '1000' })
@Parameter({ key: 'region', pattern: /east|west|all/, default: 'all' })
@Parameter({ key: 'name', comment: 'Names the result', default: 'large-orders' })
export class LargeOrdersBatch extends BatchDescription {
  describe(): void {
    this.run(Select).soon();
  }
}

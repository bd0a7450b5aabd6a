import {
  Batch,
  BatchDescription,
  csv,
  Export,
  FlowDescription,
  Import,
  JobFlow,
  Model,
  Key,
  MasterJoin,
  operators,
  stop,
  Summarize,
  type Decimal,
  type Group,
  type Master,
  type PlainDate,
  type In,
  type Int,
  type Out,
} from 'sumida';

@Model
export class Line {
  orderId!: Int;
  productCode!: string;
  quantity!: Int;
  unitPrice!: Decimal;
}

@Model
export class Order {
  orderId!: Int;
  customerId!: Int;
  orderDate!: PlainDate;
}

@Model
export class Customer {
  customerId!: Int;
  name!: string;
  country!: string;
}

@Model
export class Product {
  productCode!: string;
  name!: string;
  category!: string;
  unitCost!: Decimal;
}

@Model
export class MarketMargin {
  country!: string;
  category!: string;
  lines!: Int;
  margin!: Decimal;
  lastOrder!: PlainDate;
}

type LocatedOrder = Order & { country: string };
type LocatedLine = Line & { country: string; orderDate: PlainDate };
type CostedLine = LocatedLine & { category: string; margin: Decimal };

export class MarginOperators {
  @MasterJoin
  joinCustomer(@Key('customerId') customer: Master<Customer>, @Key('customerId') order: Order): LocatedOrder {
    return { ...order, country: customer.country };
  }

  @MasterJoin
  joinOrder(@Key('orderId') order: Master<LocatedOrder>, @Key('orderId') line: Line): LocatedLine {
    return { ...line, country: order.country, orderDate: order.orderDate };
  }

  @MasterJoin
  joinProduct(@Key('productCode') product: Master<Product>, @Key('productCode') line: LocatedLine): CostedLine {
    return { ...line, category: product.category, margin: line.unitPrice.minus(product.unitCost).times(line.quantity) };
  }

  @Summarize
  byMarket(@Key('country', 'category') lines: Group<CostedLine>): MarketMargin {
    return {
      country: lines.any('country'),
      category: lines.any('category'),
      lines: lines.count(),
      margin: lines.sum('margin'),
      lastOrder: lines.max('orderDate'),
    };
  }
}

@JobFlow({ name: 'margins' })
export class Margins extends FlowDescription {
  @Import(csv({ basePath: 'shop', resourcePattern: 'lines.csv' })) lines!: In<Line>;
  @Import(csv({ basePath: 'shop', resourcePattern: 'orders.csv' })) orders!: In<Order>;
  @Import(csv({ basePath: 'shop', resourcePattern: 'customers.csv' })) customers!: In<Customer>;
  @Import(csv({ basePath: 'shop', resourcePattern: 'products.csv' })) products!: In<Product>;
  @Export(csv({ basePath: 'result', resourcePattern: 'margins.csv' })) margins!: Out<MarketMargin>;

  describe(): void {
    const op = operators(MarginOperators);
    const orders = op.joinCustomer(this.customers, this.orders);
    const located = op.joinOrder(orders.joined, this.lines);
    const costed = op.joinProduct(this.products, located.joined);
    this.margins.add(op.byMarket(costed.joined));
    stop(orders.missed, located.missed, costed.missed);
  }
}

@Batch({ name: 'bench.fourjoin', comment: 'Margin by country and category' })
export class MarginsBatch extends BatchDescription {
  describe(): void {
    this.run(Margins).soon();
  }
}

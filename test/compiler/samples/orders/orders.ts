import { Batch, BatchDescription, checkpoint, csv, Decimal, diff, distinct, Export, FlowDescription, FlowPart, Import } from 'sumida';
import { Int, JobFlow, lines, operators, Parameter, PlainDate, project, stop, type In, type Out, type Source } from 'sumida';
import { Customer, Line, Order } from './models.js';
import { Ranking, TaxedPricing } from './operators.js';

export class Parts {
  @FlowPart
  static price(orders: Source<Order>): Source<Order> {
    return operators(TaxedPricing).adjust(Parts.paid(orders), Decimal.of('0.50'), null, 3, ['a', 'b'], 2n);
  }

  @FlowPart
  static paid(orders: Source<Order>): Source<Order> {
    const { paid, open } = operators(TaxedPricing).byStatus(orders);
    operators(TaxedPricing).warn(open);
    return checkpoint(paid);
  }
}

@JobFlow({ name: 'price', retry: { attempts: 3, delaySeconds: 5 } })
export class Price extends FlowDescription {
  @Import(csv({ basePath: 'in/$<region>', resourcePattern: '${date}-*.csv', optional: true, separator: ';' }))
  orders!: In<Order>;
  @Import(csv({ basePath: 'in', resourcePattern: 'customers.csv', header: false })) customers!: In<Customer>;
  @Export(csv({ basePath: 'out', resourcePattern: 'ranked.csv', deletePatterns: ['old-*.csv'] }))
  ranked!: Out<Order & { rank: Int }>;
  @Export(lines({ basePath: 'out', resourcePattern: '${flow_id}-*.txt' })) notes!: Out<Line>;

  describe(): void {
    const op = operators(TaxedPricing);
    this.ranked.add(operators(Ranking<Order>).rank(Parts.price(this.orders)));

    const tiers = op.tier(this.customers, this.orders);
    const { updated, missed } = op.touch(this.customers, tiers.known);
    const [customer, line] = op.apart(missed);
    stop(tiers.new);
    this.notes.add(op.pair(updated, this.customers));
    this.notes.add(op.describe(customer, this.customers));
    this.notes.add(line);
  }
}

@JobFlow({ name: 'compare' })
class Compare extends FlowDescription {
  @Import(csv({ basePath: 'old', resourcePattern: 'ranked.csv' })) before!: In<Order>;
  @Import(csv({ basePath: 'out', resourcePattern: 'ranked.csv' })) after!: In<Order>;
  @Export(csv({ basePath: 'out', resourcePattern: 'changed.csv', columns: ['units', 'customerID'] })) changed!: Out<Order>;

  describe(): void {
    const { added, removed, changed, unchanged } = diff(distinct(this.before), project(this.after, Order), {
      key: ['customerID'],
      ignore: ['seenAt'],
    });
    this.changed.add(changed);
    stop(added, removed, unchanged);
  }
}

@Batch({ name: 'shop.orders', comment: 'Prices orders', parameters: [{ key: 'note', required: false }] })
@Parameter({ key: 'date', type: PlainDate, default: () => PlainDate.from('2026-04-01') })
@Parameter({ key: 'limit', type: Int, pattern: /\d+/i, default: 10 })
export class Orders extends BatchDescription {
  describe(): void {
    const compare = this.run(Compare);
    compare.after(this.run(Price).soon());
  }
}

import { BatchContext, Branch, CoGroup, Convert, GroupSort, Key, Logging, MasterBranch, MasterJoinUpdate, Split, Update } from 'sumida';
import type { Decimal, GroupView, Int, List, Master, PlainDate, Result } from 'sumida';
import type { Customer, Keyed, Line, Order } from './models.js';

export class Ranking<T extends Keyed> {
  @GroupSort
  rank(
    @Key({ group: ['CUSTOMER_ID'], order: ['-units', 'shippedOn NULLS LAST', 'seenAt desc nulls first'] }) rows: Iterable<T>,
    out: Result<T & { rank: Int }>,
  ): void {
    let rank = 0;
    for (const row of rows) out.add({ ...row, rank: ++rank });
  }
}

export class Pricing {
  @Update
  adjust(order: Order, rate: Decimal, from: PlainDate | null, limit: Int, tags: readonly string[], big = 1n): void {
    if (BatchContext.get('mode') === 'gross') order.unitPrice = order.unitPrice.times(this.factor());
  }

  factor(): number {
    return 1;
  }

  @Branch
  byStatus(order: Order): Order['status'] {
    return order.status;
  }

  @MasterBranch
  tier(@Key('customerID') customer: Master<Customer> | null, @Key('customerID') order: Keyed): 'known' | 'new' {
    return customer ? 'known' : 'new';
  }

  @MasterJoinUpdate({ duplicates: 'first' })
  touch(@Key('customerID') customer: Master<Customer>, @Key('customerID') order: Order): void {}

  @CoGroup
  pair(@Key('customerID') orders: Iterable<Order>, @Key('customerID') customers: List<Customer>, out: Result<Line>): void {}

  @Split
  apart(order: Order, customer: Result<Keyed>, line: Result<Line>): void {}

  @Convert()
  describe(order: Keyed, @Key('customerID') customers: GroupView<Customer>): Line {
    return { text: customers.find(order.customerID)[0].name };
  }

  @Logging({ level: 'warn' })
  warn(row: Keyed): string {
    return row.customerID;
  }
}

/** Has no decorator of its own. */
export class TaxedPricing extends Pricing {
  override factor(): number {
    return 1.1;
  }
}

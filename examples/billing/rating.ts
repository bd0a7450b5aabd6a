import {
  csv,
  distinct,
  Export,
  FlowDescription,
  Import,
  JobFlow,
  Key,
  MasterCheck,
  MasterJoin,
  MasterSelection,
  notNull,
  operators,
  restructure,
  Summarize,
  Update,
  type Decimal,
  type Group,
  type In,
  type List,
  type Master,
  type Out,
} from 'sumida';
import { Unbilled, type Charge, type Customer, type Tariff, type Usage } from './models.js';

type MeasuredUsage = Usage & { quantity: Decimal };
type PricedUsage = Omit<Charge, 'amount'>;

export class RatingOperators {
  @MasterCheck
  knownCustomer(@Key('customer') customer: Master<Customer>, @Key('customer') usage: Usage): boolean {
    return true;
  }

  @MasterJoin({ selection: 'tariffInForce' })
  price(@Key('service') tariff: Master<Tariff>, @Key('service') usage: MeasuredUsage): PricedUsage {
    return { customer: usage.customer, service: usage.service, unitPrice: tariff.unitPrice, quantity: usage.quantity };
  }

  /** A customer's own price comes before the list price. */
  @MasterSelection
  tariffInForce(tariffs: List<Tariff>, usage: MeasuredUsage): Tariff | undefined {
    const day = usage.usedAt.toPlainDate();
    const current = tariffs.filter((tariff) => day.isBetween(tariff.validFrom, tariff.validTo));
    return (
      current.find((tariff) => tariff.customer === usage.customer) ?? current.find((tariff) => tariff.customer === null)
    );
  }

  /** Rounds once for each line of the invoice, so that many small readings do not add up to an error. */
  @Summarize
  charge(@Key('customer', 'service', 'unitPrice') usage: Group<PricedUsage>): Charge {
    const unitPrice = usage.any('unitPrice');
    const quantity = usage.sum('quantity');
    const amount = quantity.times(unitPrice).round(2, 'halfExpand');
    return { customer: usage.any('customer'), service: usage.any('service'), unitPrice, quantity, amount };
  }

  @Update
  because(unbilled: Unbilled, reason: string): void {
    unbilled.reason = reason;
  }
}

/** Prices the readings of the customers who are billed on this date. */
@JobFlow({ name: 'rating' })
export class Rating extends FlowDescription {
  @Import(csv({ basePath: 'usage/${date}', resourcePattern: '*.csv' })) usage!: In<Usage>;
  @Import(csv({ basePath: 'master', resourcePattern: 'customers.csv' })) customers!: In<Customer>;
  @Import(csv({ basePath: 'master', resourcePattern: 'tariffs.csv' })) tariffs!: In<Tariff>;

  @Export(
    csv({ basePath: 'result/${date}', resourcePattern: 'charges.csv', order: ['customer', 'service', 'unitPrice'] }),
  )
  charges!: Out<Charge>;
  @Export(csv({ basePath: 'result/${date}', resourcePattern: 'unbilled.csv', order: ['file', 'line'] }))
  unbilled!: Out<Unbilled>;

  describe(): void {
    const op = operators(RatingOperators);
    const measured = notNull(this.usage, 'quantity');
    const known = op.knownCustomer(this.customers, distinct(measured.ok, ['eventId']));
    const priced = op.price(this.tariffs, known.found);
    this.charges.add(op.charge(priced.joined));

    this.unbilled.add(op.because(restructure(measured.missing, Unbilled), 'no quantity'));
    this.unbilled.add(op.because(restructure(known.missed, Unbilled), 'unknown customer'));
    this.unbilled.add(op.because(restructure(priced.missed, Unbilled), 'no tariff'));
  }
}

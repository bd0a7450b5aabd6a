import {
  BatchContext,
  CoGroup,
  confluent,
  csv,
  Decimal,
  Export,
  extend,
  FlowDescription,
  Import,
  JobFlow,
  Key,
  Logging,
  MasterJoinUpdate,
  MasterSelection,
  operators,
  PlainDate,
  type In,
  type List,
  type Master,
  type Out,
  type Result,
} from 'sumida';
import { Purchase, type Offer, type Requirement, type Stock } from './models.js';

export class PurchasingOperators {
  /** Stock goes to the earliest requirements. What it does not cover is a shortage. */
  @CoGroup
  net(
    @Key({ group: ['part'], order: ['neededOn'] }) requirements: Iterable<Requirement>,
    @Key('part') stock: List<Stock>,
    shortages: Result<Requirement>,
  ): void {
    let left = Decimal.sum(stock.map((held) => held.quantity));
    for (const requirement of requirements) {
      const short = requirement.quantity.minus(left);
      if (short.isPositive()) shortages.add({ ...requirement, quantity: short });
      left = Decimal.max(short.negated(), Decimal.ZERO);
    }
  }

  /** Each shortage is an order of its own, in whole lots. */
  @MasterJoinUpdate({ selection: 'bestOffer' })
  placeOrder(
    @Key({ group: ['part'], order: ['unitPrice', 'supplier'] }) offer: Master<Offer>,
    @Key('part') purchase: Purchase,
  ): void {
    purchase.supplier = offer.supplier;
    purchase.orderQuantity = purchase.quantity.dividedBy(offer.lotSize, 0, 'ceil').times(offer.lotSize);
    purchase.orderBy = purchase.neededOn.subtract({ days: offer.leadDays });
  }

  /** The cheapest offer that arrives in time or, if none does, the quickest. */
  @MasterSelection
  bestOffer(offers: List<Offer>, purchase: Purchase): Offer | undefined {
    const daysLeft = BatchContext.require('date', PlainDate).until(purchase.neededOn).days;
    return offers.find((offer) => offer.leadDays <= daysLeft) ?? offers.toSorted((a, b) => a.leadDays - b.leadDays)[0];
  }

  @Logging({ level: 'warn' })
  noSupplier(purchase: Purchase): string {
    return `Nobody offers ${purchase.part}, of which ${purchase.quantity} will be short on ${purchase.neededOn}.`;
  }
}

/** Proposes an order for each requirement that stock does not cover. */
@JobFlow({ name: 'purchasing' })
export class Purchasing extends FlowDescription {
  @Import(csv({ basePath: 'result/${date}', resourcePattern: 'requirements.csv' })) requirements!: In<Requirement>;
  @Import(csv({ basePath: 'stock', resourcePattern: '${date}.csv' })) stock!: In<Stock>;
  @Import(csv({ basePath: 'master', resourcePattern: 'offers.csv' })) offers!: In<Offer>;

  @Export(csv({ basePath: 'result/${date}', resourcePattern: 'purchases.csv', order: ['orderBy NULLS LAST', 'part'] }))
  purchases!: Out<Purchase>;

  describe(): void {
    const op = operators(PurchasingOperators);
    const shortages = op.net(this.requirements, this.stock);
    const { updated, missed } = op.placeOrder(this.offers, extend(shortages, Purchase));
    this.purchases.add(confluent(updated, op.noSupplier(missed)));
  }
}

import {
  BatchContext,
  csv,
  Decimal,
  empty,
  Export,
  Extract,
  FlowDescription,
  Fold,
  Import,
  JobFlow,
  Key,
  MasterJoin,
  operators,
  PlainDate,
  Summarize,
  top,
  type Group,
  type In,
  type Master,
  type Out,
  type Result,
} from 'sumida';
import { Explosion } from './explosion.js';
import {
  Substitute,
  type Component,
  type Demand,
  type MaterialCost,
  type Offer,
  type Part,
  type ProductCost,
} from './models.js';

export class CostingOperators {
  @Extract
  oneOfEachProduct({ part, kind }: Part, out: Result<Demand>): void {
    if (kind !== 'product') return;
    out.add({ product: part, part, quantity: Decimal.ONE, neededOn: BatchContext.require('date', PlainDate) });
  }

  /** One part may go into several assemblies of a product. */
  @Fold({ partial: true })
  merge(@Key('product', 'part') total: Demand, more: Demand): void {
    total.quantity = total.quantity.plus(more.quantity).withoutTrailingZeros();
  }

  /** The standard price is the lowest one offered. */
  @MasterJoin({ duplicates: 'first' })
  price(
    @Key({ group: ['part'], order: ['unitPrice'] }) offer: Master<Offer>,
    @Key('part') demand: Demand,
  ): MaterialCost {
    const { product, part, quantity } = demand;
    return { product, part, quantity, cost: quantity.times(offer.unitPrice).round(2, 'halfExpand') };
  }

  @Summarize
  byProduct(@Key('product') materials: Group<MaterialCost>): ProductCost {
    return { product: materials.any('product'), parts: materials.count(), cost: materials.sum('cost') };
  }
}

/** Works out the material cost of one unit of each product. */
@JobFlow({ name: 'costing' })
export class Costing extends FlowDescription {
  @Import(csv({ basePath: 'master', resourcePattern: 'parts.csv' })) parts!: In<Part>;
  @Import(csv({ basePath: 'master', resourcePattern: 'structure.csv' })) structure!: In<Component>;
  @Import(csv({ basePath: 'master', resourcePattern: 'offers.csv' })) offers!: In<Offer>;

  @Export(csv({ basePath: 'result/${date}', resourcePattern: 'costs.csv', order: ['product'] }))
  costs!: Out<ProductCost>;
  @Export(csv({ basePath: 'result/${date}', resourcePattern: 'cost-drivers.csv', order: ['product', '-cost'] }))
  drivers!: Out<MaterialCost>;
  @Export(
    csv({ basePath: 'result/${date}', resourcePattern: 'unpriced.csv', columns: ['product', 'part', 'quantity'] }),
  )
  unpriced!: Out<Demand>;

  describe(): void {
    const op = operators(CostingOperators);
    // A standard cost follows the design, not this week's shortages.
    const design = { parts: this.parts, structure: this.structure, substitutes: empty(Substitute) };
    const bought = Explosion.toBoughtParts(op.oneOfEachProduct(this.parts), design);
    const { joined, missed } = op.price(this.offers, op.merge(bought));
    this.costs.add(op.byProduct(joined));
    this.drivers.add(top(joined, 2, { group: ['product'], order: ['-cost', 'part'] }));
    this.unpriced.add(missed);
  }
}

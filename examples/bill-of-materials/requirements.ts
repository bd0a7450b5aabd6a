import {
  Convert,
  csv,
  Decimal,
  Export,
  FlowDescription,
  Import,
  JobFlow,
  Key,
  operators,
  Summarize,
  type Group,
  type In,
  type Out,
} from 'sumida';
import { Explosion } from './explosion.js';
import type { Component, Demand, Part, ProductionOrder, Requirement, Substitute } from './models.js';

export class RequirementOperators {
  @Convert
  demandOf(order: ProductionOrder): Demand {
    return { product: order.product, part: order.product, quantity: Decimal.of(order.units), neededOn: order.startsOn };
  }

  @Summarize
  byPartAndDay(@Key('part', 'neededOn') demand: Group<Demand>): Requirement {
    return {
      part: demand.any('part'),
      quantity: demand.sum('quantity').withoutTrailingZeros(),
      neededOn: demand.any('neededOn'),
    };
  }
}

/** Finds the bought parts that the production plan needs, and when. */
@JobFlow({ name: 'requirements' })
export class Requirements extends FlowDescription {
  @Import(csv({ basePath: 'plan', resourcePattern: '${date}.csv' })) orders!: In<ProductionOrder>;
  @Import(csv({ basePath: 'master', resourcePattern: 'parts.csv' })) parts!: In<Part>;
  @Import(csv({ basePath: 'master', resourcePattern: 'structure.csv' })) structure!: In<Component>;
  @Import(csv({ basePath: 'master', resourcePattern: 'substitutes.csv', optional: true })) substitutes!: In<Substitute>;

  @Export(csv({ basePath: 'result/${date}', resourcePattern: 'requirements.csv', order: ['part', 'neededOn'] }))
  requirements!: Out<Requirement>;

  describe(): void {
    const op = operators(RequirementOperators);
    const bought = Explosion.toBoughtParts(op.demandOf(this.orders), this);
    this.requirements.add(op.byPartAndDay(bought));
  }
}

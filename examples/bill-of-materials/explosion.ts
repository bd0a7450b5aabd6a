import {
  Assert,
  Decimal,
  Extract,
  FlowPart,
  iterate,
  Key,
  MasterBranch,
  MasterJoinUpdate,
  confluent,
  operators,
  type GroupView,
  type Master,
  type Result,
  type Source,
  type View,
} from 'sumida';
import type { Component, Demand, Part, Substitute } from './models.js';

/** No product has more levels than this, so a bill that is still growing at this depth contains itself. */
const MAX_LEVELS = 6;

export class ExplosionOperators {
  @MasterJoinUpdate
  substitute(@Key('part') substitute: Master<Substitute>, @Key('part') demand: Demand): void {
    demand.part = substitute.replacement;
  }

  @MasterBranch
  makeOrBuy(@Key('part') part: Master<Part> | null, @Key('part') demand: Demand): 'make' | 'buy' {
    if (part === null) throw new Error(`${demand.product} needs ${demand.part}, which is not in parts.csv.`);
    return part.kind === 'bought' ? 'buy' : 'make';
  }

  @Extract
  components(
    demand: Demand,
    @Key('parent') structure: GroupView<Component>,
    children: Result<Demand>,
    childless: Result<Demand>,
  ): void {
    const lines = structure.find(demand.part).filter((line) => demand.neededOn.isBetween(line.validFrom, line.validTo));
    if (lines.length === 0) childless.add(demand);
    for (const line of lines) {
      const quantity = demand.quantity.times(line.quantity).times(Decimal.ONE.plus(line.scrap));
      children.add({ ...demand, part: line.child, quantity: quantity.withoutTrailingZeros() });
    }
  }

  /** An assembly with no bill would otherwise cost nothing and need nothing. */
  @Assert
  everyAssemblyHasABill(childless: View<Demand>): void {
    const gaps = new Set(childless.map((demand) => `${demand.part} on ${demand.neededOn}`));
    if (gaps.size > 0) throw new Error(`There is no bill of materials for ${[...gaps].join(', ')}.`);
  }
}

/** The tables that say what products are made of. */
export interface Engineering {
  readonly parts: Source<Part>;
  readonly structure: Source<Component>;
  readonly substitutes: Source<Substitute>;
}

export class Explosion {
  /** Replaces each demand by the bought parts at the bottom of its bill. */
  @FlowPart
  static toBoughtParts(demand: Source<Demand>, engineering: Engineering): Source<Demand> {
    return iterate(demand, (level) => Explosion.oneLevel(level, engineering), { max: MAX_LEVELS });
  }

  @FlowPart
  static oneLevel(
    level: Source<Demand>,
    { parts, structure, substitutes }: Engineering,
  ): { again: Source<Demand>; done: Source<Demand> } {
    const op = operators(ExplosionOperators);
    const { updated, missed } = op.substitute(substitutes, level);
    const { make, buy } = op.makeOrBuy(parts, confluent(updated, missed));
    const [children, childless] = op.components(make, structure);
    op.everyAssemblyHasABill(childless);
    return { again: children, done: buy };
  }
}

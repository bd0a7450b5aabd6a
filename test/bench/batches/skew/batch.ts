import {
  Batch,
  BatchDescription,
  csv,
  Export,
  FlowDescription,
  Import,
  JobFlow,
  Model,
  GroupSort,
  Key,
  operators,
  type PlainDateTime,
  type Result,
  type In,
  type Int,
  type Out,
} from 'sumida';

@Model
export class Movement {
  movementId!: Int;
  item!: string;
  movedAt!: PlainDateTime;
  quantity!: Int;
}

@Model
export class StockLevel extends Movement {
  position!: Int;
  level!: Int;
}

export class StockOperators {
  @GroupSort
  track(
    @Key({ group: ['item'], order: ['movedAt', 'movementId'] }) movements: Iterable<Movement>,
    out: Result<StockLevel>,
  ): void {
    let position = 0;
    let level = 0;
    for (const movement of movements) {
      position += 1;
      level += movement.quantity;
      out.add({ ...movement, position, level });
    }
  }
}

@JobFlow({ name: 'levels' })
export class StockLevels extends FlowDescription {
  @Import(csv({ basePath: 'stock', resourcePattern: 'movements.csv' })) movements!: In<Movement>;
  @Export(csv({ basePath: 'result', resourcePattern: 'levels.csv' })) levels!: Out<StockLevel>;

  describe(): void {
    this.levels.add(operators(StockOperators).track(this.movements));
  }
}

@Batch({ name: 'bench.skew', comment: 'The stock of each item after each movement' })
export class StockLevelsBatch extends BatchDescription {
  describe(): void {
    this.run(StockLevels).soon();
  }
}

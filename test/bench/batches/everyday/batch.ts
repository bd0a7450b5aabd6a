import {
  Batch,
  BatchDescription,
  csv,
  Export,
  FlowDescription,
  Import,
  JobFlow,
  operators,
  top,
  type In,
  type Out,
} from 'sumida';
import { Everyday, type Count, type Label, type Line, type Measure, type Total } from './operators.js';

const LINES = csv({ basePath: 'invoices', resourcePattern: 'lines.csv' });
const RESULT = csv({ basePath: 'result', resourcePattern: 'result.csv' });

@JobFlow({ name: 'references' })
export class References extends FlowDescription {
  @Import(LINES) lines!: In<Line>;
  @Export(RESULT) result!: Out<Label>;

  describe(): void {
    this.result.add(operators(Everyday).reference(this.lines));
  }
}

@Batch({ name: 'bench.references' })
export class ReferencesBatch extends BatchDescription {
  describe(): void {
    this.run(References).soon();
  }
}

@JobFlow({ name: 'dates' })
export class Dates extends FlowDescription {
  @Import(LINES) lines!: In<Line>;
  @Export(RESULT) result!: Out<Label>;

  describe(): void {
    this.result.add(operators(Everyday).dueDate(this.lines));
  }
}

@Batch({ name: 'bench.dates' })
export class DatesBatch extends BatchDescription {
  describe(): void {
    this.run(Dates).soon();
  }
}

@JobFlow({ name: 'doubles' })
export class Doubles extends FlowDescription {
  @Import(LINES) lines!: In<Line>;
  @Export(RESULT) result!: Out<Measure>;

  describe(): void {
    this.result.add(operators(Everyday).beforeTax(this.lines));
  }
}

@Batch({ name: 'bench.doubles' })
export class DoublesBatch extends BatchDescription {
  describe(): void {
    this.run(Doubles).soon();
  }
}

@JobFlow({ name: 'months' })
export class Months extends FlowDescription {
  @Import(LINES) lines!: In<Line>;
  @Export(RESULT) result!: Out<Total>;

  describe(): void {
    const op = operators(Everyday);
    this.result.add(op.monthTotal(op.month(this.lines)));
  }
}

@Batch({ name: 'bench.months' })
export class MonthsBatch extends BatchDescription {
  describe(): void {
    this.run(Months).soon();
  }
}

@JobFlow({ name: 'distinct' })
export class Distinct extends FlowDescription {
  @Import(LINES) lines!: In<Line>;
  @Export(RESULT) result!: Out<Count>;

  describe(): void {
    this.result.add(operators(Everyday).customers(this.lines));
  }
}

@Batch({ name: 'bench.distinct' })
export class DistinctBatch extends BatchDescription {
  describe(): void {
    this.run(Distinct).soon();
  }
}

@JobFlow({ name: 'gaps' })
export class Gaps extends FlowDescription {
  @Import(LINES) lines!: In<Line>;
  @Export(RESULT) result!: Out<Count>;

  describe(): void {
    this.result.add(operators(Everyday).gaps(this.lines));
  }
}

@Batch({ name: 'bench.gaps' })
export class GapsBatch extends BatchDescription {
  describe(): void {
    this.run(Gaps).soon();
  }
}

@JobFlow({ name: 'median' })
export class Median extends FlowDescription {
  @Import(LINES) lines!: In<Line>;
  @Export(RESULT) result!: Out<Total>;

  describe(): void {
    this.result.add(operators(Everyday).median(this.lines));
  }
}

@Batch({ name: 'bench.median' })
export class MedianBatch extends BatchDescription {
  describe(): void {
    this.run(Median).soon();
  }
}

@JobFlow({ name: 'largest' })
export class Largest extends FlowDescription {
  @Import(LINES) lines!: In<Line>;
  @Export(RESULT) result!: Out<Line>;

  describe(): void {
    this.result.add(top(this.lines, 10, { group: [], order: ['-amount', 'id'] }));
  }
}

@Batch({ name: 'bench.largest' })
export class LargestBatch extends BatchDescription {
  describe(): void {
    this.run(Largest).soon();
  }
}

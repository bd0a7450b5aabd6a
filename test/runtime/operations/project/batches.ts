import { existsSync, writeFileSync } from 'node:fs';
import {
  Batch,
  BatchContext,
  BatchDescription,
  CoGroup,
  csv,
  Export,
  FlowDescription,
  type Group,
  GroupSort,
  Import,
  type In,
  Int,
  JobFlow,
  Key,
  type List,
  Model,
  operators,
  type Out,
  Parameter,
  PlainDate,
  Report,
  type Result,
  State,
  Summarize,
  Update,
} from 'sumida';

@Model
export class Item {
  name!: string;
  amount!: Int;
}

@Model
export class Total {
  amount!: Int;
}

export class Steps {
  /** An item's name can ask for trouble. */
  @Update
  obey(item: Item): void {
    const [order, ...words] = item.name.split(' ');
    if (order === 'throw') throw new Error(`Cannot take ${words.join(' ')}`);
    if (order === 'say') Report.warn(words.join(' '));
    if (order === 'meet') {
      writeFileSync(words[0], '');
      while (!existsSync(words[1]));
    }
  }

  @Summarize
  total(@Key({ group: [] }) items: Group<Item>): Total {
    return { amount: items.sum('amount') };
  }

  @GroupSort
  showArguments(@Key({ group: [] }) items: List<Item>, out: Result<Item>): void {
    Report.info(`arg1=${BatchContext.get('arg1')} arg2=${BatchContext.get('arg2')} note=${BatchContext.get('note')}`);
    Report.info(`in ${BatchContext.get('batch_id')}/${BatchContext.get('flow_id')}`);
    for (const item of items) out.add(item);
  }

  @CoGroup
  number(
    @Key({ group: [] }) last: List<Total>,
    @Key({ group: [] }) items: List<Item>,
    numbered: Result<Item>,
    next: Result<Total>,
  ): void {
    let counter = 0;
    for (const { amount } of last) counter = amount;
    for (const { name } of items) numbered.add({ name, amount: ++counter });
    next.add({ amount: counter });
  }
}

const items = csv({ basePath: 'in', resourcePattern: 'items.csv' });

abstract class Copy extends FlowDescription {
  abstract source: In<Item>;
  abstract target: Out<Item>;

  describe(): void {
    this.target.add(operators(Steps).obey(this.source));
  }
}

@JobFlow({ name: 'main' })
export class Named extends FlowDescription {
  @Import(items) source!: In<Item>;
  @Export(csv({ basePath: 'result/error/${arg1}', resourcePattern: '$<arg2>.csv' })) target!: Out<Item>;

  describe(): void {
    this.target.add(operators(Steps).showArguments(this.source));
  }
}

@Batch({ name: 'named', comment: 'Names its output' })
@Parameter({ key: 'date', comment: 'Business date', type: PlainDate, default: '2026-04-01' })
@Parameter({ key: 'region', pattern: /east|west/i, required: false })
@Parameter({ key: 'limit', type: Int, required: false })
export class NamedBatch extends BatchDescription {
  describe(): void {
    this.run(Named).soon();
  }
}

@JobFlow({ name: 'main' })
export class Publish extends FlowDescription {
  @Import(items) source!: In<Item>;
  @Export(csv({ basePath: 'a', resourcePattern: 'items.csv', deletePatterns: ['old-*.csv', 'archive'] }))
  copy!: Out<Item>;
  @Export(csv({ basePath: 'a', resourcePattern: 'part-*.csv' })) parts!: Out<Item>;
  @Export(csv({ basePath: 'b', resourcePattern: 'total.csv' })) total!: Out<Total>;

  describe(): void {
    const op = operators(Steps);
    const checked = op.obey(this.source);
    this.copy.add(checked);
    this.parts.add(checked);
    this.total.add(op.total(checked));
  }
}

@Batch({ name: 'publish' })
export class PublishBatch extends BatchDescription {
  describe(): void {
    this.run(Publish).soon();
  }
}

@JobFlow({ name: 'main' })
export class Move extends Copy {
  @Import(csv({ basePath: '${from}', resourcePattern: '${file}.csv' })) source!: In<Item>;
  @Export(csv({ basePath: '${to}', resourcePattern: '${as}.csv' })) target!: Out<Item>;
}

@Batch({ name: 'copy' })
@Parameter({ key: 'from', default: 'in' })
@Parameter({ key: 'file', default: 'items' })
@Parameter({ key: 'to', default: 'out' })
@Parameter({ key: 'as', default: 'items' })
export class CopyBatch extends BatchDescription {
  describe(): void {
    this.run(Move).soon();
  }
}

@JobFlow({ name: 'first' })
export class First extends Copy {
  @Import(csv({ basePath: 'in', resourcePattern: 'item*.csv' })) source!: In<Item>;
  @Export(csv({ basePath: 'work', resourcePattern: '${stamp}.csv' })) target!: Out<Item>;
}

@JobFlow({ name: 'second' })
export class Second extends Copy {
  @Import(csv({ basePath: 'in', resourcePattern: 'second.csv' })) source!: In<Item>;
  @Export(csv({ basePath: 'side', resourcePattern: 'second.csv' })) target!: Out<Item>;
}

@JobFlow({ name: 'third' })
export class Third extends Copy {
  @Import(csv({ basePath: 'work', resourcePattern: '${stamp}.csv' })) source!: In<Item>;
  @Export(csv({ basePath: 'out', resourcePattern: 'third.csv' })) target!: Out<Item>;
}

@Batch({ name: 'three' })
@Parameter({ key: 'stamp', default: () => `s${process.hrtime.bigint()}` })
export class ThreeBatch extends BatchDescription {
  describe(): void {
    this.run(Third).after(this.run(Second).after(this.run(First).soon()));
  }
}

@Batch({ name: 'pair' })
@Parameter({ key: 'stamp', default: 'first' })
export class PairBatch extends BatchDescription {
  describe(): void {
    this.run(First).soon();
    this.run(Second).soon();
  }
}

@JobFlow({ name: 'main', retry: { attempts: 3, delaySeconds: 0.01 } })
export class Stubborn extends Copy {
  @Import(items) source!: In<Item>;
  @Export(csv({ basePath: 'out', resourcePattern: 'items.csv' })) target!: Out<Item>;
}

@Batch({ name: 'stubborn', strict: false })
export class StubbornBatch extends BatchDescription {
  describe(): void {
    this.run(Stubborn).soon();
  }
}

@JobFlow({ name: 'main' })
export class Invoice extends FlowDescription {
  @Import(items) source!: In<Item>;
  @State(csv({ basePath: 'state', resourcePattern: 'last.csv' }), { generation: '${date}' }) last!: State<Total>;
  @Export(csv({ basePath: 'out', resourcePattern: '${date}.csv' })) invoices!: Out<Item>;

  describe(): void {
    const [numbered, next] = operators(Steps).number(this.last.previous, this.source);
    this.invoices.add(numbered);
    this.last.next.add(next);
  }
}

@Batch({ name: 'invoice' })
@Parameter({ key: 'date', type: PlainDate })
export class InvoiceBatch extends BatchDescription {
  describe(): void {
    this.run(Invoice).soon();
  }
}

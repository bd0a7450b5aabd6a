import {
  Assert, Batch, BatchContext, BatchDescription, Branch, Column, confluent, Convert, csv, defineExporter, defineImporter,
  Export, FileName, FlowDescription, FlowPart, Import, Instant, JobFlow, Key, MasterJoinUpdate, Model, operators, Parameter,
  PlainDate, RecordNumber, Report, State, stop, Summarize, Update,
  type Decimal, type Group, type In, type Int, type Master, type Out, type PlainDateTime, type Source, type View,
} from 'sumida';

@Model
export class Everything {
  id!: Int;
  @Column('名前') name!: string;
  noteText!: string | null;
  kind!: 'shop' | 'web';
  big!: bigint;
  ratio!: number | null;
  flag!: boolean;
  price!: Decimal;
  day!: PlainDate;
  time!: PlainDateTime;
  moment!: Instant;
}

@Model
export class Sale {
  id!: Int;
  store!: string;
  amount!: Decimal;
  note!: string | null;
}

@Model
export class Store {
  store!: string;
  city!: string;
}

@Model
export class Total {
  store!: string;
  amount!: Decimal;
  count!: Int;
}

/** Reads the file of `Total`, by other names and types. */
@Model
export class Posting {
  count!: string;
  @Column('store') account!: string;
  @FileName file!: string;
  @RecordNumber position!: Int;
}

@Model
export class Stamp {
  byNow!: Instant;
  byConstructor!: Instant;
  day!: PlainDate;
}

export class ShopOperators {
  @MasterJoinUpdate
  locate(@Key('store') store: Master<Store>, @Key('store') sale: Sale): void {
    sale.note = store.city;
  }

  @Branch
  bySign(sale: Sale): 'sale' | 'refund' {
    if (sale.id < 0) throw new Error('An id cannot be negative');
    return sale.amount.isNegative() ? 'refund' : 'sale';
  }

  @Update
  mark(sale: Sale, note: string): void {
    sale.note = note;
  }

  @Update
  announce(sale: Sale): void {
    Report.warn(`Sale ${sale.id} of ${BatchContext.require('date', PlainDate)} in ${BatchContext.get('flow_id')}`);
  }

  @Summarize
  total(@Key('store') sales: Group<Sale>): Total {
    return { store: sales.any('store'), amount: sales.sum('amount'), count: sales.count() };
  }

  @Convert
  stamp(_sale: Sale): Stamp {
    const byNow = Instant.fromEpochMilliseconds(Date.now());
    return { byNow, byConstructor: Instant.from(new Date().toISOString()), day: byNow.toPlainDate('Asia/Tokyo') };
  }

  @Assert
  notEmpty(sales: View<Sale>): void {
    if (sales.length === 0) throw new Error('No sales');
  }
}

export class ShopParts {
  @FlowPart
  static marked(sales: Source<Sale>): Source<Sale> {
    const op = operators(ShopOperators);
    const { sale, refund } = op.bySign(sales);
    return confluent(op.mark(sale, 'sale'), op.mark(refund, 'refund'));
  }
}

const file = (resourcePattern: string) => csv({ basePath: 'shop', resourcePattern });

@JobFlow({ name: 'totals' })
export class Totals extends FlowDescription {
  @Import(file('sales/${date}.csv')) sales!: In<Sale>;
  @Import(file('stores.csv')) stores!: In<Store>;
  @Export(file('totals/${date}.csv')) totals!: Out<Total>;
  @Export(file('unknown.csv')) unknown!: Out<Sale>;

  describe(): void {
    const op = operators(ShopOperators);
    const { updated, missed } = op.locate(this.stores, this.sales);
    this.totals.add(op.total(ShopParts.marked(updated)));
    this.unknown.add(op.announce(missed));
  }
}

@JobFlow({ name: 'post' })
export class Post extends FlowDescription {
  @Import(file('totals/*.csv')) totals!: In<Posting>;
  @Import(file('unknown.csv')) unknown!: In<Sale>;
  @Import(file('totals/1999-12-31.csv')) old!: In<Total>;
  @Export(file('posted.csv')) posted!: Out<Posting>;
  @Export(file('old.csv')) copied!: Out<Total>;
  @State(file('open.csv'), { generation: '${date}' }) open!: State<Sale>;

  describe(): void {
    this.posted.add(this.totals);
    this.copied.add(this.old);
    this.open.next.add(confluent(this.open.previous, this.unknown));
  }
}

@Batch({ name: 'shop' })
@Parameter({ key: 'date', type: PlainDate })
export class Shop extends BatchDescription {
  describe(): void {
    this.run(Post).after(this.run(Totals).soon());
  }
}

@JobFlow({ name: 'check' })
export class Check extends FlowDescription {
  @Import(file('sales.csv')) sales!: In<Sale>;

  describe(): void {
    operators(ShopOperators).notEmpty(this.sales);
  }
}

function touched(): never {
  throw new Error('A tester reached a connector');
}

const source = defineImporter<{ table?: string; query?: string }>({ name: 'source', split: touched, read: touched });
const sink = defineExporter<{ table: string }>({ name: 'sink', open: touched });

@JobFlow({ name: 'load' })
export class Load extends FlowDescription {
  @Import(
    source({
      query: 'new sales',
      filterRecord: (sale: Sale) => sale.store !== 'test',
      rejects: { basePath: 'shop', resourcePattern: 'rejects.csv', limit: 1 },
    }),
  )
  sales!: In<Sale>;
  @Export(sink({ table: 'sales' })) table!: Out<Sale>;
  @Export(file('part-*.csv')) parts!: Out<Sale>;

  describe(): void {
    this.table.add(this.sales);
    this.parts.add(this.sales);
  }
}

@JobFlow({ name: 'unload' })
export class Unload extends FlowDescription {
  @Import(source({ table: 'sales' })) table!: In<Sale>;
  @Import(source({ query: 'all sales' })) query!: In<Sale>;
  @Import(file('part-00001.csv')) part!: In<Sale>;
  @Export(file('table.csv')) fromTable!: Out<Sale>;
  @Export(file('query.csv')) fromQuery!: Out<Sale>;

  describe(): void {
    this.fromTable.add(this.table);
    this.fromQuery.add(this.query);
    stop(this.part);
  }
}

@Batch({ name: 'tables' })
export class Tables extends BatchDescription {
  describe(): void {
    this.run(Unload).after(this.run(Load).soon());
  }
}

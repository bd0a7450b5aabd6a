import {
  Batch,
  BatchDescription,
  csv,
  Export,
  FileName,
  FlowDescription,
  Import,
  type In,
  JobFlow,
  Model,
  operators,
  type Out,
  Convert,
} from 'sumida';

@Model
export class Row {
  name!: string;
  @FileName file!: string;
}

@Model
export class Source {
  name!: string;
  source!: string;
}

export class Steps {
  @Convert
  source(row: Row): Source {
    return { name: row.name, source: row.file };
  }
}

@JobFlow({ name: 'main' })
export class Sources extends FlowDescription {
  @Import(csv({ basePath: 'in', resourcePattern: '**/*.{csv|gz}' })) rows!: In<Row>;
  @Export(csv({ basePath: 'out', resourcePattern: 'sources.csv' })) sources!: Out<Source>;

  describe(): void {
    const sources = operators(Steps).source(this.rows);
    this.sources.add(sources);
  }
}

@Batch({ name: 'sources' })
export class SourcesBatch extends BatchDescription {
  describe(): void {
    this.run(Sources).soon();
  }
}

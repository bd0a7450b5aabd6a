/** Where a port's files are. `${name}` and `$<name>` stand for batch arguments, and `$$` for a dollar sign. */
export interface FileOptions {
  /** A folder, relative to the run's root or under a mount. */
  readonly basePath: string;
  /** The files within that folder. An import may use `*`, `**` and `{a|b}`; an export may use `*` for parts. */
  readonly resourcePattern: string;
  /** For an import: no matching file means no records, rather than an error. */
  readonly optional?: boolean;
  /** For an export: terms such as `'a'`, `'-a'` and `'a DESC NULLS LAST'`. */
  readonly order?: readonly string[];
  /** For an export: files within the base path to delete when the output is published. */
  readonly deletePatterns?: readonly string[];
}

/** The options of `csv`. */
export interface CsvOptions extends FileOptions {
  /** For an export: the fields to write, in order. The default is all of them. */
  readonly columns?: readonly string[];
  /** Whether the first row names the columns. The default is true. */
  readonly header?: boolean;
  /** One character. The default is a comma on writing; on reading, the comma, semicolon or tab of the header. */
  readonly separator?: string;
}

/** What `csv` and `lines` return. */
export interface FileDescription {
  readonly format: 'csv' | 'lines';
  readonly options: CsvOptions;
}

/** What `@Import` takes. */
export type ImportDescription = FileDescription;

/** What `@Export` takes. */
export type ExportDescription = FileDescription;

/** CSV files in UTF-8. */
export function csv(options: CsvOptions): FileDescription {
  return { format: 'csv', options };
}

/** Text files in UTF-8. Each line is a record, whose model has one `string` column. */
export function lines(options: FileOptions): FileDescription {
  return { format: 'lines', options };
}

import type { PortField } from '../../../dsl/io/index.js';
import type { Sql } from './sql.js';

/** Some rows of a table or a query. */
export interface Selection {
  /** What follows FROM. It names its rows `q`. */
  readonly source: Sql;
  readonly fields: readonly PortField[];
}

/** Takes whole rows in the form `TO_DATABASE`. */
export interface Loader {
  write(rows: Uint8Array): Promise<void>;
  end(): Promise<void>;
}

/** What a column would change without a word. */
export interface ColumnLimit {
  /** As the database names it. */
  readonly type: string;
  /** Matches the text of a value that it cannot hold. It has no anchors, so that it can also sift many rows at once. */
  readonly loses: RegExp;
}

/** One open connection, whose time zone is UTC. It does one thing at a time. */
export interface Database {
  readonly type: 'postgres' | 'mysql' | 'sqlite';
  quote(name: string): string;
  /** Returns any rows, as arrays. */
  run(statement: Sql | string): Promise<unknown[][]>;
  /** Starts a transaction that only reads, and sees a single moment. */
  beginSnapshot(): Promise<void>;
  beginWriting(): Promise<void>;
  /** The rows in the form `FROM_DATABASE`. */
  read(selection: Selection): AsyncIterable<Uint8Array>;
  /** One for each field. Throws if the table cannot take part in a transaction. */
  limitsOf(table: string, fields: readonly PortField[]): Promise<(ColumnLimit | undefined)[]>;
  /** `table` is quoted. */
  load(table: string, fields: readonly PortField[]): Promise<Loader>;
  /** Rolls back what has not been committed, even in the middle of a statement. */
  close(): void;
}

/** Matches a fraction with more than so many digits that count. Only a `number` is ever written with an exponent. */
export const finerThan = (digits: number, { type }: PortField): RegExp =>
  new RegExp(`\\.\\d{${digits}}0*[1-9]${type === 'number' && digits < 7 ? '|\\de-\\d' : ''}`);

/** Matches a time of day other than midnight. */
export const TIME_OF_DAY = /\d[ T][0:.]*[1-9]/;

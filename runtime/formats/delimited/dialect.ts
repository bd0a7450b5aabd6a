import * as abi from '../../kernel/abi.js';
import type { Field, FieldType } from '../../plan/model.js';
import type { Format } from '../../plan/plan.js';

/** The bytes that give a text file its structure. */
export interface Dialect {
  readonly separator: number;
  readonly quote: number;
}

export const LF = 10;
export const CR = 13;
const QUOTE = 34;

/** How the format is written. On reading, the header may show another separator. */
export function dialectOf(format: Format): Dialect {
  if (format.kind === 'lines') return { separator: abi.NO_BYTE, quote: abi.NO_BYTE };
  return { separator: (format.separator ?? ',').charCodeAt(0), quote: QUOTE };
}

export const COLUMN_TYPES: Record<FieldType, number> = {
  string: abi.STRING_COLUMN,
  int: abi.INT_COLUMN,
  bigint: abi.BIGINT_COLUMN,
  number: abi.NUMBER_COLUMN,
  boolean: abi.BOOLEAN_COLUMN,
  decimal: abi.DECIMAL_COLUMN,
  date: abi.DATE_COLUMN,
  datetime: abi.DATETIME_COLUMN,
  instant: abi.INSTANT_COLUMN,
};

/**
 * A row of nothing but separators is taken for a blank row, so a record with nothing in it gets `""` in a column where
 * that means the same as an empty cell. Without such a column (-1) there is no other way to write it, so it is a record.
 */
export const emptyMarkColumn = (columns: readonly Field[]): number =>
  columns.findIndex(({ type, nullable }) => type !== 'string' || !nullable);

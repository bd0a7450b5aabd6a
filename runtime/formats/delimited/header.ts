import { JobError } from '../../engine/job-error.js';
import type { Field, Model } from '../../plan/model.js';
import type { Format } from '../../plan/plan.js';
import { dialectOf, type Dialect } from './dialect.js';
import type { TextFile } from './text-file.js';
import type { Tokenizer } from './tokenizer.js';

/** A header usually lies within the first of these, and must within the last. */
const SEARCHED_BYTES = [4 << 10, 1 << 20];
/** So many rows of titles and notes may stand above it. */
const MOST_TITLE_ROWS = 50;
const SEPARATORS = [',', ';', '\t'];
const BOM = '\ufeff';

/** How one file is laid out. */
export interface Heading {
  readonly dialect: Dialect;
  /** The position of its first record. */
  readonly dataStart: number;
  /** The names of all its columns. */
  readonly names: readonly string[];
  /** For each of the model's columns, its index in the file. */
  readonly indexes: readonly number[];
}

export const columnsOf = (model: Model): Field[] => model.fields.filter((field) => !field.pseudo);

export function readHeading(file: TextFile, tokenizer: Tokenizer, format: Format, model: Model): Heading {
  const { size, path } = file.input;
  const columns = columnsOf(model);
  let closest: { names: string[]; missing: Field[] } | undefined;

  for (const searched of SEARCHED_BYTES) {
    const end = file.load(0, Math.min(size, searched));
    const first = file.addressOf(0);
    const start = first + (size >= 3 && tokenizer.text(first, first + 3, dialectOf({ kind: 'lines' })) === BOM ? 3 : 0);
    if (format.kind === 'lines' || !format.header) {
      return {
        dialect: dialectOf(format),
        dataStart: start - first,
        names: columns.map(({ column }) => column),
        indexes: columns.map((_, i) => i),
      };
    }

    const searches = (format.separator ? [format.separator] : SEPARATORS).map((separator) => ({
      dialect: dialectOf({ ...format, separator }),
      at: start,
    }));
    for (let row = 0; row <= MOST_TITLE_ROWS; row++) {
      for (const search of searches) {
        const record = tokenizer.record(search.at, end, search.dialect);
        if (!record) continue;
        const { cells: names } = record;
        const matches = matchColumns(columns, names);
        const missing = columns.filter((_, i) => matches[i].length === 0);
        if (missing.length === 0) {
          file.checkEncoding(start, record.end);
          const repeated = matches.findIndex(({ length }) => length > 1);
          if (repeated >= 0)
            throw file.errorAt(
              search.at,
              `The header has the column '${columns[repeated].column}' more than once. Rename or remove one of them.`,
            );
          return {
            dialect: search.dialect,
            dataStart: Math.min(size, record.end - first),
            names,
            indexes: matches.map(([index]) => index),
          };
        }
        if (!closest || missing.length < closest.missing.length) closest = { names, missing };
        if (row === 0 && search === searches[0]) file.checkEncoding(start, record.end);
        search.at = record.end;
      }
    }
    if (size <= searched) break;
  }

  const wanted = (fields: readonly Field[]): string => fields.map(({ column }) => `'${column}'`).join(', ');
  if (size === 0)
    throw new JobError(`${path} is empty. A file with no records still needs its header: ${wanted(columns)}.`);
  const found = closest
    ? ` It has: ${closest.names
        .slice(0, 30)
        .map((name) => `'${name.slice(0, 60)}'`)
        .join(', ')}.`
    : '';
  throw new JobError(
    `${path}: The header lacks ${wanted(closest?.missing ?? columns)}, which ${model.name} needs.${found} ` +
      "Correct the header, give the field the file's name with @Column, or set header: false if there is none.",
  );
}

const simplified = (name: string): string =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_.-]|^"|"$/g, '');

/** For each column, where the header has it: by its exact name if possible, or else ignoring case and spacing. */
function matchColumns(columns: readonly Field[], names: readonly string[]): number[][] {
  const exact = indexesBy(names, (name) => name);
  // A name that is exactly one column's is never loosely another's.
  const claimed = new Set(columns.map(({ column }) => column));
  let loose: Map<string, number[]> | undefined;
  return columns.map(({ column, name }) => {
    if (exact.has(column)) return exact.get(column)!;
    loose ??= indexesBy(names, (found) => (claimed.has(found) ? '' : simplified(found.trim())));
    return (simplified(column) && loose.get(simplified(column))) || loose.get(simplified(name)) || [];
  });
}

function indexesBy(names: readonly string[], keyOf: (name: string) => string): Map<string, number[]> {
  const indexes = new Map<string, number[]>();
  names.forEach((name, i) => {
    const key = keyOf(name);
    if (!indexes.get(key)?.push(i)) indexes.set(key, [i]);
  });
  return indexes;
}

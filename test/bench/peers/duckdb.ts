import { join } from 'node:path';
import { inRepository } from '../harness/repository.js';
import type { Bench, Contestant, Limits } from '../harness/types.js';

export interface SqlFiles {
  /** Reads an input with the given column types and no sniffing. `options` add to the usual ones or replace them. */
  csv(path: string, columns: string, options?: Readonly<Record<string, string>>): string;
  /** Writes a query's result as an output. */
  copy(query: string, file: string): string;
}

/** The statements of a job. */
export type Sql = (files: SqlFiles) => string[];

/** The planner cannot count the rows of a CSV file, and may build a hash table from the large side. */
export const JOIN_AS_WRITTEN = "set disabled_optimizers = 'join_order,build_side_probe_side'";

const quote = (text: string): string => `'${text.replaceAll("'", "''")}'`;

/** The command that runs a job's SQL on the files under `data`. */
export function duckdb(sql: Sql, data: string, { out }: Bench, { threads, memory }: Limits): Contestant {
  const statements = sql({
    csv(path, columns, options) {
      const all = { auto_detect: 'false', header: 'true', delim: "','", quote: `'"'`, escape: `'"'`, ...options };
      const settings = Object.entries(all).map(([name, value]) => `${name} = ${value}`);
      return `read_csv(${quote(join(data, path))}, ${settings.join(', ')}, columns = {${columns}})`;
    },
    copy: (query, file) => `copy (${query}) to ${quote(join(out, file))} (header)`,
  });
  return {
    name: 'DuckDB',
    command: [
      process.execPath,
      inRepository('test/bench/peers/duckdb.cjs'),
      ...(threads ? [`set threads = ${threads}`] : []),
      // Sumida's M and G are powers of two.
      ...(memory ? [`set memory_limit = ${quote(`${memory}iB`)}`] : []),
      ...statements,
    ],
  };
}

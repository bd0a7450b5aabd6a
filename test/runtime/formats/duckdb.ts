import { join } from 'node:path';
import fs from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import { folder } from './harness.js';

export async function query(sql: string) {
  const instance = await DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false' });
  const connection = await instance.connect();
  try {
    return (await connection.runAndReadAll(sql)).getRowsJS() as string[][];
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}

/** A query's result as a Parquet file that DuckDB wrote. */
export async function parquetOf(select: string, settings = '') {
  const path = join(folder(), 'data.parquet');
  await query(`copy (${select}) to '${path}' (format parquet${settings && `, ${settings}`})`);
  return fs.readFileSync(path);
}

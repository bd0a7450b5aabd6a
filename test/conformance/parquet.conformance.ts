import fs from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { parquet } from '../../dsl/index.js';
import { query } from '../runtime/formats/duckdb.js';
import { read } from '../runtime/formats/harness.js';

const ROOT = fileURLToPath(new URL('../../../shared/conformance', import.meta.url));

/** By DuckDB's type: the field's, and what DuckDB casts it to, so that the two are spelled alike. */
const TYPES = {
  BOOLEAN: ['boolean', 'varchar'],
  INTEGER: ['int', 'varchar'],
  BIGINT: ['bigint', 'varchar'],
  UBIGINT: ['decimal', 'varchar'],
  DECIMAL: ['decimal', 'varchar'],
  FLOAT: ['number', 'double'],
  DOUBLE: ['number', 'double'],
  DATE: ['date', 'varchar'],
  TIMESTAMP: ['datetime', 'varchar'],
  VARCHAR: ['string', 'varchar'],
  BLOB: ['string', 'varchar'],
};

for (const folder of ['parquet', 'asakusa/parquet'])
  describe(`${folder}, as DuckDB reads it`, () => {
    const names = fs.readdirSync(join(ROOT, folder)).filter((name) => name.endsWith('.parquet'));
    it('has files', () => expect(names).not.to.eql([]));
    for (const name of names)
      it(name, async () => {
        const path = join(ROOT, folder, name);
        const source = `read_parquet('${path}', binary_as_string = true)`;
        const columns = (await query(`describe from ${source}`)).map(([column, type]) => [
          column,
          ...TYPES[type.split('(')[0]],
        ]);
        const expected = await query(
          `select ${columns.map(([column, , cast]) => `"${column}"::${cast}`)} from ${source}`,
        );
        const fields = columns.map(([column, type]) => `${column.trim()}:${type}?`).join(' ');
        expect(expected).not.to.eql([]);
        expect(await read(fields, fs.readFileSync(path), {}, { format: parquet })).to.eql(
          expected.map((row) => row.map((value) => (value === null ? null : String(value)))),
        );
      });
  });

import fs from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { csv, parquet } from '../../../dsl/index.js';
import { parquetOf, query } from './duckdb.js';
import { copy, failure, folder, place, read, write } from './harness.js';

const as = { format: parquet, engine: 'plain' };

describe('Parquet files', () => {
  const MANY = `select i::int n, 'w' || i % 7 word, case when i % 3 > 0 then 'é' || i end note, (i / 100 - 50)::decimal(12, 2) cost,
    (i % 5 * 1000000000000)::bigint big, date '1969-12-25' + (i % 40)::int d from range(12000) t(i)`;
  for (const settings of ['snappy', 'zstd', 'gzip', 'brotli', 'lz4', 'uncompressed', 'snappy, parquet_version v2'])
    it(`reads DuckDB's row groups with ${settings}`, async () => {
      const file = await parquetOf(MANY, `row_group_size 4096, compression ${settings}`);
      expect(await read('n:int word note? cost:decimal big:bigint d:date', file, {}, as)).to.eql(
        await query(`select columns(*)::varchar from (${MANY})`),
      );
    });

  it('keeps every digit', async () => {
    const file = await parquetOf(`select -1234567890123456789012345678.0123456789::decimal(38, 10) a,
      18446744073709551615::ubigint b, 4294967295::uinteger c, timestamp '0001-01-01 00:00:00.000001' d,
      '2026-04-01 09:00:00+09'::timestamptz e, '1969-12-31 23:59:59.999'::timestamp_ms f, time '01:02:03.5' g,
      '00112233-4455-6677-8899-aabbccddeeff'::uuid h, '2026/4/1' i, 7 j`);
    expect(await read('a:decimal b:decimal c:int d:datetime e:instant f:datetime g h i:date j', file, {}, as)).to.eql([
      [
        ...['-1234567890123456789012345678.0123456789', '18446744073709551615', '4294967295'],
        ...['0001-01-01 00:00:00.000001', '2026-04-01T00:00:00Z', '1969-12-31 23:59:59.999', '01:02:03.5'],
        ...['00112233-4455-6677-8899-aabbccddeeff', '2026-04-01', '7'],
      ],
    ]);
  });

  for (const [value, field, message] of [
    ['9007199254740993', 'a:int', /row 1.*An Int must be within/],
    ['1.5', 'a:int', /whole number/],
    ['null::int', 'a:int', /needs a value/],
    ["'2026-04-01 00:00:00.000000001'::timestamp_ns", 'a:datetime', /000000001/],
    ["'2026-04-01 00:00:00Z'::timestamptz", 'a:datetime', /offset from UTC would be lost/],
    ["'infinity'::date", 'a:date', /outside the years/],
    ["'\\xff'::blob", 'a', /not UTF-8/],
    ['[1, 2]', 'a', /holds lists or structs/],
    ['1', 'b:int?', /no column 'b' among a/],
  ] as const)
    it(`refuses ${value} as ${field}`, async () =>
      expect(await failure(read(field, await parquetOf(`select ${value} a`), {}, as))).to.match(message));

  it('reads only the columns that the job uses, whatever their place and spelling', async () => {
    const file = await parquetOf(`select {x: 1, y: [2]} s, 'bad' unused, 5 "Unit Price"`);
    const files = { data: file };
    const to = csv({ ...place(), columns: ['unit_price'] });
    const { written } = await copy('unused:int unit_price:int', {
      from: parquet(place()),
      files,
      to,
      used: ['unit_price'],
    });
    expect(String(written.data)).to.equal('unit_price\n5\n');
  });

  it('refuses a file that is cut short, or is not Parquet', async () => {
    for (const file of [(await parquetOf('select 1 a')).subarray(0, -3), 'a\n1\n', ''])
      expect(await failure(read('a:int', file, {}, as))).to.match(/^data: It cannot be read as Parquet/);
  });

  it('writes what DuckDB reads with the same types and values', async () => {
    const fields = 's? i:int b:bigint n:number t:boolean? c:decimal w:decimal d:date l:datetime u:instant';
    const record = ['日本', '-5', '9223372036854775807', '0.1', 'true', '-1.5', '-2', '0001-01-01'];
    const times = ['9999-12-31 23:59:59.999999', '2026-04-01T00:00:00Z'];
    const path = join(folder(), 'data');
    const options = { scale: 2, fields: { w: { scale: 20 } } };
    fs.writeFileSync(path, await write(fields, [[...record, ...times]], options, as));
    expect((await query(`select column_type from (describe from read_parquet('${path}'))`)).join()).to.equal(
      'VARCHAR,BIGINT,BIGINT,DOUBLE,BOOLEAN,DECIMAL(18,2),DECIMAL(38,20),DATE,TIMESTAMP,TIMESTAMP WITH TIME ZONE',
    );
    expect(
      await query(`select columns(* exclude u)::varchar, epoch(u)::bigint::varchar from read_parquet('${path}')`),
    ).to.eql([[...record.slice(0, 5), '-1.50', `-2.${'0'.repeat(20)}`, record[7], times[0], '1775001600']]);
  });

  it('writes the same row groups on any number of threads', async () => {
    const rows = Array.from({ length: 140_000 }, (_, i) => `${i},${i % 3 ? i % 2 === 0 : ''}\n`);
    const job = { files: { data: `n,even\n${rows.join('')}` }, to: parquet(place()) };
    const [one, two] = [
      await copy('n:int even:boolean?', { ...job, engine: 'plain' }),
      await copy('n:int even:boolean?', { ...job, engine: 'threads' }),
    ];
    expect(one.written.data.equals(two.written.data)).to.equal(true);
    const path = join(folder(), 'data');
    fs.writeFileSync(path, one.written.data);
    const right = 'n = file_row_number and even is not distinct from (case when n % 3 > 0 then n % 2 = 0 end)';
    expect(await query(`select count(*) from read_parquet('${path}', file_row_number = true) where ${right}`)).to.eql([
      [140_000n],
    ]);
  });

  it('never rounds or cuts a decimal', async () => {
    expect(await failure(write('a:decimal', [['1.005']], { scale: 2 }, as))).to.match(
      /'1.005' in 'a'.*more than 2 decimals/,
    );
    expect(await failure(write('a:decimal', [['-100']], { scale: 2, precision: 4 }, as))).to.match(
      /more than 4 digits/,
    );
    expect(await failure(write('a:decimal', [], {}, as))).to.match(/Add fields: { a: { scale: 2 } }/);
  });
});

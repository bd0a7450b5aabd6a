import { expect } from 'chai';
import type { DatabaseSite } from './database-site.js';

export const SAMPLES = 'id,order,big,ratio,flag,amount,day,wall,moment\n';
const ROWS = [
  '1,"a,""b""\tc\r\nd\\e 日本語😀",9223372036854775807,0.30000000000000004,true,12345678901234567890.1234,2026-03-08,2026-03-08 02:30:00.123456,2026-11-01T03:30:00.000001Z',
  '2,"",-9223372036854775808,1e-300,false,-0.0100,1000-01-01,9999-12-31 23:59:59,1970-01-02T00:00:00Z',
  '3,,,,,,,,',
  '4,\\N,0,0,true,0.0000,2024-02-29,2024-02-29 00:00:00,2024-02-29T00:00:00Z',
  '',
].join('\n');

export async function readyToPost(site: DatabaseSite) {
  site.write({ 'in/rows.csv': 'id,name\n1,new\n2,two\n', 'out/rows.csv': 'id,name\n1,old\n' });
  await site.sql("INSERT INTO items VALUES (1, 'old'), (9, 'other')");
  return site;
}

export const stateOf = async (site: DatabaseSite) => [
  await site.rowsOf('items'),
  await site.rowsOf('journal'),
  site.output(),
];
export const BEFORE = [['1,old', '9,other'], [], ['1,old']];
export const AFTER = [
  ['1,new', '2,two', '9,other'],
  ['1,new', '2,two'],
  ['1,new', '2,two'],
];

/** What every kind of database must do. */
export function behavesAsADatabase(newSite: () => Promise<DatabaseSite>) {
  it('keeps every type exactly, there and back', async () => {
    const site = await newSite();
    site.write({ 'in/rows.csv': SAMPLES + ROWS });
    await site.run('types');
    expect(site.read('out/rows.csv')).to.equal(SAMPLES + ROWS);
    const isSqlite = site.connection.type === 'sqlite';
    const stored = isSqlite ? '2024-02-29T00:00:00Z' : '2024-02-29 00:00:00';
    expect(await site.sql(`SELECT id FROM samples WHERE moment = '${stored}'`)).to.eql(['4']);
  });

  it('binds arguments, replaces only some rows, and reads a table that it writes', async () => {
    const site = await newSite();
    await site.sql(
      "INSERT INTO items VALUES (9, 'o''x ?'), (10, 'o''x ?'), (11, 'else')",
      "INSERT INTO journal VALUES (1, 'o''x ?'), (2, 'kept')",
      ["INSERT INTO notes VALUES (NULL), (''), (' '), (", { value: '\\.' }, "), ('z')"],
    );
    await site.run(['pick', '-A', "name=o'x ?", '-A', 'least=10']);
    expect(await site.rowsOf('journal')).to.eql(['2,kept', "10,o'x ?"]);
    expect((await site.sql('SELECT note FROM notes')).sort()).to.eql(
      ['', ' ', '\\.', 'null', 'z'].flatMap((note) => [note, note]),
    );
  });

  it('changes no table and no file if one row is refused', async () => {
    const site = await readyToPost(await newSite());
    site.write({ 'in/rows.csv': 'id,name\n1,new\n2,refused\n' });
    expect((await site.run('post', 1)).stderr).to.match(/The output 'journal'.*constraint/i);
    site.write({ 'in/rows.csv': 'id,name\n1,new\n1,newer\n' });
    expect((await site.run('post', 1)).stderr).to.contain('Several records have the key (1)');
    expect(await stateOf(site)).to.eql(BEFORE);
  });

  for (const [moment, before, tables] of [
    ['before the commit', 'tables/.*prepared.json$', BEFORE],
    ['just after the commit', '^rename .*committed.json$', AFTER],
  ] as const) {
    it(`has each row once after kill -9 ${moment} and a rerun`, async () => {
      const site = await readyToPost(await newSite());
      await site.crash('post', before);
      expect(await stateOf(site)).to.eql([tables[0], tables[1], BEFORE[2]]);
      await site.run('post');
      expect(await stateOf(site)).to.eql(AFTER);
      expect(Object.keys(site.tree('out'))).to.eql(['out/rows.csv']);
      expect(site.has('.sumida/tables/.sumida-work')).to.equal(false);
    });
  }

  it('reads each change once, even those that share the watermark', async () => {
    const site = await newSite();
    const add = (...rows) =>
      site.sql(`INSERT INTO changes VALUES ${rows.map(([id, hour]) => `(${id}, '2026-01-01 0${hour}:00:00.5')`)}`);
    const next = async () => (await site.run('changes -A least=0'), site.output().map((row) => parseInt(row)));
    await add([1, 1], [2, 2]);
    expect(await next()).to.eql([1, 2]);
    await add([3, 2]);
    expect(await next()).to.eql([3]);
    await add([4, 2], [1, 3]);
    expect(await next()).to.eql([1, 4]);
  });

  it('checks tables and columns in a dry run', async () => {
    const site = await readyToPost(await newSite());
    await site.sql('DROP TABLE journal', 'CREATE TABLE journal (id int)');
    const { stdout, stderr } = await site.run('post --dry-run', 1);
    expect(stdout + stderr)
      .to.contain('items of db (upsert)')
      .and.match(/The port 'journal'.*name/);
  });
}

import { expect } from 'chai';
import { AFTER, BEFORE, behavesAsADatabase, readyToPost, SAMPLES, stateOf } from './behaviour.js';
import { DatabaseSite } from './database-site.js';

const newSite = () => new DatabaseSite().withTables();

describe('SQLite', () => {
  behavesAsADatabase(newSite);

  it('refuses a decimal that its column would turn into a double', async () => {
    const site = await newSite();
    await site.sql('ALTER TABLE samples DROP amount', 'ALTER TABLE samples ADD amount DECIMAL');
    site.write({ 'in/rows.csv': `${SAMPLES}1,,,,,120.50,,,\n2,,,,,12345678901234.567,,,\n` });
    expect((await site.run('types', 1)).stderr).to.contain('cannot hold 12345678901234.567 exactly');
  });

  it('reads text that holds a NUL, and refuses bytes that are not text', async () => {
    const site = await newSite();
    await site.sql("INSERT INTO items VALUES (1, 'a' || char(0) || 'b')");
    await site.run('both');
    expect(site.output()).to.eql(['1,a\0b']);
    await site.sql("INSERT INTO items VALUES (2, CAST(x'ff' AS TEXT))");
    expect((await site.run('both', 1)).stderr).to.match(/The import 'items'.*utf-8/);
  });

  it('lets go of the file when an import is left half read', async () => {
    const site = await newSite();
    await site.sql(
      'WITH n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n LIMIT 30000) INSERT INTO items SELECT i, i FROM n',
    );
    const reader = await site.open();
    await reader.beginSnapshot();
    const fields = [{ name: 'id', column: 'id', type: 'int', nullable: false }] as const;
    const rows = reader.read({ source: ['items AS q'], fields })[Symbol.asyncIterator]();
    await rows.next();
    reader.close();
    expect(await site.sql('DELETE FROM items', 'SELECT count(*) FROM items')).to.eql(['0']);
    await rows.return!();
  });

  it('refuses a bad connection before anything runs', async () => {
    const site = new DatabaseSite({ type: 'postgres', hots: 'x', password: '${NOT_SET}' });
    expect((await site.run('post', 2)).stderr)
      .to.contain('needs NOT_SET')
      .and.contain('hots is not one of');
  });

  it('does not take the word of another database on a commit', async () => {
    const site = await readyToPost(await newSite());
    await site.crash('post', '^rename .*committed.json$');
    site.write({ 'other.db': '' });
    site.connectTo({ path: 'other.db' });
    expect((await site.run('post', 1)).stderr).to.contain('Only the database of the connection');
    expect(site.output()).to.eql(BEFORE[2]);
    site.connectTo(site.connection);
    await site.run('post --resume');
    expect(await stateOf(site)).to.eql(AFTER);
  });

  it('appends once without any file output, and again when asked after a success', async () => {
    const site = await readyToPost(await newSite());
    await site.crash('append', '^rename .*committed.json$');
    expect((await site.run('append')).stderr).to.contain('does not repeat it');
    expect(await site.rowsOf('journal')).to.have.length(2);
    await site.run('append');
    expect(await site.rowsOf('journal')).to.have.length(4);
  });

  it('appends new input after a crash', async () => {
    const site = await readyToPost(await newSite());
    await site.crash('append', '^rename .*committed.json$');
    site.write({ 'in/rows.csv': 'id,name\n3,three\n' });
    await site.run('append');
    expect(await site.rowsOf('journal')).to.eql(['1,new', '2,two', '3,three']);
  });
});

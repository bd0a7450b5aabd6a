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

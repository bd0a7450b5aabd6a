import { writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { INPUT } from './publishing.js';
import { items, Site } from './site.js';

const configured = (config, files = {}) =>
  new Site({ 'in/items.csv': INPUT, 'sumida.json': JSON.stringify(config), ...files });

describe('sumida.json', () => {
  it('lays a profile over the top level, -V over the environment, and flags over both', async () => {
    const site = configured({
      mounts: { out: '${PLACE-usual}' },
      profiles: { night: { mounts: { 'out/': '${NIGHT}/x' } } },
    });
    await site.run('copy');
    await site.run('copy -D profile=night -V NIGHT=flag', 0, { env: { NIGHT: 'environment' } });
    await site.run('copy --profile night --mount out=mounted');
    const written = site.tree('usual', 'environment', 'flag', 'mounted');
    expect(written).to.have.all.keys('usual/items.csv', 'flag/x/items.csv', 'mounted/items.csv');

    expect((await site.run('copy -D profile=night', 2, { env: { NIGHT: '' } })).stderr).to.include('needs NIGHT');
    expect((await site.run('copy -D profile=nihgt', 2)).stderr).to.include("Did you mean 'night'?");
  });

  it('reads a file saved with a BOM, whose paths start from its own folder', async () => {
    const site = new Site({ 'etc/in/items.csv': INPUT, 'etc/app.json': '\ufeff{ "root": "." }\r\n' });
    await site.run('copy --config etc/app.json');
    expect(site.read('etc/out/items.csv')).to.equal(INPUT);
  });

  it('lists all of its mistakes, without quoting it', async () => {
    const site = configured({ mount: {}, retries: { copy: { attempts: 0 } } });
    expect((await site.run('copy', 2)).stderr)
      .to.include("Did you mean 'mounts'?")
      .and.include('retries.copy.attempts must be >= 1');
    site.write({ 'sumida.json': '{ "connections": { "db": { "password": hunter2 } } }' });
    expect((await site.run('copy', 2)).stderr)
      .to.include('not valid JSON')
      .and.not.include('hunter');
  });

  it('is refused unless it is UTF-8, rather than lead to a garbled folder', async () => {
    const site = configured({});
    writeFileSync(site.path('sumida.json'), '{ "mounts": { "out": "r\xe9sultat" } }', 'latin1');
    expect((await site.run('copy', 2)).stderr).to.include('UTF-8');
  });

  it('keeps secrets out of logs, history and reports', async () => {
    const site = configured(
      { secrets: ['TOKEN'], connections: { db: { url: 'postgres://me:${PASSWORD}@db/x' } } },
      { 'in/items.csv': items('say t0ps3cret,1', 'throw hunter2,1') },
    );
    const env = { TOKEN: 't0ps3cret' };
    const { stdout, stderr } = await site.run('stubborn -V PASSWORD=hunter2 -A key=hunter2 --json', 1, { env });
    await site.sumida('report -o report.html');
    for (const text of [stdout, stderr, site.read('report.html'), ...Object.values(site.tree('.sumida'))]) {
      expect(text)
        .to.include('Cannot take ***')
        .and.not.match(/hunter2|t0ps3cret/);
    }
    expect((await site.run('stubborn --resume', 2)).stderr).to.include('give these arguments again: key');
  });

  it('keeps as many runs as it says', async () => {
    const site = configured({ keepRuns: 2 });
    for (const name of ['a', 'b', 'c']) await site.run(`copy -A as=${name}`);
    expect((await site.json('history copy')).map(({ run }) => run.arguments.as)).to.deep.equal(['c', 'b']);
  });
});

import fs from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { here, items, Site } from './site.js';

/**
 * samples/v1 is a working directory, once at /srv/batch, after `invoice` had run for 1 April and been killed while
 * publishing 2 April. It holds every stored format. Change it only along with a format's version.
 */
function restoreSample() {
  const site = new Site();
  const sample = join(here, 'samples/v1');
  for (const name of fs.readdirSync(sample, { recursive: true, encoding: 'utf8' })) {
    if (fs.statSync(join(sample, name)).isDirectory()) continue;
    const copy = name.replace(/^home/, '.sumida');
    site.write({ [copy]: fs.readFileSync(join(sample, name), 'utf8').replaceAll('/srv/batch', site.root) });
    if (name.endsWith('.lock')) fs.utimesSync(site.path(copy), 0, 0);
  }
  return site;
}

describe('stored formats', () => {
  it('opens the plan, history, locks, transaction and state of version 1, and carries on from them', async () => {
    const site = restoreSample();
    const next = 'invoice -B batchapps -A date=2026-04-03';
    expect((await site.json('history')).map(({ status }) => status)).to.deep.equal(['interrupted', 'succeeded']);
    expect((await site.json('state'))[0]).to.include({
      batch: 'invoice',
      state: 'last',
      generation: '2026-04-01',
      status: 'ok',
    });

    const { stderr } = await site.run(next, 1);
    expect(stderr).to.include("without its files' times");
    await site.sumida(/'sumida ([^']*)'/.exec(stderr)[1]);
    await site.run(next);
    expect(site.tree('out')).to.deep.equal({
      'out/2026-04-01.csv': items('a,1', 'b,2'),
      'out/2026-04-02.csv': items('a,3', 'b,4'),
      'out/2026-04-03.csv': items('a,5', 'b,6'),
    });
  });

  const readers = [
    [/plan\.json$/, 'list jobflow invoice -B batchapps'],
    [/\.jsonl$/, 'history'],
    [/committed\.json$/, 'transaction list'],
    [/\.lock$/, 'run invoice -B batchapps -A date=2026-04-03'],
    [/^state\/last.*\.json$/, 'state'],
    [/^\.sumida\/state/, 'state'],
  ] as const;
  for (const [pattern, line] of readers) {
    it(`refuses a later version of ${pattern}`, async () => {
      const site = restoreSample();
      const [name, text] = Object.entries<string>(site.tree('batchapps', 'state', '.sumida')).find(([path]) =>
        pattern.test(path),
      );
      site.write({ [name]: text.replace(/("formatVersion": ?)1/, '$199') });
      expect((await site.sumida(line, 2)).stderr)
        .to.include(name)
        .and.match(/format (version )?99/);
    });
  }
});

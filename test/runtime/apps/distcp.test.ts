import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { Distcp } from 'sumida/run';
import { Site } from '../operations/site.js';
import { failure, lines, mirror, randomTree, seeded, snapshot } from './trees.js';

const plain = () => new Distcp('from', 'to');
const many = (count, text) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`from/${n % 7}/${n}`, text + n]));

describe('distcp between local folders', () => {
  let site: Site;
  const run = (app) => app.run({ cwd: site.root, threads: 2 });
  const filesRead = ({ jobflows }) => jobflows[0].stages[0].records;
  beforeEach(() => void (site = new Site({ 'from/a': 'one', 'from/sub/b': 'two' })));

  it('mirrors random trees, does what the simulation listed, and then has nothing to do', async () => {
    const random = seeded(7);
    site.write({ 'outside/kept': 'kept' });
    const outside = snapshot(site.path('outside'));
    fs.mkdirSync(site.path('to'));
    for (let round = 0; round < 15; round++) {
      site.remove('from');
      randomTree(site.path('from'), random);
      const before = snapshot(site.path('to'));
      const simulated = await run(mirror('from', 'to').allowEmptySource().simulate());
      expect(snapshot(site.path('to'))).to.eql(before);
      expect((await run(mirror('from', 'to').allowEmptySource().verbose())).output).to.eql(simulated.output);
      const after = snapshot(site.path('to'));
      expect(after).to.eql(snapshot(site.path('from')));

      const listed = new Set(simulated.value.actions.map(({ path }) => path));
      const changed = Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);
      expect([...listed]).to.include.members(changed);
      expect(lines(await run(mirror('from', 'to')))).to.eql([]);
    }
    expect(snapshot(site.path('outside'))).to.eql(outside);
  });

  it('copies many files and large ones on several threads', async () => {
    site.write({ ...many(1100, 'file '), 'from/large1': 'ab'.repeat(2e6), 'from/large2': 'abc'.repeat(1e6) });
    await run(plain());
    expect(Object.values(site.tree('to'))).to.eql(Object.values(site.tree('from')));
    site.remove('.sumida');
    site.write({ 'to/large2': `${'abc'.repeat(1e6 - 1)}abd` });
    expect(lines(await run(plain().update()))).to.eql(['update large2']);
  });

  it('reads nothing on a rerun, yet sees a change that kept the size and the time, on either side', async () => {
    for (const name of ['from/a', 'from/sub/b']) fs.utimesSync(site.path(name), 1000, 1000);
    await sleep(30);
    await run(mirror('from', 'to'));
    expect(filesRead(await run(mirror('from', 'to')))).to.equal(0);
    for (const [round, name] of ['to/a', 'from/a', 'from/a', 'to/a', 'to/a'].entries()) {
      site.write({ [name]: `no${round}` });
      fs.utimesSync(site.path(name), 1000, 1000);
      expect(lines(await run(mirror('from', 'to')))).to.eql(['update a']);
      expect(site.read('to/a')).to.equal(site.read('from/a'));
    }
  });

  it('counts unchanged files as being there, for the globs and for the check on an empty source', async () => {
    site.write({ ...many(2100, 'file '), 'from/deep/er/y.csv': '2' });
    await sleep(30);
    await run(mirror('from', 'to'));
    site.write({ 'to/extra.csv': '' });
    const rerun = await run(mirror('from', 'to').include('*.csv'));
    expect([lines(rerun), rerun.value.unchanged, filesRead(rerun)]).to.eql([['delete extra.csv'], 1, 0]);
    fs.chmodSync(site.path('to/3/3'), 0o600);
    site.write({ 'from/6/2099': 'FILE 2099' });
    expect(lines(await run(mirror('from', 'to')))).to.eql(['attributes 3/3', 'update 6/2099']);
  });

  it('compares the bytes if its record is damaged, or older than the last boot', async () => {
    await sleep(30);
    await run(plain());
    const path = site.path(`.sumida/distcp/${fs.readdirSync(site.path('.sumida/distcp'))[0]}`);
    for (const spoil of [(text) => text.slice(0, -8), (text) => text.replace(/"written":\d+/, '"written":1')]) {
      fs.writeFileSync(path, spoil(fs.readFileSync(path, 'latin1')), 'latin1');
      expect(filesRead(await run(plain()))).to.equal(2);
    }
  });

  it('names a differing file without update, and changes nothing', async () => {
    site.write({ 'to/a': 'ONE', 'to/extra': '' });
    const error = await failure(run(plain().delete()));
    expect([error.exitCode, error.message]).to.satisfy(([code, text]) => code === 1 && /- a\n.*-update/.test(text));
    expect(site.tree('to')).to.eql({ 'to/a': 'ONE', 'to/extra': '' });
  });

  it('removes folders only when asked, and replaces a full one only with delete', async () => {
    site.write({ 'to/old/x': '', 'to/a/inner': '' });
    expect((await failure(run(plain().update()))).message).to.include('Add -delete');
    await run(plain().update().delete());
    expect(site.tree('to')).to.eql({ 'to/a': 'one', 'to/old': null, 'to/sub/b': 'two' });
  });

  it('deletes and swaps nothing if a copy fails', async () => {
    site.write({ 'to/extra': 'x', 'to/sub': 'a file', 'from/z': '' });
    const running = mirror('from', 'to').runAsync({ cwd: site.root });
    running.events.subscribe(
      (event) => event.kind === 'flowStarted' && event.jobflow === 'copy' && site.remove('from/sub/b'),
    );
    expect((await failure(running)).message).to.include('Cannot copy sub/b');
    expect(site.tree('to')).to.eql({ 'to/a': 'one', 'to/z': '', 'to/extra': 'x', 'to/sub': 'a file' });
  });

  it('spares a file that was written after the listing', async () => {
    site.write({ 'to/extra': 'x' });
    const running = mirror('from', 'to').runAsync({ cwd: site.root });
    running.events.subscribe(
      (event) => event.kind === 'flowStarted' && event.jobflow === 'copy' && site.write({ 'to/extra': 'newer' }),
    );
    expect(lines(await running)).not.to.include('delete extra');
    expect(site.read('to/extra')).to.equal('newer');
  });

  it('refuses dangerous places, and records no run for them', async () => {
    site.write({ 'to/kept': 'x' });
    fs.mkdirSync(site.path('empty/folder'), { recursive: true });
    fs.symlinkSync('from/sub', site.path('alias'));
    const cases = [
      ['empty', 'to', 'would empty'],
      ['missing', 'to', 'nothing at the source'],
      ['from', 'from/new', 'inside'],
      ['from', 'alias/new', 'inside'],
      ['from', 'from/', 'inside'],
      ['from/sub', 'from', 'inside the target'],
      ['from', '', 'is empty'],
      ['from/a', 'to', 'not a folder'],
      ['from', 'hdfs://to', 'hdfs://'],
    ];
    for (const [from, to, words] of cases)
      expect(await failure(run(mirror(from, to)))).to.satisfy(
        (error) => error.exitCode === 2 && error.message.includes(words),
        words,
      );
    expect(site.tree('to', '.sumida')).to.eql({ 'to/kept': 'x', '.sumida/history/distcp': null });
    await run(mirror('empty', 'to').allowEmptySource());
    expect(site.tree('to')).to.eql({ 'to/folder': null });
  });

  it("never goes through the target's links", async () => {
    site.write({ 'outside/b': 'theirs', 'to/x': '' });
    fs.symlinkSync('../outside', site.path('to/sub'));
    fs.symlinkSync('../outside/b', site.path('to/a'));
    fs.symlinkSync('../outside', site.path('to/.sumida-work'));
    expect((await failure(run(mirror('from', 'to')))).message).to.include('is not a folder');
    fs.unlinkSync(site.path('to/.sumida-work'));
    await run(mirror('from', 'to'));
    expect(site.tree('to', 'outside')).to.eql({ 'to/a': 'one', 'to/sub/b': 'two', 'outside/b': 'theirs' });
  });

  it('neither copies nor deletes what the globs leave out', async () => {
    site.write({
      'from/x.csv': '1',
      'from/deep/er/y.csv': '2',
      'from/tmp/z.csv': '3',
      'to/tmp/old.csv': '4',
      'to/old/a.csv': '',
      'to/old/a.txt': '5',
    });
    await run(mirror('from', 'to').include('*.csv').exclude('/tmp/'));
    expect(site.tree('to')).to.eql({
      'to/x.csv': '1',
      'to/deep/er/y.csv': '2',
      'to/tmp/old.csv': '4',
      'to/old/a.txt': '5',
    });
  });

  it('keeps private files private without preserve', async () => {
    site.write({ 'to2/a': 'old' });
    for (const [name, mode] of Object.entries({ from: 0o700, 'from/sub/b': 0o600, 'to2/a': 0o640 }))
      fs.chmodSync(site.path(name), mode);
    await run(plain());
    await run(new Distcp('from', 'to2').update());
    expect(['to', 'to/sub/b', 'to2/a'].map((name) => fs.statSync(site.path(name)).mode & 0o777)).to.eql([
      0o700, 0o600, 0o640,
    ]);
  });

  it('names a file whose name is not UTF-8', async function () {
    if (process.platform !== 'linux') this.skip();
    fs.writeFileSync(Buffer.from(site.path('from/caf\xe9'), 'latin1'), '');
    expect((await failure(run(plain()))).message).to.match(/caf.\n.*UTF-8/);
  });

  it('shares its locks with batches, and leaves their work folders alone', async () => {
    const batch = await site.hold('copy');
    expect((await failure(run(mirror('from', 'out')))).exitCode).to.equal(4);
    await run(new Distcp('out', 'to'));
    expect(site.tree('to')).to.eql({ to: null });
    expect((await batch.release()).code).to.equal(0);
  });
});

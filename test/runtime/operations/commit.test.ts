import fs from 'node:fs';
import { expect } from 'chai';
import { breakAtEachStep, INPUT, OLD, oldSite, traceSteps, uninterrupted } from './publishing.js';
import { items, Site } from './site.js';

const BEFORE_COMMIT = 'committed.json$';
const BEFORE_LAST_RENAME = '^rename .* \\S*b/total.csv$';

describe('committing', () => {
  let fresh;
  before(async () => (fresh = await uninterrupted()));

  it('publishes outputs and deletions together, and takes only its own old parts', () => {
    const { 'a/items.csv': copy, 'b/total.csv': total, 'a/part-notes.csv': notes, ...parts } = fresh;
    expect([copy, total, notes]).to.deep.equal([INPUT, 'amount\n5\n', 'not a part']);
    expect(parts).to.deep.equal({ 'a/part-00000.csv': INPUT });
  });

  it('survives kill -9 at each step from the commit point to the last rename', () =>
    breakAtEachStep('kill', (step, index, steps) => {
      const renames = steps.flatMap((other, position) => (other.startsWith('rename') ? position : []));
      return index >= renames[0] && index <= renames.at(-1) && !step.startsWith('rmdir');
    }));

  it('syncs what it staged before the commit point, the commit before any change, and the changes before tidying', async () => {
    const steps = await traceSteps();
    const commit = steps.findIndex((step) => step.endsWith('committed.json'));
    const firstChange = steps.findIndex((step) => step.startsWith('unlink'));
    const lastChange = steps.findLastIndex((step) => step.startsWith('rename'));
    const tidying = steps.findIndex((step) => /^(unlink|rmdir) .*sumida-work/.test(step));
    const folderOf = (path) => path.replace(/\/[^/]*$/, '');

    const moved = steps.filter((step) => step.startsWith('rename')).map((step) => step.split(' ')[1]);
    expect(moved).to.have.length(4);
    expect(steps.slice(0, commit)).to.include.members(
      [...moved, ...moved.map(folderOf)].map((path) => `fsync ${path}`),
    );
    expect(steps.slice(commit, firstChange)).to.include(`fsync ${folderOf(moved[0])}`);
    expect(steps.slice(lastChange, tidying)).to.include.members(['fsync a', 'fsync b']);
  });

  it('finishes a half-published commit before another batch reads any of it', async () => {
    const site = oldSite();
    await site.crash('publish', '^rename .* \\S*a/items.csv$');
    site.write({ 'elsewhere/.keep': '' });
    const { stderr } = await site.run('copy --root .. -A from=a', 0, { cwd: 'elsewhere' });
    expect(stderr).to.include('Finished publishing jobflow main');
    expect(site.read('out/items.csv')).to.equal(INPUT);
    expect(site.tree('a', 'b')).to.deep.equal(fresh);
  });

  it('recovers the last run even if the next one writes elsewhere', async () => {
    const site = oldSite();
    await site.crash('copy -A to=monday', '^rename .*monday/items.csv$');
    await site.run('copy -A to=tuesday');
    expect(site.tree('monday')).to.deep.equal({ 'monday/items.csv': INPUT });
  });

  it('never lets an old transaction overwrite a newer file', async () => {
    const site = oldSite();
    await site.crash('publish', '^unlink');
    const byHand = { 'b/total.csv': 'amount\n999\n', 'a/old-1.csv': 'put back on purpose' };
    site.write(byHand);
    const [{ transaction }] = await site.json('transaction list');
    expect((await site.sumida(`transaction apply ${transaction}`)).stderr).to.match(/Kept .*total.csv, which is newer/);
    expect(site.tree('a', 'b')).to.deep.equal({ ...fresh, ...byHand });
  });

  it('shows a committed transaction, and aborts it only when forced', async () => {
    const site = oldSite();
    await site.crash('publish', BEFORE_LAST_RENAME);
    const [{ transaction, ...row }] = await site.json('transaction list');
    expect(row).to.deep.equal({
      status: 'committed',
      batch: 'publish',
      jobflow: 'main',
      places: ['a', 'b'].map(site.path),
    });
    const { steps } = await site.json(`transaction show ${transaction}`);
    expect(steps.filter(({ done }) => !done)).to.deep.equal([
      { action: 'write', done: false, path: site.path('b/total.csv') },
    ]);

    await site.sumida(`transaction abort ${transaction}`, 2);
    await site.sumida(`transaction abort ${transaction} --force`);
    expect(site.tree('a', 'b')).to.deep.equal({ ...fresh, 'b/total.csv': OLD['b/total.csv'] });
  });

  it('will not apply a transaction that never committed', async () => {
    const site = oldSite();
    await site.crash('publish', BEFORE_COMMIT);
    const [{ transaction }] = await site.json('transaction list');
    await site.sumida(`transaction apply ${transaction}`, 2);
    await site.sumida(`transaction abort ${transaction}`);
    expect(site.tree('a', 'b')).to.deep.equal(OLD);
  });

  it('does not guess while the deciding place is out of reach', async () => {
    const site = oldSite();
    await site.crash('publish', BEFORE_LAST_RENAME);
    fs.renameSync(site.path('a'), site.path('unmounted'));
    expect((await site.run('copy -A to=b -A as=total', 1)).stderr).to.include('Cannot tell whether transaction');
    fs.renameSync(site.path('unmounted'), site.path('a'));
    await site.run('copy -A from=a');
    await site.run('copy -A to=b -A as=other');
    expect(site.tree('a', 'b')).to.deep.equal({ ...fresh, 'b/other.csv': INPUT });
  });

  it('finds a folder in the way before anything changes', async () => {
    const site = oldSite();
    site.remove('b/total.csv');
    site.write({ 'b/total.csv/inside': '' });
    const before = site.tree('a', 'b');
    expect((await site.run('publish', 1)).stderr).to.include('a folder has that name');
    expect(site.tree('a', 'b')).to.deep.equal(before);
  });

  it('deletes a link, but not what it leads to, and keeps a private file private', async () => {
    const site = oldSite();
    site.write({ 'precious/file': 'kept' });
    fs.symlinkSync(site.path('precious'), site.path('a/archive/link'));
    fs.chmodSync(site.path('b/total.csv'), 0o600);
    await site.run('publish');
    expect(site.tree('a', 'b', 'precious')).to.deep.equal({ ...fresh, 'precious/file': 'kept' });
    expect(fs.statSync(site.path('b/total.csv')).mode & 0o777).to.equal(0o600);
  });

  it('publishes nothing if an input changed while it was being read', async () => {
    const site = new Site();
    const running = await site.hold('copy');
    site.write({ 'in/items.csv': items('meet held release,1', 'late,2') });
    const { code, stderr } = await running.release();
    expect([code, site.has('out')]).to.deep.equal([1, false]);
    expect(stderr).to.include('changed while it was being read');
  });
});

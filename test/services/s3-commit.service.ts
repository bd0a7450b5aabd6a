import { readFileSync, renameSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { expect } from 'chai';
import { forEachOf, INPUT, OLD, uninterrupted } from '../runtime/operations/publishing.js';
import { items, until } from '../runtime/operations/site.js';
import { S3Site, sharedServer } from './s3-site.js';

const COMMIT = 'PUT .*/record.* if-match';
const COMPLETION = 'POST .*uploadId';

const oldSite = (mounted = ['a']) => S3Site.open(mounted, { ...OLD, 'in/items.csv': INPUT });

async function kill(site, where) {
  const { signal, stderr } = await site.start('yaess-batch', 'publish', { s3Fault: { kind: 'kill', ...where } }).done;
  expect(signal, stderr).to.equal('SIGKILL');
}

/** A run that lacks its input does nothing but recover. */
const recover = (site, options = {}) => site.run('publish --mount in=nowhere', 1, options);

describe('a commit to S3', () => {
  let fresh;
  before(async () => ([fresh] = await Promise.all([uninterrupted(), sharedServer()])));

  async function expectSettled(site, files) {
    expect(await site.files('a', 'b')).to.deep.equal(files);
    expect(await site.uploads()).to.deep.equal([]);
    await until(() => site.scratch().length === 0);
  }

  it('writes, replaces and deletes what a local run does', async () => {
    const site = await oldSite(['in', 'a', 'b']);
    await site.run('publish');
    await expectSettled(site, fresh);
  });

  it('is wholly old or wholly new, locally too, after kill -9 before any request', async () => {
    const { stdout } = await (await oldSite()).run('publish', 0, { s3Fault: { kind: 'trace' } });
    const steps = stdout.split('\n').filter((line) => line.startsWith('step '));
    const outcomes = await forEachOf([...steps.keys()], async (index) => {
      const site = await oldSite();
      await kill(site, { at: index + 1 });
      await until(() => site.scratch().length === 0);
      await recover(site);
      const outcome = isDeepStrictEqual(await site.files('a', 'b'), OLD) ? 'old' : 'new';
      await expectSettled(site, outcome === 'old' ? OLD : fresh);
      return outcome;
    });
    const commitPoint = steps.findIndex((step) => new RegExp(COMMIT).test(step));
    expect(outcomes).to.deep.equal(steps.map((_, index) => (index <= commitPoint ? 'old' : 'new')));
    expect(outcomes).to.include.members(['old', 'new']);
  });

  it('changes nothing if an operator fails', async () => {
    const site = await oldSite();
    await site.put({ 'in/items.csv': items('throw this,1') });
    await site.run('publish', 1);
    await expectSettled(site, OLD);
  });

  it('loses nothing if the network fails before, at or after the commit point', async () => {
    await forEachOf(['partNumber', COMMIT, COMPLETION], async (before) => {
      const site = await oldSite();
      const { stderr } = await site.run('publish', 1, { s3Fault: { kind: 'refuse', before } });
      expect(stderr).to.match(/Cannot write s3:.*The network is down/);
      await recover(site);
      await expectSettled(site, before === COMPLETION ? fresh : OLD);
    });
  });

  it('goes through if an answer is lost', async () => {
    await forEachOf(['PUT .*lock', COMMIT, COMPLETION], async (before) => {
      const site = await oldSite();
      expect((await site.run('publish', 0, { s3Fault: { kind: 'lose', before } })).stderr).not.to.include('Kept');
      await expectSettled(site, fresh);
    });
  });

  it('is finished from another directory, and keeps an object that is newer', async () => {
    const site = await oldSite(['a', 'b']);
    await kill(site, { before: COMPLETION });
    await site.put({ 'a/items.csv': 'newer' });
    expect((await recover(site.elsewhere())).stderr).to.include(`Kept ${site.url('a/items.csv')}`);
    await expectSettled(site, { ...fresh, 'a/items.csv': 'newer' });
  });

  it("leaves its verdict for the machine that has the transaction's local files", async () => {
    await forEachOf([COMMIT, COMPLETION], async (before) => {
      const site = await oldSite();
      await kill(site, { before });
      const expected = before === COMMIT ? OLD : fresh;
      renameSync(site.path('b'), site.path('unseen'));
      await recover(site.elsewhere(), { s3Fault: { host: 'another' } });
      expect((await site.files('a'))['a/items.csv']).to.equal(expected['a/items.csv']);
      expect(await site.uploads()).to.deep.equal([]);

      renameSync(site.path('unseen'), site.path('b'));
      await recover(site);
      await expectSettled(site, expected);
    });
  });

  it('can be looked at and applied by hand', async () => {
    const site = await oldSite(['a', 'b']);
    await kill(site, { before: 'POST .*total.csv.*uploadId' });
    const other = site.elsewhere();
    const [{ transaction, status }] = await other.json('transaction list');
    expect(status).to.equal('committed');
    expect((await other.json(`transaction show ${transaction}`)).steps).to.deep.include.members([
      { action: 'write', done: true, path: site.url('a/items.csv') },
      { action: 'write', done: false, path: site.url('b/total.csv') },
    ]);
    await other.sumida(['transaction', 'apply', transaction, site.url('')]);
    await expectSettled(site, fresh);
  });

  it('opens the stored forms of version 1', async () => {
    const sample = (name) => readFileSync(new URL(`s3-samples/v1/${name}`, import.meta.url), 'utf8');
    const [site, id] = [await S3Site.open(['a']), 'run_machine_1_1.1'];
    const { key, uploadId } = await (await sharedServer()).s3.startUpload(site.at('a/items.csv'));
    await site.put({
      [`a/.sumida-work/${id}/record`]: sample('record'),
      [`a/.sumida-work/${id}/uploads.json`]: sample('uploads.json').replace('KEY', key).replace('UPLOAD', uploadId),
    });
    const { status, steps } = await site.json(`transaction show ${id}`);
    expect([status, ...steps.map(({ path }) => path)]).to.deep.equal([
      'committed',
      site.url('a/old.csv'),
      site.url('a/items.csv'),
    ]);
    await site.sumida(`transaction abort --force ${id}`);
    await expectSettled(site, {});
  });

  it('says so if a committed upload has been aborted', async () => {
    const site = await oldSite();
    await kill(site, { before: COMPLETION });
    for (const upload of await site.uploads()) await (await sharedServer()).s3.abortUpload(upload);
    const { stderr } = await site.run('publish', 1);
    await site.sumida(/its upload is gone.*'sumida (transaction abort [^']*)'/.exec(stderr)[1]);
    await site.run('publish');
    await expectSettled(site, fresh);
  });

  it('never mixes the outputs of two runs that start together', async () => {
    const site = await oldSite(['a', 'b']);
    const other = site.elsewhere();
    other.write({ 'in/items.csv': items('other,7') });
    const ended = await Promise.all([site, other].map((each) => each.start('yaess-batch', 'publish').done));
    for (const { code, stderr } of ended) expect(code, stderr).to.be.oneOf([0, 4]);
    const files = await site.files('a', 'b');
    const winners = files['a/items.csv'] === INPUT ? fresh : await uninterrupted(items('other,7'));
    if (ended.some(({ code }) => code === 0)) await expectSettled(site, winners);
    else await expectSettled(site, OLD);
  });

  it('keeps a second run out while the first holds the lock and beats', async () => {
    const site = await oldSite(['a', 'b']);
    const first = await site.hold('publish');
    const { s3 } = await sharedServer();
    const lock = async () => (await s3.list(site.at('a/.sumida-work/'))).find(({ key }) => key.endsWith('.lock'));
    const { modified } = await lock();
    const other = site.elsewhere();
    other.write({ 'in/items.csv': INPUT });
    expect((await other.run('publish', 4)).stderr).to.include(`process ${first.child.pid}`);
    for (let tries = 0; (await lock()).modified === modified; await sleep(200)) expect(tries++).to.be.below(150);

    expect((await first.release()).code).to.equal(0);
    await other.run('publish');
    await expectSettled(site, fresh);
  });
});

import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import fc from 'fast-check';
import {
  breakAtEachStep,
  checkRecovery,
  forEachOf,
  OLD,
  oldSite,
  traceSteps,
  uninterrupted,
} from '../runtime/operations/publishing.js';
import { batchapps, bin, items, until } from '../runtime/operations/site.js';

const MANY = items(Array.from({ length: 20_000 }, (_, index) => `item${index},${index}`).join('\n'));

function publishUnder(shell, site) {
  const command = [process.execPath, bin('yaess-batch'), 'publish', '-B', batchapps()];
  return spawnSync('sh', ['-c', `${shell} "$@"`, 'sh', ...command], { cwd: site.root, encoding: 'utf8' });
}

describe('a broken run', () => {
  it('recovers from kill -9 at every file-system step', () => breakAtEachStep('kill'));
  it('recovers from a disk that fills at any step', () => breakAtEachStep('ENOSPC'));
  it('recovers from a file system that turns read-only at any step', () => breakAtEachStep('EROFS'));

  for (const [outcome, before] of [
    ['old', 'committed.json$'],
    ['new', '^unlink'],
  ]) {
    it(`ends wholly ${outcome} if its recovery is killed at any step too`, async () => {
      const crashed = async () => {
        const site = oldSite();
        await site.crash('publish', before);
        return site;
      };
      const fresh = await uninterrupted();
      const steps = await traceSteps(await crashed());
      const recovery = steps.slice(
        0,
        steps.findIndex((step) => /^mkdir .*history/.test(step)),
      );
      expect(recovery.join('\n')).to.match(/rmdir .*sumida-work\/.*\.1$/m);
      await forEachOf([...recovery.keys()], async (index) => {
        const site = await crashed();
        await site.start('yaess-batch', 'publish', { fault: { kind: 'kill', at: index + 1 } }).done;
        expect(await checkRecovery(site, fresh, recovery[index]), recovery[index]).to.equal(outcome);
      });
    });
  }

  it('recovers from kill -9 at 200 random moments', async () => {
    const fresh = await uninterrupted(MANY);
    // Moments count from the first lock, since before it a run has changed nothing.
    const startAndLock = async (site) => {
      const running = site.start('yaess-batch', 'publish');
      await until(() => site.has('a/.sumida-work') || running.child.exitCode !== null);
      return running;
    };
    const timed = await startAndLock(oldSite(MANY));
    const locked = performance.now();
    await timed.done;
    const span = performance.now() - locked;

    const shares = fc.sample(fc.noBias(fc.nat(1000)), { seed: 6, numRuns: 2000 }).values();
    const outcomes = [];
    while (outcomes.length < 200) {
      const [site, share] = [oldSite(MANY), shares.next().value];
      const { child, done } = await startAndLock(site);
      await sleep((span * share) / 1000);
      child.kill('SIGKILL');
      if ((await done).signal === 'SIGKILL') outcomes.push(await checkRecovery(site, fresh, `killed at ${share}‰`));
      site.remove('.');
    }
    expect(outcomes).to.include.members(['old', 'new']);
  });

  it('lets runs that start together publish only one at a time', async () => {
    for (let round = 0; round < 10; round++) {
      const site = oldSite();
      await site.crash('publish', '^unlink');
      const amounts = [10, 20, 30, 40];
      for (const amount of amounts) site.write({ [`in${amount}/items.csv`]: items(`x,${amount}`) });
      const results = await Promise.all(
        amounts.map((amount) => site.start('yaess-batch', `publish --mount in=in${amount}`).done),
      );
      for (const { code, stderr } of results) expect(code, stderr).to.be.oneOf([0, 4]);
      const winner = Number(site.read('b/total.csv').split('\n')[1]);
      expect(results[amounts.indexOf(winner)]?.code).to.equal(0);
      expect(site.tree('a', 'b')).to.deep.equal(await uninterrupted(items(`x,${winner}`)));
    }
  });

  it('loses nothing to a folder that it may not write', () => {
    const site = oldSite();
    fs.chmodSync(site.path('a/archive/2025'), 0o555);
    // Root ignores permissions unless it gives up that capability.
    const { status, stderr } = publishUnder(
      process.getuid() === 0 ? 'exec setpriv --bounding-set=-dac_override' : 'exec',
      site,
    );
    fs.chmodSync(site.path('a/archive/2025'), 0o755);
    expect([status, site.tree('a', 'b')], stderr).to.deep.equal([1, OLD]);
    expect(stderr).to.match(/EACCES.*archive\/2025/);
  });

  it('loses nothing when a write is cut short by the system', () => {
    const site = oldSite(MANY);
    const { status, stderr } = publishUnder('ulimit -f 64; exec', site);
    expect([status, site.tree('a', 'b')], stderr).to.deep.equal([1, OLD]);
    expect(stderr).to.match(/EFBIG|too large/);
  });
});

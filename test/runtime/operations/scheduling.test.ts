import fs from 'node:fs';
import { expect } from 'chai';
import { runBatch, RunError } from 'sumida/run';
import { INPUT, OLD, oldSite } from './publishing.js';
import { batchapps, items, Site, until } from './site.js';

const statuses = ({ stdout }) => JSON.parse(stdout).jobflows.map(({ status }) => status);

describe('resuming', () => {
  async function failedInSecond(line = 'three') {
    const site = new Site({ 'in/items.csv': INPUT, 'in/second.csv': items('throw it,1') });
    const result = await site.run(`${line} --json`, 1);
    expect(statuses(result)).to.deep.equal(['committed', 'failed', 'not run']);
    site.write({ 'in/second.csv': items('mended,1') });
    return { site, advice: /yaess-batch (.*)/.exec(result.stderr)[1] };
  }

  it("carries on after the jobflows that committed, with the first attempt's defaults and mounts", async () => {
    const { site, advice } = await failedInSecond('three --mount out=there');
    const first = site.path(Object.keys(site.tree('work'))[0]);
    const { ino } = fs.statSync(first);
    expect(statuses(await site.run(`${advice} --json`))).to.deep.equal(['skipped', 'committed', 'committed']);
    expect(fs.statSync(first).ino).to.equal(ino);
    expect(site.read('there/third.csv')).to.equal(INPUT);
    expect((await site.run('three --resume', 2)).stderr).to.include('nothing to resume');
    expect((await site.run(advice, 2)).stderr).to.include('nothing to resume');
  });

  it('names each change that would mix old and new results', async () => {
    const { site } = await failedInSecond();
    site.write({ 'in/items.csv': items('corrected,1'), 'in/items2.csv': INPUT });
    site.remove('work');
    const { stderr } = await site.run('three --resume', 2);
    expect(stderr)
      .to.match(/items.csv has changed/)
      .and.match(/items2.csv is a new input/)
      .and.match(/work\/s\d+.csv is gone/);
    expect((await site.run('three --resume -A stamp=other', 2)).stderr).to.include('with these arguments');

    fs.cpSync(batchapps(), site.path('apps'), { recursive: true });
    fs.appendFileSync(site.path('apps/three/batch.cjs'), '\n;');
    expect((await site.run('three --resume -B apps', 2)).stderr).to.include('The compiled batch has changed');
    expect(site.tree('side', 'out')).to.deep.equal({});
  });

  for (const [moment, before, first] of [
    ['just before its commit', 'committed.json$', 'committed'],
    ['just after its commit', '^rename .* \\S*work/s\\d+.csv$', 'skipped'],
  ]) {
    it(`runs a jobflow exactly once if the process died ${moment}`, async () => {
      const site = new Site({ 'in/items.csv': INPUT, 'in/second.csv': INPUT });
      await site.crash('three', before);
      expect((await site.json('history'))[0].status).to.equal('interrupted');
      expect(statuses(await site.run('three --resume --json'))).to.deep.equal([first, 'committed', 'committed']);
      expect(Object.values(site.tree('work', 'side', 'out'))).to.deep.equal([INPUT, INPUT, INPUT]);
    });
  }
});

describe('scheduling', () => {
  it('skips and chooses jobflows', async () => {
    const site = new Site({ 'in/items.csv': INPUT });
    expect(statuses(await site.run('three -A stamp=x -D skipFlows=second --json'))).to.deep.equal([
      'committed',
      'skipped',
      'committed',
    ]);
    expect(statuses(await site.run('three -A stamp=x --flow third --json'))).to.deep.equal([
      'skipped',
      'skipped',
      'committed',
    ]);
  });

  it('runs independent jobflows side by side, unless told not to', async () => {
    const site = new Site({ 'in/items.csv': items('meet one two,1'), 'in/second.csv': items('meet two one,1') });
    await site.run('pair --threads 2');
    const { stderr } = await site.run('pair -D serializeFlows');
    expect(stderr.match(/\[\w+\] \w+/g)).to.deep.equal([
      '[first] Started',
      '[first] Committed',
      '[second] Started',
      '[second] Committed',
    ]);
  });

  it('retries with a doubling delay, as the jobflow or the configuration says', async () => {
    const site = new Site({ 'in/items.csv': items('throw it,1') });
    expect((await site.run('stubborn', 1)).stderr.match(/again in \d+ ms/g)).to.deep.equal([
      'again in 10 ms',
      'again in 20 ms',
    ]);

    site.write({
      'sumida.json': JSON.stringify({ retries: { 'stubborn/main': { attempts: 20, delaySeconds: 0.05 } } }),
    });
    const { output, done } = site.start('yaess-batch', 'stubborn');
    await until(() => output.stderr.includes('again in 50 ms'));
    site.write({ 'in/items.csv': INPUT });
    expect((await done).code).to.equal(0);
    expect(site.tree('out')).to.deep.equal({ 'out/items.csv': INPUT });
  });

  for (const signal of ['SIGINT', 'SIGTERM'] as const) {
    it(`stops cleanly on ${signal}, inside an endless loop`, async () => {
      const site = oldSite();
      const { child, done } = await site.hold('publish');
      child.kill(signal);
      expect((await done).code).to.equal(1);
      expect(site.tree('a', 'b')).to.deep.equal(OLD);
      expect((await site.json('history'))[0].status).to.equal('cancelled');
    });
  }
});

describe('locks', () => {
  it('keeps out a run that would write or delete the same files, and no other', async () => {
    const site = new Site({ 'free/items.csv': INPUT, 'elsewhere/.keep': '' });
    const holder = await site.hold('copy -A to=a/archive/today');
    fs.symlinkSync(site.path('a/archive'), site.path('link'));

    const { stderr } = await site.run('copy --root .. -A from=free -A to=link -A as=today/items', 4, {
      cwd: 'elsewhere',
    });
    expect(stderr).to.match(new RegExp(`locked by run \\S+ of copy \\(.*process ${holder.child.pid}`));
    await site.run('publish --mount in=free', 4);
    await site.run('copy --resume', 4);
    await site.run('copy -A from=free -A to=a/archive/today -A as=other');
    expect((await holder.release()).code).to.equal(0);
    expect(Object.keys(site.tree('a', 'b'))).to.have.members([
      'a/archive/today/items.csv',
      'a/archive/today/other.csv',
    ]);
  });

  it("replaces a dead local holder at once, and another host's when its heartbeat stops", async () => {
    const site = new Site({ 'free/items.csv': INPUT });
    const { child, done } = await site.hold('copy');
    const [lock] = Object.keys(site.tree('out')).filter((name) => name.endsWith('.lock'));
    const text = site.read(lock);
    child.kill('SIGKILL');
    await done;
    await site.run('copy -A from=free');

    const foreign = lock.replace(/_[^_]+_/, '_otherhost_');
    site.write({ [foreign]: text });
    await site.run('copy -A from=free', 4);
    const longAgo = new Date(Date.now() - 61_000);
    fs.utimesSync(site.path(foreign), longAgo, longAgo);
    await site.run('copy -A from=free');
    expect(site.tree('out')).to.deep.equal({ 'out/items.csv': INPUT });
  });

  it('does not commit after losing its lock', async () => {
    const site = new Site();
    const holder = await site.hold('copy');
    site.remove(Object.keys(site.tree('out')).find((name) => name.endsWith('.lock')));
    expect((await holder.release()).stderr).to.include('took this one for dead');
    expect(site.has('out/items.csv')).to.equal(false);
  });
});

describe('runBatch', () => {
  it('gives the result, and the events that made it', async () => {
    const site = new Site({ 'in/items.csv': INPUT });
    const run = runBatch('named', {
      cwd: site.root,
      batchapps: batchapps(),
      args: { arg1: 'a', arg2: 7, region: undefined },
    });
    const kinds = [];
    run.events.subscribe(({ kind }) => kinds.push(kind));
    const result = await run;
    expect(result.jobflows[0].ports.map(({ port, records }) => [port, records])).to.deep.equal([
      ['source', 2],
      ['target', 2],
    ]);
    expect(kinds.filter((kind) => /^(run|flow)/.test(kind))).to.deep.equal([
      'runStarted',
      'flowStarted',
      'flowPrepared',
      'flowCommitted',
      'runFinished',
    ]);
    expect(site.tree('result')).to.deep.equal({ 'result/error/a/7.csv': INPUT });
    expect(await site.json(`history ${result.run.runId}`)).to.deep.equal(JSON.parse(JSON.stringify(result)));
  });

  it('rejects when refused, and when stopped by its signal', async () => {
    const site = new Site();
    site.write({ 'in/items.csv': items(`meet ${site.path('held')} ${site.path('never')},1`) });
    const options = { cwd: site.root, batchapps: batchapps() };
    expect(await runBatch('named', options).catch((error) => error))
      .to.be.instanceOf(RunError)
      .and.include({ exitCode: 2 });

    const controller = new AbortController();
    const stopped = runBatch('copy', { ...options, signal: controller.signal }).result.catch((error) => error);
    await until(() => site.has('held'));
    controller.abort();
    expect((await stopped).result.status).to.equal('cancelled');
    expect(site.has('out')).to.equal(false);
  });
});

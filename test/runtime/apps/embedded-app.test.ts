import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { EmbeddedApp, JobError } from 'sumida/run';
import { Site } from '../operations/site.js';
import { failure } from './trees.js';

class Doing extends EmbeddedApp<unknown> {
  constructor(protected execute) {
    super();
  }
}

describe('an embedded app', () => {
  const configured = async (template, given = {}) => {
    const site = new Site({ 't.json': typeof template === 'string' ? template : JSON.stringify(template) });
    const app = new Doing((job) => job.configuration).setTemplate('t.json');
    for (const [key, value] of Object.entries(given)) app.setConfiguration(key, value);
    return (await app.run({ cwd: site.root })).value;
  };

  it("resolves a template's references after merging, and leaves given values as text", async () => {
    const template = { required: ['a'], defaults: { b: '${c}/$${x}', c: '${a}-${d}', d: 1, e: true } };
    const values = await configured(`\uFEFF${JSON.stringify(template)}`, { a: '${e}', d: 2 });
    expect(values).to.eql({ a: '${e}', b: '${e}-2/${x}', c: '${e}-2', d: '2', e: 'true' });
  });

  for (const [template, words] of [
    [{ required: ['a', 'b'] }, /'a' is missing.*\n.*'b' is missing/],
    [{ defaults: { a: '${b}' } }, /'b' is missing, and the default of 'a'/],
    [{ defaults: { a: '${b}', b: '${a}' } }, /a → b → a/],
    [{ default: {} }, /Did you mean 'defaults'/],
    ['{"defaults":{"a":120.50}}', /Put it in quotes/],
    ['{', /t\.json cannot be read/],
  ])
    it(`refuses the template ${JSON.stringify(template)}`, async () => {
      const { exitCode, message } = await failure(configured(template));
      expect(exitCode).to.equal(2);
      expect(message).to.match(words);
    });

  it('reads timeouts, and refuses unclear ones', async () => {
    for (const time of ['PT1H', 'P100D', '1h30m', '90s', 90])
      await new Doing(() => sleep(5)).setJobTimeout(time).run({ cwd: new Site().root });
    for (const time of ['', 'PT', '0', '-1', '1h30', 'P1M', NaN])
      expect(() => new Doing(() => {}).setJobTimeout(time)).to.throw('job timeout');
  });

  it('fails at its timeout, even if it pays no heed', async () => {
    const error = await failure(
      new Doing(() => new Promise(() => {})).setJobTimeout(0.01).run({ cwd: new Site().root }),
    );
    expect([error.exitCode, error.result.status, error.message]).to.eql([
      1,
      'failed',
      'The job did not finish within 10 ms.',
    ]);
  });

  it('can be watched and cancelled, and gives up its lock', async () => {
    const site = new Site();
    const running = new Doing(async (job) => {
      await job.lock('out');
      await job.step('wait', 'thing', () => sleep(60_000, 0, { signal: job.signal }));
    }).runAsync({ cwd: site.root });
    const kinds: string[] = [];
    running.events.subscribe(({ kind }) => kinds.push(kind) && kind === 'stageStarted' && running.cancel());
    expect((await failure(running)).result.status).to.equal('cancelled');
    expect(kinds).to.eql(['runStarted', 'flowAdded', 'flowStarted', 'stageStarted', 'flowCancelled', 'runFinished']);
    expect(site.has('out')).to.equal(false);
  });

  it('is in the history and the report under its job name', async () => {
    const site = new Site();
    const broken = () => Promise.reject(new JobError('No luck.'));
    const app = new Doing((job) => job.step('try', 'thing', broken));
    await failure(app.setJobName('nightly job').run({ cwd: site.root }));
    const [{ run, status, message, jobflows }] = await site.json('history');
    expect([run.batch, status, message, jobflows[0].id]).to.eql(['nightly job', 'failed', 'No luck.', 'try']);
    await site.sumida('report -o page.html');
    expect(site.read('page.html')).to.include('No luck.');
    expect((await failure(app.setJobName('../up').run({ cwd: site.root }))).exitCode).to.equal(2);
  });
});

import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { Site } from '../operations/site.js';

const inRepository = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

describe('quick apps on the command line', () => {
  const site = new Site();
  const sumida = (line, code = 0) => site.sumida(`run ${line} -B apps`, code);
  before(async () => {
    fs.cpSync(inRepository('examples/quick-app/data/orders'), site.path('orders'), { recursive: true });
    fs.cpSync(inRepository('examples/quick-app/audit.json'), site.path('audit.json'));
    const { code, stderr } = await site.start('dslc', ['compile', inRepository('examples/quick-app'), '-o', 'apps'])
      .done;
    expect(code, stderr).to.equal(0);
  });

  it('lists the apps, and shows help from doc comments and decorators', async () => {
    expect((await sumida('listQuickApps')).stdout).to.match(/distcp +Copies.*\nlargeOrders +Picks/);
    const help = (await sumida('largeOrders -h')).stdout.replace(/\s+/g, ' ');
    for (const words of [
      'date The business date.',
      '-minimum <amount> Takes an order',
      '-region <region> Looks',
      '-setTemplate <file> Takes',
    ])
      expect(help).to.include(words);
    expect(help).not.to.match(/runAsync|execute|onlyIn|setDryRun/);
    expect((await sumida('distcp -h')).stdout)
      .to.include('-update')
      .and.not.include('setTemplate');
  });

  it('runs the batch with typed options, which apply in order, under one dash or two', async () => {
    const { stdout } = await sumida(
      'largeOrders -jobName pick -minimum -5 --region=west 2026-04-01 -setConfiguration minimum:100 -count',
    );
    expect(stdout).to.include('Large orders: 1');
    expect(site.read('result/large-orders.csv')).to.equal('order_id,region,amount\nA-3,west,4300.00\n');
    expect((await site.json('history')).map(({ run }) => run.batch)).to.have.members(['pick', 'example.largeOrders']);
  });

  it("passes a template's values to the batch, but not the keys that only serve it", async () => {
    await sumida('largeOrders 2026-04-01 -setTemplate audit.json -setConfiguration auditor:a:b');
    expect(site.read('result/audit-a:b-2026-04-01.csv')).to.include('A-4');
  });

  for (const [line, code, words] of [
    ['largeOrder', 2, "Did you mean 'largeOrders'?"],
    ['distcp -updat a b', 3, 'Did you mean --update?'],
    ['distcp a', 3, "missing required argument 'target'"],
    ['distcp a b c', 3, 'too many arguments'],
    ['distcp a b -setJobTimeout soon', 2, "timeout cannot be 'soon'"],
    ['largeOrders 2026-02-30 -region wst', 2, "-region cannot be 'wst'. Did you mean 'west'?"],
    ['largeOrders 2026-04-01 -setConfiguration minimun:1', 2, "Did you mean 'minimum'?"],
    ['largeOrders 2026-04-02', 1, '2026-04-02.csv'],
  ])
    it(`exits with ${code} for ${line}`, async () => expect((await sumida(line, code)).stderr).to.include(words));

  it('runs an app that was compiled in format 1, and refuses a damaged or newer one', async () => {
    fs.cpSync(inRepository('test/runtime/apps/samples/v1'), site.path('apps'), { recursive: true });
    expect((await sumida('greet Ann -times 2')).stdout).to.match(/^Hello, Ann\nHello, Ann\n/);
    const text = site.read('apps/greet/app.json');
    site.write({ 'apps/greet/app.json': text.replace('"formatVersion": 1', '"formatVersion": 2') });
    expect((await sumida('greet Ann', 2)).stderr).to.include('format version 2');
    site.write({ 'apps/greet/app.json': text.slice(0, 50) });
    expect((await sumida('greet Ann', 2)).stderr).to.include('compile it again');
  });
});

import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { expect } from 'chai';
import {
  BatchContext,
  csv,
  Decimal,
  defineExporter,
  defineFormat,
  defineImporter,
  PlainDate,
} from '../../../dsl/index.js';
import { Site, until } from '../operations/site.js';
import { copy, failure, place, start } from './harness.js';

const importer = (definition, options = {}) => defineImporter({ name: 'source', ...definition })(options);
const exporter = (definition) => defineExporter({ name: 'target', ...definition })({});
const numbers = (count) => Array.from({ length: count }, (_, i) => [String(i)]);
const rejects = { ...place('bad.csv'), limit: 9 };

describe('the example of docs/extending.md', () => {
  const site = new Site();
  const lines = (count, line) => Array.from({ length: count }, (_, i) => `${line(i)}\n`).join('');
  const run = (code = 0) => site.run('prices -B apps --threads 3', code);
  before(async () => {
    const manual = fs.readFileSync(new URL('../../../docs/extending.md', import.meta.url), 'utf8');
    site.write({
      'src/batch.ts': `import { Batch, BatchDescription, Decimal, Export, FlowDescription, Import, JobFlow, Model } from 'sumida';
        import type { In, Out } from 'sumida';
        ${Array.from(manual.matchAll(/```ts\n(.*?)```/gs), ([, code]) => code).join('\n')}
        @Batch({ name: 'prices' }) export class Main extends BatchDescription { describe() { this.run(Prices).soon(); } }`,
      'in/new.csv': lines(400_000, (i) => `new${i},${i}.25`),
    });
    const { code, stderr } = await site.start('dslc', 'compile src -o apps').done;
    expect(code, stderr).to.equal(0);
  });

  it('reads and writes on several threads, in order', async () => {
    site.write({ 'in/a.txt': lines(100_000, (i) => `price=${i}.50 code=old${i}`) });
    expect((await run()).stderr).to.include('400000 prices');
    const expected =
      lines(100_000, (i) => `code=old${i};price=${i}.50`) + lines(400_000, (i) => `code=new${i};price=${i}.25`);
    expect(gunzipSync(fs.readFileSync(site.path('out/prices.txt.gz'))).toString() === expected).to.equal(true);
  });

  it('names the place of a bad value, and commits nothing', async () => {
    site.write({ 'in/a.txt': lines(100_000, (i) => `price=${i === 90_000 ? 'x' : i} code=a`) });
    const { stderr } = await run(1);
    expect(stderr).to.include("in/a.txt, line 90001, column 'price': Cannot read 'x'");
    expect(stderr).to.not.include('400000 prices');
  });
});

describe('an importer', () => {
  it('hands over typed values, text and bytes alike', async () => {
    const bytes = Buffer.from('xx3é1,000.52026/4/3');
    const range = (start, end) => ({ bytes, starts: [start, -1], ends: [end, -1] });
    const read = (_, intake) => {
      intake.add([1, '', Decimal.of('1.50'), PlainDate.from('2026-04-01')]);
      intake.add([' 2', null, 2.5, '2 Apr 2026']);
      intake.addColumns([range(2, 3), range(3, 5), range(5, 12), range(12, 20)], 2);
      intake.addColumns([Int32Array.of(4, 5), [7, 'b'], ['0.10', ''], [undefined, null]], 2);
    };
    expect((await copy('id:int? name? price:decimal? day:date?', { from: importer({ read }) })).records).to.eql([
      ['1', '', '1.50', '2026-04-01'],
      ['2', null, '2.5', '2026-04-02'],
      ['3', 'é', '1000.5', '2026-04-03'],
      [null, null, null, null],
      ['4', '7', '0.10', null],
      ['5', 'b', null, null],
    ]);
  });

  it('sets bad records aside, in order', async () => {
    const read = (_, intake) => {
      for (const value of [1, 'x', null, 2 ** 60, {}, 1.5]) intake.add([value], { label: 'page 1' });
      intake.reject('Not an object.', { line: 7, text: '[]' });
    };
    const outcome = await copy('id:bigint', { from: importer({ read }, { rejects }) });
    expect(outcome.records).to.eql([['1']]);
    expect(outcome.result.inputs.input).to.include({ records: 7, rejected: 6 });
    expect(outcome.rejects[0].join()).to.match(/^input,,id,\["x"\],page 1: Cannot read 'x'/);
    expect(outcome.rejects[2][4]).to.include('may have lost digits');
    expect(outcome.rejects[5]).to.eql(['input', '7', null, '[]', 'Not an object.']);
  });

  it('cannot swallow the failure of a bad value', async () => {
    const read = (_, intake) => {
      try {
        intake.addColumns([['x']], 1, () => ({ label: 'row 1' }));
      } catch {
        return;
      }
    };
    expect(await failure(copy('id:int', { from: importer({ read }) }))).to.match(
      /^The import 'input', row 1, column 'id'/,
    );
  });

  it('is told only the used fields, if it can skip the others', async () => {
    const read = (_, intake, { fields }) => intake.add(fields.map(({ name }) => name));
    const { records } = await copy('a b c', { from: importer({ read, skipsUnusedFields: true }), used: ['b'] });
    expect(records).to.eql([[null, 'b', null]]);
  });

  it('keeps its own arguments while another jobflow runs on the same thread', async () => {
    const from = importer({
      async *split() {
        for (let i = 0; i < 3; i++) yield await sleep(1).then(() => BatchContext.get('who'));
      },
      read: async (part, intake) => intake.add([part + (await sleep(1).then(() => BatchContext.get('who')))]),
    });
    const [a, b] = await Promise.all(['a', 'b'].map((who) => copy('text', { from, args: { who } })));
    expect([a.records.join(), b.records.join()]).to.eql(['aa,aa,aa', 'bb,bb,bb']);
  });

  it('reports what split throws only after the parts before it', async () => {
    const failing = (last) =>
      importer({
        *split() {
          yield* [...numbers(20).flat(), last];
          throw new Error('Connection lost.');
        },
        read: (part, intake) => intake.add([part]),
      });
    expect(await failure(copy('id:int', { from: failing('1') }))).to.match(/^The import 'input': Connection lost\./);
    expect(await failure(copy('id:int', { from: failing('x') }))).to.include("Cannot read 'x'");
  });

  it('is told to stop, and left behind, when the run is', async () => {
    let signal;
    const read = (_part, _intake, context) => new Promise(() => (signal = context.signal));
    const running = start('id', { from: importer({ read }) }).events.subscribe();
    await until(() => signal);
    running.unsubscribe();
    await until(() => signal.aborted);
  });

  it('is refused options that a plan cannot hold', async () => {
    const from = importer({ read() {} }, { since: new Date() });
    expect(await failure(copy('id', { from }))).to.include("The option 'since' of source() cannot be kept");
  });
});

describe('an exporter', () => {
  it('gets records lane after lane, and holds back a faster source', async () => {
    const seen = [];
    let made = 0;
    let lead = 0;
    const from = importer({
      *split() {
        for (; made < 200; made++) yield made;
      },
      read: (part, intake) => intake.add([part, '1.50']),
    });
    const write = async (records) => {
      await sleep(1);
      lead = Math.max(lead, made - seen.push(...records));
    };
    await copy('id:int price:decimal', { from, to: exporter({ open: () => ({ write }) }), lanes: 2 });
    expect(seen.map(({ id }) => id)).to.eql([...numbers(200), ...numbers(200)].map(Number));
    expect(seen[0].price.equals(Decimal.of('1.5'))).to.equal(true);
    expect(lead).to.be.below(20);
  });

  it('can take delimited bytes, and is ended but left for the caller to commit', async () => {
    const calls = [];
    const note = (name) => (chunk) => void calls.push(chunk ? Buffer.from(chunk).toString() : name);
    const writer = Object.fromEntries(['write', 'end', 'commit', 'abort'].map((name) => [name, note(name)]));
    const to = exporter({ delimited: () => ({ separator: '|', nullText: 'NULL' }), open: () => writer });
    const { result } = await copy('a b?', { records: [['x|y', null]], to });
    expect(calls).to.eql(['"x|y"|NULL\n', 'end']);
    await result.outputs.output.pending.commit();
    expect(calls.slice(2)).to.eql(['commit']);
  });

  it('is aborted after a failure, and not even opened if it is deferred', async () => {
    const calls = [];
    const files = { data: `id\n${numbers(100).join('\n')}\nx\n` };
    for (const deferred of [true, false]) {
      const open = () => (calls.push(`open ${deferred}`), { write() {}, abort: () => void calls.push('abort') });
      await failure(copy('id:int', { files, to: exporter({ deferred, open }) }));
    }
    await until(() => calls.length === 2);
    expect(calls).to.eql(['open false', 'abort']);
  });

  it('is aborted when the run is stopped, even if it is stuck', async () => {
    const calls = [];
    const writer = { write: () => new Promise(() => calls.push('write')), abort: () => void calls.push('abort') };
    const running = start('id', { records: numbers(99), to: exporter({ open: () => writer }) }).events.subscribe();
    await until(() => calls.length > 0);
    running.unsubscribe();
    await until(() => calls.length > 1);
    expect(calls).to.eql(['write', 'abort']);
  });

  it('fails the jobflow if it throws', async () => {
    const to = exporter({ open: () => ({ write: () => Promise.reject(new Error('Table is locked.')) }) });
    expect(await failure(copy('id', { records: numbers(500), to }))).to.match(/^The output 'output': Table is locked/);
  });
});

describe('a format', () => {
  it('can read ranges of a file as parts, and cannot be written without open()', async () => {
    const pairs = defineFormat<object, number>({
      name: 'pairs',
      split: async ({ size }) => Array.from({ length: size / 2 }, (_, i) => 2 * i),
      read: async (file, at, intake) => intake.add([Buffer.from(await file.read(at, at + 2)).toString()]),
    });
    const files = { a: '0102', b: '', c: '03' };
    const { records } = await copy('id:int file:@fileName n:@recordNumber', { from: pairs(place()), files });
    expect(records.join(' ')).to.equal('1,a,1 2,a,2 3,c,1');
    expect(await failure(copy('id', { from: csv(place()), to: pairs(place()) }))).to.include(
      'not a description of an export',
    );
  });
});

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import fc from 'fast-check';
import { difference, digestOf } from './harness/compare.js';
import { inputsOf } from './harness/inputs.js';
import { runRace } from './harness/race.js';
import { forEachRecord } from './harness/records.js';
import { formatGroup, ratioOf } from './harness/report.js';
import { inRepository } from './harness/repository.js';
import { sumida } from './peers/sumida.js';
import { ledger } from './workloads/ledger.js';
import { pricing } from './workloads/pricing.js';
import { oracleOf } from './workloads/workload.js';
import { scratchFolder } from '../scratch.js';

describe('the benchmark', () => {
  let scratch, out;
  beforeEach(() => {
    scratch = scratchFolder('bench-test');
    out = join(scratch, 'out');
  });

  function file(name, text) {
    writeFileSync(join(scratch, name), text);
    return join(scratch, name);
  }

  describe('comparing files', () => {
    const compare = (expected, actual, ordered = false) =>
      difference(digestOf(file('expected', expected), ordered), digestOf(file('actual', actual), ordered));

    it('finds the same records and hashes wherever the chunks are cut', () => {
      const quoted = fc
        .string({ unit: fc.constantFrom('a', ',', '\n', '""', '至', '\v', '#') })
        .map((text) => `"${text}"`);
      const record = fc.array(fc.oneof(quoted, fc.stringMatching(/^[a-z0-9.]*$/))).map((cells) => `${cells.join()}\n`);
      const read = (path, chunkBytes) => {
        const found = [];
        forEachRecord(
          path,
          (low, high, bytes, start, end) => found.push([bytes.toString('utf8', start, end), low, high]),
          chunkBytes,
        );
        return found;
      };
      const property = fc.property(fc.array(record), fc.integer({ min: 1, max: 40 }), (records, chunkBytes) => {
        const found = read(file('records', records.join('')), chunkBytes);
        expect(found.map(([text]) => text)).to.deep.equal(records);
        expect(found).to.deep.equal(read(file('reversed', records.toReversed().join('')), 4096).reverse());
      });
      fc.assert(property, { seed: 1 });
    });

    it('accepts another order unless order is promised', () => {
      const files = ['n\n1\n2\n3\n', 'n\n1\n3\n2\n'];
      expect(compare(...files)).to.equal(undefined);
      expect(compare(...files, true)).to.include('record 2 should be "2" but is "3"');
    });

    for (const [fault, expected, actual, shown] of [
      ['a wrong value', 'k,v\na,1.50\nb,2\n', 'k,v\nb,2\na,1.5\n', ['"a,1.50"', '"a,1.5"']],
      ['values that changed places', 'k,v\na,1\nb,2\n', 'k,v\na,2\nb,1\n', ['record "']],
      ['a missing record', 'k\na\nb\n', 'k\na\n', ['missing record "b"', '1 records, 2 expected']],
      ['a record repeated an even number of times', 'k\na\n', 'k\na\na\na\n', ['extra record "a"']],
      ['lines exchanged inside quotes', 'k\n"a\nb"\n"c\nd"\n', 'k\n"a\nd"\n"c\nb"\n', ['\\n']],
      ['a header out of place', 'k\na\n', 'a\nk\n', ['the header should be "k" but is "a"']],
      ['an empty file', 'k\n', '', ['the header should be "k" but is nothing']],
    ]) {
      it(`shows ${fault}`, () => {
        for (const part of shown) expect(compare(expected, actual)).to.include(part);
      });
    }

    it('shows one wrong record among many', () => {
      const text = `${Array.from({ length: 20000 }, (_, i) => `${i},10.00`).join('\n')}\n`;
      const wrong = text.replace('\n17001,10.00', '\n17001,10.01');
      for (const ordered of [false, true]) {
        expect(compare(text, wrong, ordered))
          .to.include('"17001,10.00"')
          .and.include('"17001,10.01"');
      }
    });

    it('refuses a file that is cut short', () => {
      expect(() => compare('k\na\n', 'k\na\n"b\n')).to.throw('ends inside a record: "b');
    });
  });

  describe('a race', () => {
    const shell = (name, script) => ({ name, command: ['sh', '-c', script] });
    const oracle = shell('Peer', 'printf "n\\n1\\n" > out/a.csv');
    const race = (ours) =>
      runRace({ contestants: [ours, oracle], outputs: [{ file: 'a.csv' }] }, { runs: 2, scratch, out });

    it('measures every run of every contestant', async () => {
      const standings = await race({ ...oracle, name: 'Ours' });
      expect(standings.map(({ name, runs }) => [name, runs.length])).to.deep.equal([
        ['Ours', 2],
        ['Peer', 2],
      ]);
    });

    for (const [fault, script, message] of [
      [
        'an output that is wrong only in a later run',
        'echo >> runs; printf "n\\n%d\\n" $(wc -l < runs) > out/a.csv',
        "a.csv from Ours differs from Peer's",
      ],
      ["no output, rather than judging the last contestant's", 'true', 'Ours did not write a.csv'],
      ['a process that fails', 'echo no room >&2; exit 3', 'exit code 3:\nno room'],
    ]) {
      it(`fails on ${fault}`, async () => {
        expect(await race(shell('Ours', script)).catch((error) => error.message)).to.include(message);
      });
    }

    it('finds the pricing example and its SQL in agreement on the sample data', async () => {
      const bench = { runs: 1, scratch, out, compiled: join(scratch, 'compiled'), recompile: true };
      const data = inRepository('examples/pricing/data');
      const contestants = [sumida(pricing.sumida, data, bench, {}), oracleOf(pricing, data, bench)];
      expect(await runRace({ contestants, outputs: pricing.outputs }, bench)).to.have.length(2);
    });
  });

  it('generates the same bytes again, and reuses them until the generator changes', () => {
    const entries = (workload, cache) => join(inputsOf(workload, 50, join(scratch, cache)), 'ledger/entries.csv');
    const text = readFileSync(entries(ledger, 'a'), 'utf8');
    expect(readFileSync(entries(ledger, 'b'), 'utf8')).to.equal(text);
    writeFileSync(entries(ledger, 'a'), 'kept');
    expect(readFileSync(entries(ledger, 'a'), 'utf8')).to.equal('kept');
    const changed = { ...ledger, generate: (...args) => ledger.generate(...args) };
    expect(readFileSync(entries(changed, 'a'), 'utf8')).to.equal(text);
  });

  it('rates a job by its fastest rival, and gives no mean for a group with a failure', () => {
    const result = (name, ...times) => {
      const standings = ['Ours', 'A', 'B'].map((name, at) => ({ name, seconds: times[at], peakBytes: 1e6 }));
      return { name, standings, ratio: ratioOf(standings) };
    };
    const results = [result('one', 1, 2, 3), result('two', 0.5, 9, 4)];
    expect(results.map(({ ratio }) => ratio)).to.deep.equal([2, 8]);
    expect(formatGroup('Jobs', results)).to.match(/Geometric mean[ |]+4\.00/);
    const failed = { name: 'three', standings: [], ratio: null, error: 'wrong' };
    expect(formatGroup('Jobs', [...results, failed]))
      .to.include('FAILED')
      .and.not.include('mean');
  });
});

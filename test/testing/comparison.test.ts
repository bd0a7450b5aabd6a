import { expect } from 'chai';
import fc from 'fast-check';
import { findDifferences } from '../driver/compare/differences.js';
import { comparisonOf } from '../driver/compare/rules.js';
import { dataFromObjects } from '../driver/data/rows.js';
import { comparing, failureOf, scratchFiles } from './helpers.js';
import { Everything, Sale } from './samples/shop.js';

const passes = (tester) =>
  tester.runTest().then(
    () => true,
    (error) => (/difference/.test(error.message) ? false : Promise.reject(error)),
  );

describe('comparing rows', () => {
  const actual = [
    { id: 1, store: '浅草', amount: '10.50' },
    { id: 2, store: 'B', amount: '3' },
    { id: 2, store: 'C', amount: '4' },
    { id: 5, store: 'E', amount: '6', note: '' },
  ];

  it('prints missing, extra and differing rows, with the field marked', async () => {
    const expected = [{ id: 1, store: '浅草', amount: '10.5' }, { id: 2 }, { id: 4, note: null }];
    expect((await failureOf(comparing(Sale, actual, expected, { key: ['id'] }))).split('\n')).to.deep.equal([
      "The output 'out' has 4 differences from the expected rows (3 expected, 4 actual):",
      '',
      '                             id  store   amount   note',
      '  differs (row 1)  expected  1   "浅草"  » 10.5',
      '                   actual    1   "浅草"  » 10.50  null',
      '  missing (row 3)            4                    null',
      '  repeated key               2   "C"     4        null',
      '  extra                      5   "E"     6        ""',
      '',
    ]);
  });

  it('shows the nearest record when there is no key', async () => {
    const message = await failureOf(comparing(Sale, actual, [...actual.slice(0, 3), { id: 5, note: null }]));
    expect(message).to.match(/differs \(row 4\).*» null\n.*» ""/);
  });

  it('keeps a long list short, with some of each kind', async () => {
    const rows = (from) => Array.from({ length: 5000 }, (_, i) => ({ id: from + i }));
    const lines = (await failureOf(comparing(Sale, rows(0), rows(5000)))).split('\n');
    expect(lines.filter((line) => /^ {2}missing/.test(line))).to.have.length(10);
    expect(lines.filter((line) => /^ {2}extra/.test(line))).to.have.length(10);
    expect(lines.at(-2)).to.equal('  … and 9980 more');
  });

  const [one, two, three] = [{ id: 1 }, { id: 2 }, { id: 3 }];
  const CASES = [
    ['any order', [one, two], [two, one], {}, true],
    ['a wrong order', [one, two], [two, one], { ordered: true }, false],
    ['a wrong order of keys', [one, two], [two, one], { ordered: true, key: ['id'] }, false],
    ['an order with extras between', [one, two, three], [one, three], { ordered: true, allowExtra: true }, true],
    ['a wrong order with extras', [one, two, three], [three, one], { ordered: true, allowExtra: true }, false],
    ['a row too many times', [one, one, two], [one, two, two], {}, false],
    ['an allowed missing row', [one], [one, two], { allowMissing: true }, true],
    ['an extra row where missing ones are allowed', [one, two], [one], { allowMissing: true }, false],
    ['a decimal as a number, at any scale', [{ price: '1.50' }], [{ price: 1.5 }], {}, true],
    [
      'decimal keys of two scales',
      [{ price: '1.50' }],
      [{ price: '1.5' }],
      { key: ['price'], ignore: ['price'] },
      true,
    ],
    ['empty text for null', [{ noteText: '' }], [{ noteText: null }], {}, false],
    ['the text null for null', [{ noteText: 'null' }], [{ noteText: null }], {}, false],
    ['NaN', [{ ratio: NaN }], [{ ratio: NaN }], { tolerance: { ratio: 1 } }, true],
    ['the last digit of a bigint', [{ big: 2n ** 62n }], [{ big: 2n ** 62n + 1n }], { tolerance: { big: 0 } }, false],
    ['an ignored field', [one], [two], { ignore: ['id'] }, true],
    ['the edge of a tolerance', [{ ratio: 0.4 }], [{ ratio: 0.3 }], { tolerance: { ratio: 0.1 } }, true],
    ['past a tolerance', [{ price: '0.98' }], [{ price: 1 }], { tolerance: { price: '0.01' } }, false],
    ['null within a tolerance', [{ ratio: null }], [{ ratio: 0 }], { tolerance: { ratio: 1 } }, false],
    ['days of tolerance', [{ day: '2026-03-31' }], [{ day: '2026-04-02' }], { tolerance: { day: 2 } }, true],
    [
      'seconds of tolerance',
      [{ time: '2026-04-01 00:00:03' }],
      [{ time: '2026-04-01' }],
      { tolerance: { time: 2 } },
      false,
    ],
    ['an old time for now', [{}], [{}], { now: ['time'] }, false],
    ['a match of its own', [{ name: 'ab' }], [{ name: 'a' }], { match: { name: (a, e) => a.startsWith(e) } }, true],
    ['a match that fails', [{ name: 'ab' }], [{}], { match: { name: (a) => a === '' } }, false],
  ];
  for (const [name, records, expected, rules, verdict] of CASES) {
    it(`${verdict ? 'accepts' : 'refuses'} ${name}`, async () => {
      expect(await passes(comparing(Everything, records, expected, rules))).to.equal(verdict);
    });
  }

  it('refuses rules that make no sense', async () => {
    const refusal = (expected, rules) => failureOf(comparing(Sale, [], expected, rules));
    expect(await refusal([one, one], { key: ['id'] })).to.include('row 2: The key (id 1) is also that of row 1');
    expect(await refusal([one], { key: ['store'] })).to.include("'store' is in the key, so give it a value");
    expect(await refusal([], { keys: ['id'] })).to.include("Did you mean 'key'?");
    expect(await refusal([], { ignore: ['stor'] })).to.include("Did you mean 'store'?");
    expect(await refusal([], { tolerance: { store: 1 } })).to.include('only for numbers and dates');
    expect(await refusal([], { ignore: ['id'], tolerance: { id: 1 } })).to.include("'id' has two rules");
  });

  it('passes partial rows exactly when some pairing of them fits', () => {
    const model = { name: 'M', fields: ['a', 'b'].map((name) => ({ name, column: name, type: 'int' })) };
    const comparison = comparisonOf(model, { tolerance: { b: 1 } }, 'rules');
    const fits = (row, { a, b }) => (row.a ?? a) === a && Math.abs((row.b ?? b) - b) <= 1;
    const canPair = ([row, ...rest], records) =>
      row ? records.some((record, i) => fits(row, record) && canPair(rest, records.toSpliced(i, 1))) : true;
    const values = { a: fc.nat(1), b: fc.nat(4) };
    const pairs = fc.array(fc.tuple(fc.record(values, { requiredKeys: [] }), fc.record(values)), { maxLength: 6 });
    const property = fc.property(pairs, (both) => {
      const [rows, records] = [both.map(([row]) => row), both.map(([, record]) => record)];
      const differences = findDifferences(dataFromObjects(model, rows, 'rows').rows, records, comparison, {});
      expect(differences.length === 0).to.equal(canPair(rows, records));
    });
    fc.assert(property, { seed: 5, numRuns: 2000 });
  });
});

describe('rule sheets', () => {
  const { workbook } = scratchFiles();
  const ruleSheet = (total, ...rows) =>
    workbook('rule.xlsx', { rule: [['Format', 'EVR-2.0.0'], ['全体の比較', total], ['caption'], ...rows] });

  // Field, value condition, null condition, option, the expected value, actual values that pass, and those that fail.
  const CASES = [
    ['price', '完全一致 [=]', '通常比較 [-]', '', '1.50', ['1.50'], ['1.5']],
    ['ratio', '=', '-', '', null, [null], [0]],
    ['noteText', '<=', '-', '', 'bc', ['abcd'], ['b', null]],
    ['ratio', 'expr', '-', '~2', 10, [8, 12], [7.9, 12.1, null]],
    ['ratio', 'Expr', '-', '~+2', 10, [10, 12], [9.9]],
    ['day', 'Expr', '-', '~-1', '2026-04-01', ['2026-03-31'], ['2026-04-02']],
    ['ratio', 'Expr', '-', '<', 10, [9, -Infinity], [10, NaN]],
    ['time', 'Expr', '-', '>=', '2026-04-01', ['2026-04-01'], ['2026-03-31 23:59:59']],
    ['time', 'Today', '-', '', undefined, ['2026-04-01 00:00'], ['2026-03-31 23:59']],
    ['time', 'Now', '-', '', undefined, ['2026-04-01 09:30:15.9'], ['2026-04-01 09:30:16']],
    ['ratio', '=', 'AA', '', 1, [1, null], [2]],
    ['ratio', '-', 'AA', '', 1, [null], [1]],
    ['ratio', '=', 'DA', '', null, [], [null]],
    ['ratio', '=', 'AP', '', 1, [2], [null]],
    ['ratio', '=', 'DP', '', 1, [null], [1]],
  ];
  for (const [field, value, nulls, option, expected, good, bad] of CASES) {
    it(`applies ${value} ${option} with ${nulls} to ${field}`, async () => {
      const rules = ruleSheet('Strict', ['ID', '[Key]', '-'], [field, value, nulls, 'a comment', option]);
      for (const given of [...good, ...bad]) {
        const tester = comparing(
          Everything,
          [{ id: 1, [field]: given }],
          [{ id: 1, name: 'unlisted', [field]: expected }],
          rules,
        );
        tester.setClock('2026-04-01T00:30:15.2Z', '+09:00');
        expect(await passes(tester), String(given)).to.equal(good.includes(given));
      }
    });
  }

  it('applies the total condition', async () => {
    const verdicts = {};
    for (const total of ['Strict', 'Expect', 'Actual', 'Intersect']) {
      const rules = ruleSheet(total, ['id', 'Key', '-'], ['note', '=', '-']);
      const [few, many] = [[{ id: 1 }], [{ id: 1 }, { id: 2 }]];
      verdicts[total] = [
        await passes(comparing(Sale, many, few, rules)),
        await passes(comparing(Sale, few, many, rules)),
      ];
    }
    expect(verdicts).to.deep.equal({
      Strict: [false, false],
      Expect: [true, false],
      Actual: [false, true],
      Intersect: [true, true],
    });
    expect(await failureOf(comparing(Sale, [], [{}], ruleSheet('-')))).to.include('verifies nothing');
  });

  it('reads the legacy layout, with more rules in code', async () => {
    const row = (name, key, value) => [null, name, null, null, null, null, key, null, value, '通常比較'];
    const rules = workbook('old.xls', {
      rule: [
        [null, 'テーブル名'],
        [null, null, '部分一致'],
        [],
        row('ID', '○', '検査対象外'),
        row('NOTE', null, '部分一致'),
      ],
    });
    const actual = [{ id: 1, note: 'abc' }, { id: 2 }];
    expect(await passes(comparing(Sale, actual, [{ id: 1, note: 'b' }], rules))).to.equal(true);
    expect(await passes(comparing(Sale, actual, [{ id: 1, note: 'x' }], rules))).to.equal(false);
    expect(await passes(comparing(Sale, actual, [{ id: 1, note: 'x' }], rules, { ignore: ['note'] }))).to.equal(true);
  });

  it('names the cell that is wrong', async () => {
    const refusal = (...row) => failureOf(comparing(Sale, [], [], ruleSheet('Strict', row)));
    expect(await refusal('amont', '=', '-')).to.match(/cell A4: Sale has no column 'amont'. Did you mean 'amount'/);
    expect(await refusal('id', '=')).to.match(/cell C4: '' is not a condition/);
    expect(await refusal('id', '<=', '-')).to.match(/cell B4: A partial match is only for text/);
    expect(await refusal('id', 'Expr', '-', '', '±1')).to.match(/cell E4: '±1' is not an expression/);
    expect(await failureOf(comparing(Sale, [], [], workbook('data.xlsx', { a: [['id']] })))).to.include(
      'not a rule sheet',
    );
  });
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import { Decimal } from 'sumida';
import { comparing, failureOf, passing, scratchFiles } from './helpers.js';
import { Everything, Posting, Sale } from './samples/shop.js';

describe('test data', () => {
  const { path, file, workbook } = scratchFiles();
  const reads = (model, source, expected) => comparing(model, source, expected, { ordered: true }).runTest();
  const refusal = (source, model = Sale) => failureOf(comparing(model, source, []));

  it('fills the fields that an input leaves out', async () => {
    const numbers = { id: 0, big: 0n, ratio: null, price: '0', flag: false };
    const times = { day: '1970-01-01', time: '1970-01-01 00:00', moment: '1970-01-01T00:00Z' };
    await reads(Everything, [{}], [{ name: '', noteText: null, kind: 'shop', ...numbers, ...times }]);
    await reads(Posting, [{}, { position: 7 }, {}], [{ position: 1 }, { position: 7 }, { position: 3 }]);
  });

  it('names the row and field of a bad value in an array', async () => {
    expect(await refusal([{}, { id: 1.5 }])).to.include("the rows of the input 'in', row 2: 'id' is 1.5.");
    expect(await refusal([{ stor: 'A' }])).to.include("Sale has no field 'stor'. Did you mean 'store'?");
    expect(await refusal([{ store: null }])).to.include("'store' has no value");
    expect(await refusal([{ store: 1 }])).to.include('must hold a string');
    expect(await refusal([{ day: new Date() }], Everything)).to.include('must hold a PlainDate, not Date');
  });

  it('reads CSV as people save it, and tells empty text from null', async () => {
    const expected = [
      { id: 1, store: 'a;\n""', amount: '1234.50', note: null },
      { id: 2, store: '', amount: '0', note: '' },
    ];
    await reads(Sale, file('a.csv', 'id,store,amount,note,more\n1,"a;\n""""",1234.50,,x\n\n2,,0,"",y'), expected);
    await reads(Sale, file('B.CSV', '\ufeffNote;"ID";Store;Amount\r\n;1;"a;\n""""";1.234,50\r\n"";2;;0\r\n'), expected);
    await reads(Everything, file('c.tsv', '名前\tNote Text\n x \t27"\n'), [{ name: ' x ', noteText: '27"' }]);
  });

  it('refuses CSV that it cannot be sure of', async () => {
    expect(await refusal(file('a.csv', 'id,store\n1,"a\nb"\nx,c\n'))).to.match(/a\.csv, line 4: 'id' is "x"/);
    expect(await refusal(file('a.csv', 'id,stor\n'))).to.include("no column 'stor'. Did you mean 'store'?");
    expect(await refusal(file('a.csv', 'id,ID\n'))).to.include("'id' is there twice");
    expect(await refusal(file('a.csv', 'id,store\n1,a,b\n'))).to.include('There are 3 cells, but the header has 2');
    expect(await refusal(file('a.csv', 'id,store\n1,"a\n'))).to.include('Check its quotes');
    expect(await refusal(file('a.csv', 'id,store\n,a\n'))).to.include("line 2: 'id' has no value");
    expect(await refusal(file('a.csv', ''))).to.include('has no header');
    expect(await refusal(file('a.csv', Buffer.from('store\n\x93\xfa', 'latin1')))).to.include('is not UTF-8');
    const extra = file('a.csv', 'id,store,amount,note,tax\n');
    expect(await failureOf(comparing(Sale, [], extra))).to.include("no column 'tax'");
  });

  it('reads JSON arrays and series without losing digits', async () => {
    const objects = [
      '{"big": 9223372036854775807, "price": 1.50, "note_text": "} {"}',
      '{"flag": true, "ratio": null}',
    ];
    const expected = [{ big: 2n ** 63n - 1n, price: '1.50', noteText: '} {' }, { flag: true }];
    await reads(Everything, file('a.json', `[${objects.join(',')}]`), expected);
    await reads(Everything, file('a.json', objects.join('\n')), expected);
    await reads(Everything, file('a.json', ''), []);
    expect(await refusal(file('a.json', '{"id": 1'))).to.include('neither a JSON array');
    expect(await refusal(file('a.json', '{"id": 1}{"id": [1]}'))).to.include("record 2: 'id'");
  });

  for (const type of ['xlsx', 'xls']) {
    it(`reads a sheet of an .${type} workbook`, async () => {
      const rows = [
        ['ID', null, 'name', 'NOTE-TEXT', 'flag', 'price', 'day', 'time'],
        [1, 'a remark', 4922010001000, '', true, 0.1 + 0.2, 46113, 46113.4375],
        [],
        ['1,000', null, '007', null, 'FALSE', '1.50', '2026/4/2'],
      ];
      const book = workbook(`a.${type}`, { first: [['id'], [9]], '売上 1': rows });
      const expected = [
        {
          id: 1,
          name: '4922010001000',
          noteText: '',
          flag: true,
          price: '0.3',
          day: '2026-04-01',
          time: '2026-04-01 10:30',
        },
        { id: 1000, name: '007', noteText: null, flag: false, price: '1.50', day: '2026-04-02', time: '1970-01-01' },
      ];
      for (const source of [`${book}#売上 1`, `${book}#:1`, new URL('#売上 1', pathToFileURL(book))])
        await reads(Everything, source, expected);
      await reads(Everything, book, [{ id: 9 }]);
      expect(await refusal(`${book}#frist`)).to.include("Did you mean 'first'?");
    });
  }

  it('reads dates that count from 1904, and compares a numeric cell at any scale', async () => {
    const book = workbook(
      'a.xlsx',
      {
        a: [
          ['day', 'price'],
          [44651, 1.5],
        ],
      },
      true,
    );
    await reads(Everything, [{ day: '2026-04-01', price: '1.50' }], book);
  });

  it('refuses cells that have lost something', async () => {
    const cell = (column, value) => refusal(workbook('a.xlsx', { a: [[column], [value]] }), Everything);
    expect(await cell('name', { t: 'n', v: 7, z: '000' })).to.match(/cell A2: 'name' is "007".*holds the number 7/);
    expect(await cell('big', 1234567890123456)).to.include('only 15 digits');
    expect(await cell('id', 1.5)).to.include("cell A2: 'id'");
    expect(await cell('id', { t: 'e', v: 7 })).to.include('The formula has no value');
    expect(await cell('name', { f: 'B1' })).to.include('The formula has no value');
    expect(await cell('day', 46113.5)).to.include("cell A2: 'day'");
  });

  it('looks for a relative path beside the file that gives it', async () => {
    const tester = passing(Sale, []);
    tester.output('out').verify('cases/none.csv');
    expect(await failureOf(tester)).to.include(`no file ${join(import.meta.dirname, 'cases/none.csv')}`);
    expect(await refusal('a.parquet')).to.include('Test data is one of');
  });

  for (const type of ['csv', 'json', 'xlsx']) {
    it(`dumps .${type} that reads back, even if the test fails`, async () => {
      const rows = [
        { name: ' =1+1, "a"\n', noteText: '', big: -(2n ** 63n), ratio: 1e21, price: Decimal.of('1.500') },
        { name: ' ', noteText: null, ratio: NaN, time: '0001-01-01 00:00:00.000001', flag: true },
      ];
      const tester = comparing(Everything, rows, []);
      const dump = path(`new/actual.${type}`);
      tester.output('out').dumpActual(dump);
      expect(await failureOf(tester)).to.include('2 differences');
      await reads(Everything, rows, dump);
      await reads(Everything, dump, rows);
    });
  }

  it('never dumps over what the test reads', async () => {
    const expected = file('expected.csv', 'id\n1\n');
    const tester = comparing(Sale, [{ id: 2 }], expected);
    tester.output('out').dumpActual(expected);
    expect(await failureOf(tester)).to.include('would overwrite');
    expect(readFileSync(expected, 'utf8')).to.equal('id\n1\n');
    expect(() => tester.output('out').dumpActual('cases.xlsx#actual')).to.throw('writes a whole');
  });
});

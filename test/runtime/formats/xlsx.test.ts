import { read as parse, utils, write as save } from '@e965/xlsx';
import { expect } from 'chai';
import { xlsx } from '../../../dsl/index.js';
import { failure, read, write } from './harness.js';

const as = { format: xlsx };

function workbook(sheets, bookType: 'xlsx' | 'xls' = 'xlsx') {
  const book = utils.book_new();
  for (const [name, rows] of Object.entries<unknown[][]>(sheets))
    utils.book_append_sheet(book, utils.aoa_to_sheet(rows), name);
  return save(book, { type: 'buffer', bookType });
}
const shown = (v, z) => ({ t: 'n', v, z });

describe('Excel workbooks', () => {
  for (const type of ['xlsx', 'xls'] as const)
    it(`finds the table under a title, on whichever sheet has it (${type})`, async () => {
      const table = [
        ['Prices'],
        [],
        ['Day', 'extra', 'Code', 'Price'],
        [shown(46113, 'd-mmm'), 1, '007', shown(0.1 + 0.2, '#,##0.00')],
        [],
        [20260402, 2, 8, '1,234.5'],
      ];
      const file = workbook({ Notes: [['Read me']], April: table }, type);
      expect(await read('code price:decimal day:date at:@lineNumber', file, {}, as)).to.eql([
        ['007', '0.30', '2026-04-01', '4'],
        ['8', '1234.5', '2026-04-02', '6'],
      ]);
    });

  it('asks which sheet is meant if several fit', async () => {
    const file = workbook({ April: [['a'], [4]], May: [['a'], [5]] });
    expect(await failure(read('a:int', file, {}, as))).to.match(/'April', 'May'. Choose one with the option 'sheet'/);
    expect(await read('a:int', file, { sheet: 'May' }, as)).to.eql([['5']]);
    expect(await failure(read('a:int', file, { sheet: 'Mai' }, as))).to.match(/Did you mean 'May'/);
  });

  for (const [cell, field, message] of [
    [{ t: 'e', v: 0x2a }, 'a?', /line 2.*'#N\/A' in A2/],
    [1234567890123456, 'a:bigint', /only 15 digits/],
    [shown(46113, 'd-mmm'), 'a:int', /holds this cell as a date/],
    [shown(7, '000'), 'a', /holds the number 7/],
    [260401, 'a:date', /may count days or spell a date/],
    [1, 'b:int', /no column 'b' among a/],
  ] as const)
    it(`refuses ${JSON.stringify(cell)} as ${field}`, async () =>
      expect(await failure(read(field, workbook({ S: [['a'], [cell]] }), {}, as))).to.match(message));

  it('refuses text, and a workbook that is cut short', async () => {
    expect(await failure(read('a', 'a\n1\n', {}, as))).to.match(/not an Excel workbook/);
    expect(await failure(read('a', workbook({ S: [['a']] }).subarray(0, 900), {}, as))).to.match(/cannot be read/);
  });

  it('writes text as text, and as a number only what Excel keeps exactly', async () => {
    const record = ['=1+1', '12.50', '1234567890123456', '2026-04-01'];
    const file = await write('a b:decimal c:bigint d:date', [record], { sheet: 'Out' }, as);
    const { A2, B2, C2, D2 } = parse(file).Sheets.Out;
    expect([A2, B2, C2, D2].map(({ t, w, f }) => [t, w, f])).to.eql(
      record.map((text, i) => ['snsn'[i], text, undefined]),
    );
  });
});

import fs from 'node:fs';
import { expect } from 'chai';
import { csv, tsv } from '../../dsl/index.js';
import { read } from '../runtime/formats/harness.js';

const shared = (path) => new URL(`../../../shared/conformance/${path}`, import.meta.url);
const bytesOf = (path) => fs.readFileSync(shared(path));

describe('csv-spectrum', () => {
  const names = fs.readdirSync(shared('csv-spectrum')).filter((name) => name.endsWith('.csv'));
  it('has its eleven files', () => expect(names).to.have.length(11));
  for (const name of names)
    it(name, async () => {
      const expected = JSON.parse(String(bytesOf(`csv-spectrum/${name.replace('.csv', '.json')}`)));
      const fields = Object.keys(expected[0]).join(' ');
      // Git keeps these with LF, and they get their CRLF only when they are checked out.
      const text = String(bytesOf(`csv-spectrum/${name}`)).replace(/\r?\n/g, name.includes('crlf') ? '\r\n' : '$&');
      for (const engine of ['tiny', 'threads'])
        expect(await read(fields, text, {}, { engine })).to.eql(expected.map(Object.values));
    });
});

describe("Asakusa's TSV files", () => {
  const MODELS = {
    'master/store_info.tsv': '店舗コード 名称',
    'master/item_info.tsv':
      '商品コード 商品名 部門コード 部門名 カテゴリコード カテゴリ名 単価:int 登録日:date 適用開始日:date 適用終了日:date',
    'sales/2011-04-01.tsv.gz': '日時:datetime 店舗コード 商品コード 数量:int 販売単価:int 販売金額:int',
  };
  const readTsv = (name) =>
    read(MODELS[name], bytesOf(`asakusa/tsv/${name}`), { escapes: 'mysql' }, { format: tsv, name });

  for (const [name, fields] of Object.entries(MODELS))
    it(`${name} has the records of its CSV twin`, async () => {
      const twin = bytesOf(`asakusa/csv/${name.replace(/tsv.*/, 'csv')}`);
      expect(await readTsv(name))
        .to.eql(await read(fields, twin, {}, { format: csv }))
        .and.to.have.length.above(4);
    });

  it("give the totals of Asakusa's start guide", async () => {
    const [stores, items, sales] = await Promise.all(Object.keys(MODELS).map(readTsv));
    const totals = {};
    for (const [time, store, code, units, , price] of sales) {
      const day = time.slice(0, 10);
      const item = items.find((fields) => fields[0] === code && fields[8] <= day && day <= fields[9]);
      if (!item || !stores.some(([known]) => known === store)) continue;
      const [allUnits, allPrices] = totals[item[4]] ?? [0, 0];
      totals[item[4]] = [allUnits + Number(units), allPrices + Number(price)];
    }
    expect(totals).to.eql({ 1600: [28, 5400], 1300: [12, 1596], 1401: [15, 1470] });
  });
});

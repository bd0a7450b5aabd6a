import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { IMPORTS, TSCONFIG, workspace } from '../workspace.js';

const path = (name) => fileURLToPath(new URL(name, import.meta.url));
const read = (file) => readFileSync(file, 'utf8');

function run(cwd, command, words, code = 0) {
  const result = spawnSync(process.execPath, [path(`../../../bin/${command}.cjs`), ...words], {
    cwd,
    encoding: 'utf8',
  });
  expect(result.status, result.stderr).to.equal(code);
  return result;
}

const BATCH = `${IMPORTS}
import { splitCategorised, toCategorised, toCategoryTotal } from './models/report-models.js';
import type { Categorised, CategoryTotal, Item } from './models/report-models.js';
import { saleCsv, saleTaxes, type Sale } from './models/sales.js';

class Ops {
  @Update addTaxes(sale: Sale): void {
    for (const tax of saleTaxes) sale.price = sale.price!.plus(sale[tax] ?? 0);
  }
  @MasterJoin({ nulls: 'match' }) join(@Key('code') item: Master<Item>, @Key('itemCode') sale: Sale): Categorised {
    return toCategorised(item, sale);
  }
  @Summarize total(@Key('category') group: Group<Categorised>): CategoryTotal {
    return toCategoryTotal(group);
  }
  @Split split(joined: Categorised, items: Result<Item>, sales: Result<Sale>): void {
    const [item, sale] = splitCategorised(joined);
    items.add(item);
    sales.add(sale);
  }
}

@JobFlow({ name: 'flow' })
class Flow extends FlowDescription {
  @Import(csv({ ...saleCsv, basePath: 'in', resourcePattern: 'sales.csv' })) sales!: In<Sale>;
  @Import(csv({ basePath: 'in', resourcePattern: 'items.csv' })) items!: In<Item>;
  @Export(csv({ basePath: 'out', resourcePattern: 'totals.csv', order: ['category'] })) totals!: Out<CategoryTotal>;
  @Export(csv({ ...saleCsv, basePath: 'out', resourcePattern: 'sales.csv' })) parts!: Out<Sale>;
  describe(): void {
    const op = operators(Ops);
    const { joined, missed } = op.join(this.items, op.addTaxes(this.sales));
    const [items, sales] = op.split(joined);
    this.totals.add(op.total(joined));
    this.parts.add(sales);
    stop(missed, items);
  }
}

@Batch({ name: 'ported' })
export class Ported extends BatchDescription {
  describe(): void {
    this.run(Flow).soon();
  }
}`;

describe('dslc dmdl', () => {
  it('writes the TypeScript in samples/expected', () => {
    const folder = workspace({});
    run(folder, 'dslc', ['dmdl', path('samples'), '-o', '.']);
    expect(readdirSync(folder)).to.eql(readdirSync(path('samples/expected')));
    for (const name of readdirSync(folder))
      expect(read(`${folder}/${name}`)).to.equal(read(path(`samples/expected/${name}`)));
  });

  it('gives models and mappings that a batch can run with', () => {
    const header = 'price,"店舗\tコード ""x""",item_code,units,tax_1,tax_2';
    const folder = workspace({
      'tsconfig.json': TSCONFIG,
      'batch.ts': BATCH,
      'in/items.csv': 'code,category\nI1,food\nI2,food\nI3,tools\n',
      'in/sales.csv': `${header}\r\n10.00,S1,I1,2,0.80,0.20\r\n5.00,S1,I3,1,,\r\n7.50,S2,I2,3,0.60,\r\n`,
    });
    run(folder, 'dslc', ['dmdl', path('samples'), '-o', 'models']);
    run(folder, 'dslc', ['compile']);
    run(folder, 'yaess-batch', ['ported']);
    expect(read(`${folder}/out/totals.csv`)).to.equal(
      'category,units,lines,lowest,last_line\nfood,5,2,8.10,4\ntools,1,1,5.00,3\n',
    );
    expect(read(`${folder}/out/sales.csv`).split(/\r?\n/)).to.eql([
      header,
      '11.00,,I1,2,,',
      '5.00,,I3,1,,',
      '8.10,,I2,3,,',
      '',
    ]);
  });

  it('reads a file with a BOM and CRLF, and warns with the line', () => {
    const folder = workspace({ 'm.dmdl': '\ufeff-- note\r\n@namespace(value = x.y)\r\na = { x : INT; };\r\n' });
    const { stdout, stderr } = run(folder, 'dslc', ['dmdl', 'm.dmdl', '-o', 'out']);
    expect([stdout, stderr]).to.eql(['Wrote out/m.ts\n', 'm.dmdl(2,2): warning: @namespace is not carried over.\n']);
  });

  it('keeps edits unless forced', () => {
    const folder = workspace({ 'm.dmdl': 'a = { x : INT; };', 'out/m.ts': '// mine' });
    expect(run(folder, 'dslc', ['dmdl', 'm.dmdl', '-o', 'out'], 2).stderr).to.include('would replace out/m.ts');
    expect(read(`${folder}/out/m.ts`)).to.equal('// mine');
    run(folder, 'dslc', ['dmdl', 'm.dmdl', '-o', 'out', '--force']);
    expect(read(`${folder}/out/m.ts`)).to.include('class A');
  });

  it('writes nothing if a file is wrong, missing or not UTF-8', () => {
    const folder = workspace({ 'good.dmdl': 'a = { x : INT; };', 'bad.dmdl': '\nb = c;' });
    writeFileSync(`${folder}/sjis.dmdl`, Buffer.from([0x22, 0x94, 0x84, 0x22]));
    const errorOf = (file, code) => run(folder, 'dslc', ['dmdl', 'good.dmdl', file, '-o', 'out'], code).stderr;
    expect(errorOf('bad.dmdl', 1)).to.include("bad.dmdl(2,5): error SU7002: None of the files defines 'c'.");
    expect(errorOf('none.dmdl', 2)).to.include('There is no DMDL at none.dmdl');
    expect(errorOf('sjis.dmdl', 2)).to.include('sjis.dmdl is not UTF-8');
    expect(existsSync(`${folder}/out`)).to.equal(false);
  });
});

// Asakusa's sales example, on its own data, against the result that its start guide prints.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { IMPORTS, TSCONFIG, workspace } from '../compiler/workspace.js';

const pathOf = (relative: string) => fileURLToPath(new URL(`../../${relative}`, import.meta.url));
const example = (name: string) => readFileSync(pathOf(`examples/summarize-sales/${name}`), 'utf8');
const DATA = pathOf('../shared/conformance/asakusa/csv');

/** The example's models, under the Japanese headers of Asakusa's files. */
const MODELS = `${IMPORTS}
@Model export class Sale {
  @Column('日時') salesDateTime!: PlainDateTime;
  @Column('店舗コード') storeCode!: string;
  @Column('商品コード') itemCode!: string;
  @Column('数量') amount!: Int;
  @Column('販売単価') unitPrice!: Int;
  @Column('販売金額') sellingPrice!: Int;
  @LineNumber line!: Int;
}
@Model export class Store { @Column('店舗コード') storeCode!: string; @Column('名称') storeName!: string }
@Model export class Item {
  @Column('商品コード') itemCode!: string;
  @Column('カテゴリコード') categoryCode!: string;
  @Column('適用開始日') beginDate!: PlainDate;
  @Column('適用終了日') endDate!: PlainDate;
}
@Model export class CategorisedSale extends Sale { categoryCode!: string }
@Model export class CategorySummary {
  @Column('カテゴリコード') categoryCode!: string;
  @Column('販売数量') amountTotal!: Int;
  @Column('売上合計') sellingPriceTotal!: Int;
}
@Model export class SaleError {
  line!: Int; salesDateTime!: PlainDateTime; storeCode!: string; itemCode!: string; message!: string | null;
}
`;

describe("Asakusa's sales example", () => {
  for (const flags of [[], ['--no-optimise']])
    it(`gives the published totals and three errors, compiled with [${flags}]`, () => {
      const sources = { 'models.ts': MODELS, 'operators.ts': example('operators.ts'), 'batch.ts': example('batch.ts') };
      const cwd = workspace({ 'tsconfig.json': TSCONFIG, ...sources });
      const run = (command: string, ...args: string[]) =>
        execFileSync(process.execPath, [pathOf(`bin/${command}.cjs`), ...args], { cwd, stdio: 'pipe' });
      const result = (name: string) => readFileSync(join(cwd, 'result', name), 'utf8').split('\n');

      run('dslc', 'compile', ...flags);
      const mounts = ['sales', 'master'].flatMap((name) => ['--mount', `${name}=${join(DATA, name)}`]);
      run('yaess-batch', 'example.summarizeSales', '-A', 'date=2011-04-01', ...mounts);

      expect(result('category.csv')).to.eql([
        'カテゴリコード,販売数量,売上合計',
        '1600,28,5400',
        '1300,12,1596',
        '1401,15,1470',
        '',
      ]);
      expect(result('error.csv')).to.eql([
        'line,sales_date_time,store_code,item_code,message',
        '33,2011-04-01 19:00:00,9999,4922010001000,unknown store',
        '34,2011-04-01 10:00:00,0001,9999999999999,unknown item',
        '35,1990-01-01 10:40:00,0001,4922010001000,unknown item',
        '',
      ]);
    });
});

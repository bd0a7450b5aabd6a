import { file, jobflow } from '../workspace.js';
import { CHECK, PASS, STORES, TOTALS, type Case } from './case.js';

export const FLOWS: Case[] = [
  [
    'an unconnected output',
    jobflow({
      methods: `@MasterCheck ${CHECK}`,
      ports: STORES,
      body: 'this.out.add(op.check(this.stores, this.sales).found);',
    }),
    "SU3001 at \"check\": The output 'missed' of 'check' is connected to nothing, so its records would be lost.",
  ],
  [
    'an unused import',
    jobflow({ ports: STORES, body: PASS }),
    'SU3001 at "stores": The import \'stores\' is connected to nothing, so its records would be lost.',
  ],
  [
    'an export with nothing added',
    jobflow({ body: 'stop(this.sales);' }),
    'SU3002 at "out": Nothing is added to the export \'out\'.',
  ],
  [
    'too few arguments',
    jobflow({ methods: '@Update mark(sale: Sale, note: string): void {}', body: 'this.out.add(op.mark(this.sales));' }),
    'SU3003 at "mark": \'mark\' takes 2 arguments in a flow, but is given 1.',
  ],
  [
    'a fraction for an Int',
    jobflow({
      methods: '@Update scale(sale: Sale, by: Int): void {}',
      body: 'this.out.add(op.scale(this.sales, 1.5));',
    }),
    "SU3003 at \"scale\": The value for 'by' of 'scale' must be Int.",
  ],
  [
    'several ports for one',
    jobflow({ body: `this.out.add(notNull(this.sales, 'note'));` }),
    'SU3003 at "add": What is added to \'out\' must be a source, but is several of them.',
  ],
  [
    'a method that is not an operator',
    jobflow({
      methods: '@Update tidy(sale: Sale): void {}\nhelp(sale: Sale): void {}',
      body: 'this.out.add(op.help(this.sales));',
    }),
    "SU3004 at \"help\": 'Ops' has no operator 'help'.",
  ],
  [
    'a source that lacks a field',
    jobflow({ methods: '@Update tidy(row: { unit: Int }): void {}', body: `stop(op.tidy(this.sales)); ${PASS}` }),
    "SU3005 at \"tidy\": 'tidy' needs 'row.unit', but is given 'Sale', which has no such field. Did you mean 'units'?",
  ],
  [
    'a source whose field may be null',
    jobflow({ methods: '@Update tidy(row: { note: string }): void {}', body: `stop(op.tidy(this.sales)); ${PASS}` }),
    "SU3005 at \"tidy\": 'tidy' needs 'row.note' to be string, but in 'Sale' it is string | null.",
  ],
  [
    'a projection onto a field that is not there',
    jobflow({ body: `stop(project(this.sales, Store)); ${PASS}` }),
    "SU3006 at \"project\": project() cannot fill 'Store.name', since 'Sale' has no such field.",
  ],
  [
    'a field of another type in the target',
    '@Model class Row { units!: number }\n' + jobflow({ body: `stop(restructure(this.sales, Row)); ${PASS}` }),
    "SU3006 at \"restructure\": restructure() cannot copy 'units': it is Int in 'Sale', but number in 'Row'.",
  ],
  [
    'an export that would lose fields',
    jobflow({ ports: TOTALS, body: 'this.totals.add(this.sales);' }),
    "SU3006 at \"add\": The export 'totals' would lose 'item', 'note', which 'Sale' has and 'Total' lacks.",
  ],
  [
    'a merge of different models',
    jobflow({ body: `stop(confluent<Total>(this.sales, empty(Total))); ${PASS}` }),
    "SU3007 at \"confluent\": 'Sale' and 'Total' must have the same fields here, but differ in 'item', 'note'.",
  ],
  [
    'swapped results',
    jobflow({
      methods: '@Extract sort(sale: Sale, good: Result<Sale>, bad: Result<Sale>): void {}',
      body: 'const [bad, good] = op.sort(this.sales); this.out.add(good); stop(bad);',
    }),
    "SU3008 at \"bad\": 'bad' receives the output 'good' of 'sort'.",
    "SU3008 at \"good\": 'good' receives the output 'bad' of 'sort'.",
  ],
  [
    'results swapped in an assignment',
    jobflow({
      methods: '@Extract sort(sale: Sale, good: Result<Sale>, bad: Result<Sale>): void {}',
      body: 'let bad, rest; [bad, rest] = op.sort(this.sales); this.out.add(rest); stop(bad);',
    }),
    "SU3008 at \"bad\": 'bad' receives the output 'good' of 'sort'.",
  ],
  [
    'a source of another jobflow',
    'let kept: Source<Sale>;\n' +
      jobflow({ body: `this.out.add((kept ??= this.sales)); stop(this.sales);` }) +
      `\n@JobFlow({ name: 'second' }) class Second extends Flow {}`,
    'SU3009 at "add": What is added to \'out\' belongs to another jobflow.',
  ],
  [
    'a jobflow without ports',
    `@JobFlow({ name: 'flow' }) class Flow extends FlowDescription { describe(): void {} }`,
    'SU3010 at "Flow": The jobflow \'Flow\' has no @Import.',
    'SU3010 at "Flow": The jobflow \'Flow\' has no @Export.',
  ],
  [
    'ports whose type and decorator disagree',
    jobflow({
      ports: `@Export(${file('out')}) out!: Out<Sale>;\n@Import(${file('x')}) wrong!: Out<Sale>;\nbare!: In<Sale>;`,
      body: PASS,
    }),
    'SU3011 at "wrong": The type and the decorator of the port \'wrong\' do not agree.',
    'SU3011 at "bare": The type and the decorator of the port \'bare\' do not agree.',
  ],
  [
    'a flow part that is not static',
    'class Parts { @FlowPart pass(sales: Source<Sale>): Source<Sale> { return sales; } }',
    'SU3012 at "pass": The flow part \'pass\' is not static.',
  ],
  [
    'an async describe()',
    jobflow({ body: PASS }).replace('describe(): void', 'async describe()'),
    'SU3013 at "Flow": Flow.describe() is async, but a flow must be complete when it returns.',
  ],
  [
    'errors after one in an earlier step',
    jobflow({
      methods: `@Branch pick(sale: Sale): string { return ''; }`,
      body: `const { a } = op.pick(this.sales) as any; this.out.add(a); stop(top(this.sales, 1, { order: ['unit'] }));`,
    }),
    "SU2004 at \"string\": @Branch 'pick' cannot return 'string'.",
    "SU2006 at \"top\": 'Sale' has no field 'unit'. Did you mean 'units'?",
  ],
];

import { batch, file, jobflow } from '../workspace.js';
import { exporting, type Case } from './case.js';

export const PROJECTS: Case[] = [
  ['a type error', `const n: number = 'one';`, "TS2322 at \"n\": Type 'string' is not assignable to type 'number'."],
  [
    'describe() that throws',
    jobflow({ body: `BatchContext.get('date');` }),
    'SU0003 at "get": Flow.describe() failed: BatchContext works only inside an operator of a running batch. In a unit test, use OperatorTestEnvironment from \'sumida/testing\'.',
  ],
  [
    'an operator class without operators',
    jobflow({ methods: 'tidy(sale: Sale): void {}', body: 'this.out.add(op.tidy(this.sales));' }),
    'SU0004 at "tidy": The class of \'tidy\' has no operators, or its TypeScript source cannot be found.',
  ],
  [
    'an operator class inside a function',
    jobflow({
      body: 'class Inner {\n@Update tidy(sale: Sale): void {} }\nthis.out.add(operators(Inner).tidy(this.sales));',
    }) + batch('inner'),
    'SU0005 at "Inner": A run cannot reach the class \'Inner\', since it is not declared at the top level of its file.',
  ],
  [
    'an unknown option',
    exporting(file('out', 'optional: true')),
    'SU0006 at "out": csv() in an export has no option \'optional\'.',
  ],
  [
    'an option out of range',
    jobflow({ body: 'this.out.add(top(this.sales, 0, {}));' }),
    'SU0006 at "top": The \'count\' of top() must be a whole number of at least 1.',
  ],
];

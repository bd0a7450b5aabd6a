import { file, jobflow } from '../workspace.js';
import { PASS, type Case } from './case.js';

export const MODELS: Case[] = [
  [
    'a field of another type',
    '@Model class Row { day!: Date }',
    "SU1001 at \"day\": The field 'day' of 'Row' has the type 'Date', which a record cannot hold.",
  ],
  [
    'an optional field',
    '@Model class Row { note?: string }',
    "SU1001 at \"note\": The field 'note' of 'Row' may be undefined, but a missing value is null.",
  ],
  [
    'a model with a method and a getter',
    '@Model class Row { units = 0; twice() { return 2; } get half() { return 1; } }',
    "SU1002 at \"twice\": 'twice' is not a public field, but the model 'Row' must be plain data.",
    "SU1002 at \"half\": 'half' is not a public field, but the model 'Row' must be plain data.",
  ],
  [
    'two fields for one column',
    `@Model class Row { itemCode!: string; @Column('Item Code') code!: string }\n` +
      jobflow({
        ports: `@Export(${file('out')}) out!: Out<Row>;`,
        body: 'stop(this.sales); this.out.add(empty(Row));',
      }),
    "SU1003 at \"out\": The fields 'itemCode' and 'code' of 'Row' both match the column 'item_code'.",
  ],
  [
    'a computed column name',
    `@Model class Row { @Column('a'.repeat(2)) code!: string }`,
    'SU1004 at "\'a\'.repeat(2)": The name of a column must be a constant string that is not empty.',
  ],
  [
    'a pseudo-column of the wrong type',
    '@Model class Row { code!: string; @LineNumber line!: string }',
    'SU1005 at "line": @LineNumber cannot fill the field \'line\'.',
  ],
  [
    'a model without fields',
    '@Model class Row {}',
    'SU1006 at "Row": \'Row\' is not a model: records need one fixed set of fields.',
  ],
  [
    'a class that is not a model',
    'class Row { store!: string }\n' + jobflow({ body: `stop(project(this.sales, Row)); ${PASS}` }),
    'SU1006 at "project": The second argument of project() is not a model.',
  ],
];

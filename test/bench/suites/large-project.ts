interface Kind {
  /** The method's source. `n` is its number in the project, which varies its constants. */
  method(name: string, n: number): string;
  /** Statements of `describe()` that pass `rows` through it. */
  wiring(name: string): string;
}

const chained = (name: string): string => `rows = op.${name}(rows);`;
const merged = (inputs: string, a: string, b: string) => (name: string) =>
  `const ${name} = op.${name}(${inputs});\n    rows = confluent(${name}${a}, ${name}${b});`;

const KINDS: readonly Kind[] = [
  {
    method: (name, n) => `@Update
  ${name}(row: Row): void {
    const rate = row.units > ${n % 40} ? Decimal.of('0.${n + 1}') : Decimal.ZERO;
    row.amount = roundMoney(row.amount.minus(row.amount.times(rate)));
  }`,
    wiring: chained,
  },
  {
    method: (name, n) => `@Convert
  ${name}(row: Row): Row {
    const due = row.day.add({ months: ${1 + (n % 6)} }).with({ day: 31 });
    return { ...row, day: due.dayOfWeek > 5 ? due.subtract({ days: due.dayOfWeek - 5 }) : due };
  }`,
    wiring: chained,
  },
  {
    method: (name, n) => `@Branch
  ${name}(row: Row): 'large' | 'small' {
    return row.amount.greaterThan(${n * 10}) && row.status !== 'VOID' ? 'large' : 'small';
  }`,
    wiring: merged('rows', '.large', '.small'),
  },
  {
    method: (name, n) => `@MasterJoinUpdate
  ${name}(@Key('code') rate: Master<Rate>, @Key('code') row: Row): void {
    if (row.day.isBetween(rate.since, null)) row.amount = row.amount.times(rate.factor).dividedBy(${n + 1}, 2, 'halfEven');
  }`,
    wiring: merged('this.rates, rows', '.updated', '.missed'),
  },
  {
    method: (name, n) => `@Extract
  ${name}(row: Row, tagged: Result<Row>, plain: Result<Row>): void {
    if (row.note === null) return plain.add(row);
    for (const tag of row.note.split(';')) {
      if (tag.length > ${n % 5}) tagged.add({ ...row, note: tag.trim().toUpperCase() });
    }
  }`,
    wiring: merged('rows', '[0]', '[1]'),
  },
  {
    method: (name, n) => `@GroupSort
  ${name}(@Key({ group: ['code'], order: ['day', '-id'] }) rows: List<Row>, out: Result<Row>): void {
    let total = Decimal.of(${n});
    for (const row of rows) {
      total = total.plus(row.amount);
      out.add({ ...row, amount: total });
    }
  }`,
    wiring: chained,
  },
  {
    method: (name, n) => `@Update
  ${name}(row: Row, label: string): void {
    switch (row.status) {
      case 'OPEN':
        row.note = \`\${label}-\${row.id % ${n + 2}}\`;
        break;
      case 'DONE':
        row.units = Math.max(0, row.units - ${n});
        break;
      default:
        row.note = null;
    }
  }`,
    wiring: (name) => `rows = op.${name}(rows, '${name}');`,
  },
  {
    method: (name, n) => `@MasterCheck
  ${name}(@Key('code') rate: Master<Rate>, @Key('code') row: Row): boolean {
    return rate.since.until(row.day).days < ${n};
  }`,
    wiring: merged('this.rates, rows', '.found', '.missed'),
  },
  {
    method: (name, n) => `@Fold
  ${name}(@Key('code', 'day') left: Row, right: Row): void {
    left.units += right.units * ${1 + (n % 3)};
    left.amount = Decimal.max(left.amount, right.amount);
  }`,
    wiring: chained,
  },
  {
    method: (name, n) => `@Summarize
  ${name}(@Key('code', 'status') rows: Group<Row>): Row {
    const totals = { units: rows.sum('units'), amount: roundMoney(rows.sum('amount')), day: rows.max('day') };
    return { ...totals, id: rows.count() + ${n}, code: rows.any('code'), status: rows.any('status'), note: null };
  }`,
    wiring: chained,
  },
];

const OPERATORS_IN_A_FLOW = 20;

const IMPORTS = `import {
  Batch, BatchDescription, Branch, confluent, Convert, csv, Decimal, Export, Extract, FlowDescription, Fold, GroupSort,
  Import, JobFlow, Key, MasterCheck, MasterJoinUpdate, Model, operators, Summarize, Update,
  type Group, type In, type Int, type List, type Master, type Out, type PlainDate, type Result, type Source,
} from 'sumida';`;

const COMMON = `${IMPORTS}

@Model
export class Rate {
  code!: string;
  since!: PlainDate;
  factor!: Decimal;
}

export const roundMoney = (amount: Decimal): Decimal => amount.round(2, 'halfExpand');
`;

/** A file with its own model, operators and jobflow. */
function flowFile(flow: number, numbers: readonly number[]): string {
  const steps = numbers.map((n) => ({ n, name: `step${n}`, kind: KINDS[(n * 7 + flow) % KINDS.length] }));
  return `${IMPORTS}
import { roundMoney, type Rate } from './common.js';

@Model
export class Row {
  id!: Int;
  code!: string;
  day!: PlainDate;
  units!: Int;
  amount!: Decimal;
  status!: 'OPEN' | 'DONE' | 'VOID';
  note!: string | null;
}

export class Operators${flow} {
  ${steps.map(({ n, name, kind }) => kind.method(name, n)).join('\n\n  ')}
}

@JobFlow({ name: 'flow${flow}' })
export class Flow${flow} extends FlowDescription {
  @Import(csv({ basePath: 'input', resourcePattern: 'rows${flow}.csv' })) rows!: In<Row>;
  @Import(csv({ basePath: 'master', resourcePattern: 'rates.csv' })) rates!: In<Rate>;
  @Export(csv({ basePath: 'result', resourcePattern: 'rows${flow}.csv' })) result!: Out<Row>;

  describe(): void {
    const op = operators(Operators${flow});
    let rows: Source<Row> = this.rows;
    ${steps.map(({ name, kind }) => kind.wiring(name)).join('\n    ')}
    this.result.add(rows);
  }
}
`.replaceAll(/\bRow\b/g, `Row${flow}`);
}

/** The files of one batch with `count` operators of ten kinds, by name. */
export function largeProject(count: number): [string, string][] {
  const numbers = Array.from({ length: count }, (_, n) => n);
  const flows = numbers.slice(0, Math.ceil(count / OPERATORS_IN_A_FLOW));
  const numbersOf = (flow: number): number[] =>
    numbers.slice(flow * OPERATORS_IN_A_FLOW, (flow + 1) * OPERATORS_IN_A_FLOW);
  const batch = `${IMPORTS}
${flows.map((flow) => `import { Flow${flow} } from './flow${flow}.js';`).join('\n')}

@Batch({ name: 'bench.large' })
export class Large extends BatchDescription {
  describe(): void {
    ${flows.map((flow) => `this.run(Flow${flow}).soon();`).join('\n    ')}
  }
}
`;
  return [
    ['common.ts', COMMON],
    ['batch.ts', batch],
    ...flows.map((flow): [string, string] => [`flow${flow}.ts`, flowFile(flow, numbersOf(flow))]),
  ];
}

import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inputsOf } from '../harness/inputs.js';
import { inRepository } from '../harness/repository.js';
import type { Bench, Contestant, Entry } from '../harness/types.js';
import { dslcCompile, sumida } from '../peers/sumida.js';
import { bySumida, FORMATS, orders } from './formats.js';
import { largeProject } from './large-project.js';

/** The usual sizes are for this many `--rows`, and scale with them. */
const FULL_ROWS = 10_000_000;

type Job = Pick<Contestant, 'command' | 'env'>;
/** Makes a job's inputs in `folder`, which the entries of a group share for each size. */
type MakeJob = (size: number, folder: string, bench: Bench) => Job;

/** Each job at a usual size, against itself at ten times that. A ratio above ten means that it outgrows its work. */
function growing(unit: string, usual: number, jobs: Record<string, MakeJob>): Entry[] {
  return Object.entries(jobs).map(([name, make]) => ({
    group: 'Growth',
    name,
    note: `${usual.toLocaleString('en')} ${unit}`,
    prepare(bench) {
      const contestants = [1, 10].map((factor) => {
        const size = factor * Math.ceil((usual * bench.rows) / FULL_ROWS);
        const folder = join(bench.scratch, `${size}-${unit}`);
        mkdirSync(folder, { recursive: true });
        const { command, env } = make(size, folder, bench);
        const name = factor === 1 ? 'Usual' : 'Ten times';
        return { name, command, env: { ...env, SUMIDA_HOME: join(folder, 'home') } };
      });
      return { contestants, outputs: [], oracle: contestants[0] };
    },
  }));
}

const made = new Set<string>();
function once(folder: string, make: () => void): void {
  if (!made.has(folder)) make();
  made.add(folder);
}

function write(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

const tool = (name: string, ...words: string[]): Job => ({
  command: [process.execPath, inRepository(`bin/${name}.cjs`), ...words],
});

function untimed({ command: [program, ...words] }: Job, folder: string): void {
  execFileSync(program, words, { env: { ...process.env, SUMIDA_HOME: join(folder, 'home') }, stdio: 'pipe' });
}

const HEADER = 'order_id,customer,note,units,amount,ordered_at\n';
const order = (id: number): string => `${id},customer,,1,1.50,2026-04-01 10:30:00\n`;
const numbers = (count: number): number[] => [...Array(count).keys()];

const feature = (flow: string, data: string, bench: Bench, ...args: string[]): Job =>
  sumida(
    { sources: 'test/bench/batches/features', batch: 'bench.features', args: ['--flow', flow, ...args] },
    data,
    bench,
    bench.limits,
  );

/** A folder with the orders in this format, in `in`. */
function ordersAs(name: string, rows: number, folder: string, bench: Bench): string {
  const data = join(folder, name);
  const source = inputsOf(orders, rows, bench.data);
  once(data, () => untimed(bySumida(FORMATS.csv, FORMATS[name], source, { ...bench, out: join(data, 'in') }), folder));
  return data;
}

const formatJobs = (...names: string[]): Record<string, MakeJob> =>
  Object.fromEntries(
    names.flatMap((name): [string, MakeJob][] => [
      [
        `write-${name}`,
        (rows, _, bench) => bySumida(FORMATS.csv, FORMATS[name], inputsOf(orders, rows, bench.data), bench),
      ],
      [
        `read-${name}`,
        (rows, folder, bench) => bySumida(FORMATS[name], FORMATS.csv, ordersAs(name, rows, folder, bench), bench),
      ],
    ]),
  );

const draft =
  (name: string): MakeJob =>
  (rows, folder, bench) =>
    tool('dslc', 'model', join(ordersAs(name, rows, folder, bench), 'in', FORMATS[name].file));

/** Writes and compiles a project, and runs it once on a row for each jobflow. */
const inProject =
  (make: (folder: string, places: string[], bench: Bench) => Job): MakeJob =>
  (operators, folder, bench) => {
    const places = ['bench.large', '-B', join(folder, 'compiled')];
    once(folder, () => {
      for (const [file, text] of largeProject(operators)) write(join(folder, 'src', file), text);
      for (const flow of numbers(operators / 10))
        write(
          join(folder, `input/rows${flow}.csv`),
          'id,code,day,units,amount,status,note\n1,a,2026-04-01,1,1.50,OPEN,\n',
        );
      write(join(folder, 'master/rates.csv'), 'code,since,factor\na,2026-01-01,1.1\n');
      untimed({ command: dslcCompile(join(folder, 'src'), join(folder, 'compiled')) }, folder);
      untimed(tool('yaess-batch', ...places, '--root', folder), folder);
    });
    return make(folder, places, bench);
  };

/** One real run with a state, whose journal and generation are then copied under other names. */
const afterRuns =
  (make: (folder: string, bench: Bench) => Job): MakeJob =>
  (runs, folder, bench) => {
    once(folder, () => {
      write(join(folder, 'in/orders.csv'), HEADER + order(1));
      untimed(feature('state', folder, bench), folder);
      const history = join(folder, 'home/history/bench.features');
      const [journal] = readdirSync(history);
      for (const run of numbers(runs)) cpSync(join(history, journal), join(history, `2020-${run}.jsonl`));
      const path = join(folder, 'state/last.csv.generations.json');
      const ledger = JSON.parse(readFileSync(path, 'utf8'));
      const generations = numbers(runs).map((run) => ({ ...ledger.generations[0], generation: String(run) }));
      write(path, JSON.stringify({ ...ledger, generations }));
    });
    return make(folder, bench);
  };

const fromCode =
  (use: string): MakeJob =>
  (count, folder, bench) => {
    write(join(folder, 'in/orders.csv'), HEADER + order(1));
    feature('routines', folder, bench);
    const script = inRepository('test/bench/peers/from-code.ts');
    return {
      command: [
        process.execPath,
        inRepository('node_modules/tsx/dist/cli.mjs'),
        '--tsconfig',
        inRepository('test/bench/tsconfig.json'),
        script,
        use,
        String(count),
        folder,
        bench.compiled,
      ],
    };
  };

export const GROWTH: readonly Entry[] = [
  ...growing('rows', 50_000, {
    ...formatJobs(...Object.keys(FORMATS).filter((name) => name !== 'xlsx')),
    routines: (rows, _, bench) => feature('routines', inputsOf(orders, rows, bench.data), bench),
  }),
  ...growing('rows', 5000, {
    ...formatJobs('xlsx'),
    ...Object.fromEntries(['csv', 'jsonLines', 'parquet', 'xlsx'].map((name) => [`model-${name}`, draft(name)])),
    'test-rows': fromCode('rows'),
  }),
  ...growing('rows', 500, { 'test-differences': fromCode('differences') }),
  ...growing('times', 10, { tests: fromCode('tests'), runBatch: fromCode('runBatch') }),
  ...growing('files', 1000, {
    'input-files'(files, folder, bench) {
      for (const id of numbers(files)) write(join(folder, `in/${id % 10}/${id}.csv`), HEADER + order(id));
      return feature('routines', folder, bench);
    },
    'output-files'(files, folder, bench) {
      write(join(folder, 'one/in/orders.csv'), HEADER + numbers(files).map(order).join(''));
      return feature('split', join(folder, 'one'), bench);
    },
  }),
  ...growing('operators', 50, {
    check: inProject((folder) => tool('dslc', 'check', join(folder, 'src'))),
    compile: inProject((folder, _, { out }) => ({ command: dslcCompile(join(folder, 'src'), out) })),
    run: inProject((folder, places) => tool('yaess-batch', ...places, '--root', folder)),
    list: inProject((_, places) => tool('sumida', 'list', 'operator', ...places)),
    explain: inProject((_, places) => tool('sumida', 'explain', ...places)),
    'explain-svg': inProject((_, places) => tool('sumida', 'explain', '-f', 'svg', ...places)),
    report: inProject((_, __, { out }) => tool('sumida', 'report', '-o', join(out, 'report.html'))),
  }),
  ...growing('runs', 1000, {
    history: afterRuns(() => tool('sumida', 'history', '-n', '1000000')),
    transaction: afterRuns((folder) => tool('sumida', 'transaction', 'list', '--root', folder)),
    state: afterRuns(() => tool('sumida', 'state', 'list')),
  }),
  ...growing('models', 100, {
    dmdl(models, folder, { out }) {
      const model = (n: number): string =>
        `@directio.csv\nm${n} = { id : LONG; code : TEXT; amount : DECIMAL; };\nsummarized s${n} = m${n} => { any code -> code; sum amount -> total; } % code;\n`;
      write(join(folder, 'models.dmdl'), numbers(models).map(model).join(''));
      return tool('dslc', 'dmdl', folder, '-o', out);
    },
  }),
];

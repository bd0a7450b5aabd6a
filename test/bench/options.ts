import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import type { Entry } from './harness/types.js';
import { DEFAULT_SUITES, entriesNamed, SUITES } from './suites/index.js';

export interface Options {
  readonly entries: readonly Entry[];
  readonly rows: number;
  readonly runs: number;
  readonly cpu?: boolean;
  readonly threads?: number;
  readonly memory?: string;
  readonly peers?: readonly string[];
  readonly data: string;
  readonly json?: string;
  readonly build: boolean;
}

export const PEERS = ['duckdb', 'polars'];

function count(text: string): number {
  const value = Number(text.replaceAll(/[_,]/g, ''));
  if (Number.isSafeInteger(value) && value > 0) return value;
  throw new InvalidArgumentError('Give a whole number above zero, such as 5 or 1e6.');
}

function size(text: string): string {
  if (/^\d+[MG]$/i.test(text)) return text.toUpperCase();
  throw new InvalidArgumentError('Give a size such as 512M or 4G.');
}

function peers(text: string): string[] {
  const names = text === 'none' ? [] : text.split(',');
  if (names.every((name) => PEERS.includes(name))) return names;
  throw new InvalidArgumentError(`Give none, or some of ${PEERS.join()}.`);
}

const SUITE_LIST = Object.entries(SUITES)
  .map(([suite, entries]) => `  ${suite.padEnd(10)}${[...new Set(entries.map(({ name }) => name))].join(' ')}`)
  .join('\n');

export function parseOptions(): Options {
  const program = new Command('npm run bench --')
    .description('Times whole processes against their peers, and checks the outputs of every run.')
    .argument('[NAMES...]', 'suites, entries, or SUITE/ENTRY', DEFAULT_SUITES)
    .option('--rows <n>', 'rows of the main input; scale also uses ten times as many', count, 10_000_000)
    .option('--runs <n>', 'timed runs of each contestant', count, 5)
    .option('--cpu', 'gives processor time, which a busy machine disturbs less (it needs /usr/bin/time)')
    .option('--threads <n>', "threads for every engine (default: each one's own)", count)
    .option('--memory <size>', "the budget of Sumida and DuckDB (default: each one's own)", size)
    .option('--peers <names>', `${PEERS.join()} or none; DuckDB checks the outputs in any case`, peers)
    .option('--data <dir>', 'where inputs are cached and outputs written', join(tmpdir(), 'sumida-bench'))
    .option('--json <file>', 'also writes every measurement there')
    .option('--no-build', 'uses dist/ and the compiled batches as they are')
    .addHelpText(
      'after',
      `\nSuites:\n${SUITE_LIST}\n\nPolars takes part if SUMIDA_BENCH_PYTHON names a Python that has it.`,
    )
    .parse();
  const names: string[] = program.processedArgs[0];
  const unknown = names.find((name) => entriesNamed(name).length === 0);
  if (unknown !== undefined) program.error(`There is no suite or entry '${unknown}'. There are:\n${SUITE_LIST}`);
  const options = program.opts<Omit<Options, 'entries'>>();
  if (options.peers?.includes('polars') && !process.env.SUMIDA_BENCH_PYTHON) {
    program.error('To time Polars, set SUMIDA_BENCH_PYTHON to a Python that has it.');
  }
  return { ...options, entries: [...new Set(names.flatMap(entriesNamed))] };
}

import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { inRepository } from '../harness/repository.js';
import type { Bench, Contestant, Limits } from '../harness/types.js';

export interface SumidaJob {
  /** The folder to compile, from the repository's root. */
  readonly sources: string;
  readonly batch: string;
  readonly args?: readonly string[];
}

const compiledNow = new Set<string>();

export const dslcCompile = (sources: string, output: string): string[] => [
  process.execPath,
  inRepository('bin/dslc.cjs'),
  ...['compile', sources, '-o', output],
];

function compile({ sources, batch }: SumidaJob, { compiled, recompile }: Bench): void {
  if (compiledNow.has(sources) || (!recompile && existsSync(join(compiled, batch)))) return;
  const [program, ...args] = dslcCompile(inRepository(sources), compiled);
  execFileSync(program, args, { stdio: 'pipe' });
  compiledNow.add(sources);
}

/** Compiles a batch, and gives the command that runs it on the files under `data`. */
export function sumida(job: SumidaJob, data: string, bench: Bench, { threads, memory }: Limits): Contestant {
  compile(job, bench);
  return {
    name: 'Sumida',
    command: [
      process.execPath,
      inRepository('bin/yaess-batch.cjs'),
      job.batch,
      ...(job.args ?? []),
      ...['-B', bench.compiled, '--root', data, '--mount', `result=${bench.out}`],
      ...(threads ? ['--threads', String(threads)] : []),
      ...(memory ? ['--memory', memory] : []),
    ],
    env: { SUMIDA_HOME: join(bench.scratch, 'home') },
  };
}

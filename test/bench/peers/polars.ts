import { inRepository } from '../harness/repository.js';
import type { Bench, Contestant, Limits } from '../harness/types.js';

/** The command that runs a script in Polars, which has no memory limit to set. */
export function polars(script: string, data: string, { python, out }: Bench, { threads }: Limits): Contestant {
  if (!python) throw new Error('Set SUMIDA_BENCH_PYTHON to a Python that has Polars.');
  return {
    name: 'Polars',
    command: [python, inRepository('test/bench/peers/run_polars.py'), inRepository(script), data, out],
    env: threads ? { POLARS_MAX_THREADS: String(threads) } : {},
  };
}

import { inputsOf } from '../harness/inputs.js';
import type { Entry } from '../harness/types.js';
import { sumida } from '../peers/sumida.js';
import { oracleOf, type Workload } from '../workloads/workload.js';

const FACTOR = 10;
const TIGHT_MEMORY = '512M';

/** The usual rows in the default memory, against ten times as many in little memory. The ratio is what that costs. */
export const tenTimesTheRows = (workload: Workload): Entry => ({
  group: 'Larger than memory',
  name: workload.name,
  prepare(bench) {
    const { threads, memory = TIGHT_MEMORY } = bench.limits;
    const sizes = [
      { rows: bench.rows, limits: { threads }, note: '' },
      { rows: bench.rows * FACTOR, limits: { threads, memory }, note: ` in ${memory}` },
    ];
    const contestants = sizes.map(({ rows, limits, note }) => {
      const data = inputsOf(workload, rows, bench.data);
      const name = `${rows.toLocaleString('en')} rows${note}`;
      return { ...sumida(workload.sumida, data, bench, limits), name, oracle: oracleOf(workload, data, bench) };
    });
    return { contestants, outputs: workload.outputs };
  },
});

/** Two threads against one, on ten times the usual rows. */
export const twoThreads = (workload: Workload): Entry => ({
  group: 'Threads',
  name: workload.name,
  prepare(bench) {
    const data = inputsOf(workload, bench.rows * FACTOR, bench.data);
    const contestants = [2, 1].map((threads) => ({
      ...sumida(workload.sumida, data, bench, { ...bench.limits, threads }),
      name: threads === 1 ? 'One thread' : 'Two threads',
    }));
    return { contestants, outputs: workload.outputs, oracle: oracleOf(workload, data, bench) };
  },
});

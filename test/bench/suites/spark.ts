import { appendFileSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type StandaloneCluster, startSpark } from '../../services/spark-cluster.js';
import { inputsOf } from '../harness/inputs.js';
import { inRepository } from '../harness/repository.js';
import type { Bench, Contestant, Entry } from '../harness/types.js';
import { sumida } from '../peers/sumida.js';
import { ledger } from '../workloads/ledger.js';
import { sales } from '../workloads/sales.js';
import { oracleOf, type Workload } from '../workloads/workload.js';

const FACTOR = 5;
const FEW_ROWS = 1000;
const EXECUTOR_MEMORY = '4g';

function onSpark(workload: Workload, data: string, bench: Bench, cluster: StandaloneCluster): Contestant {
  const { name, command, env } = sumida(workload.sumida, data, bench, {});
  return {
    name,
    command: [...command, '--engine', 'spark', '--master', cluster.master],
    env: { ...env, ...cluster.env },
  };
}

/** Spark leaves a folder of parts, each with a header. */
function joinParts(path: string): string {
  if (!statSync(path).isDirectory()) return path;
  const whole = `${path}.joined`;
  writeFileSync(whole, '');
  for (const name of readdirSync(path)
    .filter((entry) => entry.startsWith('part-'))
    .sort()) {
    const bytes = readFileSync(join(path, name));
    appendFileSync(whole, statSync(whole).size === 0 ? bytes : bytes.subarray(bytes.indexOf('\n') + 1));
  }
  return whole;
}

/** Whole job against whole job, each a new application on the same two workers. */
const againstDataFrames = (workload: Workload): Entry => ({
  group: 'Spark',
  name: workload.name,
  async prepare(bench) {
    const data = inputsOf(workload, bench.rows * FACTOR, bench.data);
    const cluster = await startSpark({ memory: EXECUTOR_MEMORY });
    const submit = [join(cluster.env.SPARK_HOME, 'bin/spark-submit'), '--master', cluster.master];
    const job = [inRepository('test/bench/peers/run_dataframes.py'), workload.name, data, bench.out];
    return {
      contestants: [
        onSpark(workload, data, bench, cluster),
        { name: 'DataFrames', command: [...submit, ...job], env: cluster.env },
      ],
      outputs: workload.outputs.map((output) => ({ ...output, asCsv: joinParts })),
      oracle: oracleOf(workload, data, bench),
      close: cluster.stop,
    };
  },
});

/** `ledger` shuffles every row once. What the cluster adds to a small run is start-up; the rest grows with the rows. */
const overhead: Entry = {
  group: 'What Spark adds',
  name: 'overhead',
  async prepare(bench) {
    const rows = bench.rows * FACTOR;
    const folders = [FEW_ROWS, rows].map((count) => inputsOf(ledger, count, bench.data));
    const cluster = await startSpark({ memory: EXECUTOR_MEMORY });
    const contestants = folders.flatMap((data, index) => {
      const size = `${[FEW_ROWS, rows][index].toLocaleString('en')} rows`;
      const oracle = oracleOf(ledger, data, bench);
      return [
        { ...sumida(ledger.sumida, data, bench, { threads: 2 }), name: `Local, ${size}`, oracle },
        { ...onSpark(ledger, data, bench, cluster), name: `Spark, ${size}`, oracle },
      ];
    });
    return {
      contestants,
      outputs: ledger.outputs,
      remark([localFew, sparkFew, local, spark]) {
        const startUp = sparkFew - localFew;
        const shuffling = spark - local - startUp;
        const megabytes = statSync(join(folders[1], 'ledger/entries.csv')).size / 1e6;
        const rate = `${(rows / 1e6 / shuffling).toFixed(2)} M rows, or ${Math.round(megabytes / shuffling)} MB of CSV, a second`;
        return `Start-up: ${startUp.toFixed(1)} s. Shuffle: ${shuffling > startUp / 4 ? rate : 'too few rows to tell'}.`;
      },
      close: cluster.stop,
    };
  },
};

export const SPARK: readonly Entry[] = [againstDataFrames(sales), againstDataFrames(ledger), overhead];

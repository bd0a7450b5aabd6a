import { inputsOf, type Generator } from '../harness/inputs.js';
import type { Bench, Contestant, Entry, Output } from '../harness/types.js';
import { duckdb, type Sql } from '../peers/duckdb.js';
import { polars } from '../peers/polars.js';
import { sumida, type SumidaJob } from '../peers/sumida.js';

/** A job from CSV to CSV, written for each engine. */
export interface Workload extends Generator {
  readonly sumida: SumidaJob;
  /** Where the fastest formulation may depend on the size or the machine, give several by name: all of them race. */
  readonly duckdb: Sql | Readonly<Record<string, Sql>>;
  /** A script for run_polars.py, from the repository's root. */
  readonly polars?: string;
  readonly outputs: readonly Output[];
}

const formulations = ({ duckdb }: Workload): [string | undefined, Sql][] =>
  typeof duckdb === 'function' ? [[undefined, duckdb]] : Object.entries(duckdb);

/** DuckDB on its default settings, which gives the right answer whether or not it is timed. */
export const oracleOf = (workload: Workload, data: string, bench: Bench): Contestant =>
  duckdb(formulations(workload)[0][1], data, bench, {});

/** Races a workload against the chosen peers, at `rows` or else at the size chosen for the run. */
export const againstPeers = (group: string, workload: Workload, rows?: number): Entry => ({
  group,
  name: workload.name,
  prepare(bench) {
    const { limits, peers } = bench;
    const data = inputsOf(workload, rows ?? bench.rows, bench.data);
    const contestants = [sumida(workload.sumida, data, bench, limits)];
    if (peers.includes('duckdb')) {
      contestants.push(
        ...formulations(workload).map(([variant, sql]) => ({ ...duckdb(sql, data, bench, limits), variant })),
      );
    }
    if (peers.includes('polars') && workload.polars) contestants.push(polars(workload.polars, data, bench, limits));
    return { contestants, outputs: workload.outputs, oracle: oracleOf(workload, data, bench) };
  },
});

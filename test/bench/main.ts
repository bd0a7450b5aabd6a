import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { join, resolve } from 'node:path';
import { measuresMemory } from './harness/measure.js';
import { runRace } from './harness/race.js';
import { byGroup, formatGroup, geometricMean, ratioOf, type Result } from './harness/report.js';
import { inRepository } from './harness/repository.js';
import type { Bench, Entry } from './harness/types.js';
import { parseOptions, PEERS } from './options.js';

const versionOf = (name: string): string =>
  JSON.parse(readFileSync(inRepository(`node_modules/${name}/package.json`), 'utf8')).version;

/** What a reader needs to know to repeat the figures. */
function conditionsOf({ rows, runs, cpu, limits, python }: Bench): Record<string, string | number> {
  const askPolars = ['-c', 'import polars; print(polars.__version__)'];
  return {
    Machine: `${cpus()[0]?.model}, ${availableParallelism()} cores, ${Math.round(totalmem() / 2 ** 30)} GiB, ${process.platform}`,
    Node: process.versions.node,
    DuckDB: versionOf('@duckdb/node-api'),
    Polars: python
      ? execFileSync(python, askPolars, { encoding: 'utf8' }).trim()
      : 'not timed (it needs SUMIDA_BENCH_PYTHON, and a place in --peers)',
    TypeScript: versionOf('typescript'),
    Rows: rows,
    Threads: limits.threads ?? 'default',
    Memory: limits.memory ?? 'default',
    Times: `${cpu ? 'processor time of the ' : ''}whole process, median of ${runs}`,
    Peak: measuresMemory ? 'resident memory, highest of the runs' : 'not measured (it needs /usr/bin/time)',
  };
}

async function resultOf(entry: Entry, bench: Bench): Promise<Result> {
  const { group, note } = entry;
  const name = note ? `${entry.name} (${note})` : entry.name;
  console.error(`${group}: ${name}`);
  try {
    const race = await entry.prepare(bench);
    const standings = await runRace(race, bench);
    const remark = race.remark?.(standings.map(({ seconds }) => seconds));
    return { group, name, standings, ratio: ratioOf(standings), remark };
  } catch (failure) {
    const error = failure instanceof Error ? failure.message : String(failure);
    console.error(`FAILED: ${error}`);
    process.exitCode = 1;
    return { group, name, standings: [], ratio: null, error };
  }
}

const { entries, rows, runs, threads, memory, json, build, cpu, ...options } = parseOptions();
const python = (options.peers ?? PEERS).includes('polars') ? process.env.SUMIDA_BENCH_PYTHON : undefined;
const peers = options.peers ?? PEERS.filter((peer) => peer !== 'polars' || python);
if (build) execFileSync(process.execPath, ['scripts/build.js'], { cwd: inRepository('.'), stdio: 'inherit' });

const data = resolve(options.data);
mkdirSync(data, { recursive: true });
const scratch = mkdtempSync(join(data, 'scratch-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
process.on('SIGINT', () => process.exit(130));

const places = { data, scratch, out: join(scratch, 'out'), compiled: inRepository('build/bench') };
const bench: Bench = { rows, runs, cpu, limits: { threads, memory }, peers, python, recompile: build, ...places };
const conditions = conditionsOf(bench);
const results: Result[] = [];
for (const entry of entries) results.push(await resultOf(entry, bench));

const groups = byGroup(results);
for (const [group, members] of groups) console.log(`\n${formatGroup(group, members)}`);
for (const { remark } of results) if (remark) console.log(`\n${remark}`);
console.log();
for (const [name, value] of Object.entries(conditions)) console.log(`${name}: ${value}`);
if (json) {
  const geometricMeans = Object.fromEntries(groups.map(([group, members]) => [group, geometricMean(members)]));
  writeFileSync(json, `${JSON.stringify({ version: 1, conditions, results, geometricMeans }, null, 2)}\n`);
}

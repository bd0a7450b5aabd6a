import { closeSync, existsSync, fsyncSync, mkdirSync, mkdtempSync, openSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { difference, digestOf, type Digest } from './compare.js';
import { measure, type Measurement } from './measure.js';
import type { Bench, Contestant, Race } from './types.js';

export interface Standing {
  readonly name: string;
  readonly variant?: string;
  /** The median of the runs. */
  readonly seconds: number;
  /** The highest of the runs. */
  readonly peakBytes: number | null;
  readonly runs: readonly Measurement[];
}

type Track = Pick<Bench, 'runs' | 'cpu' | 'scratch' | 'out'>;

const remove = (path: string): void => rmSync(path, { recursive: true, force: true });

function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

function standingOf({ name, variant }: Contestant, runs: readonly Measurement[]): Standing {
  const peaks = runs.flatMap(({ peakBytes }) => peakBytes ?? []);
  const seconds = median(runs.map((run) => run.seconds));
  return { name, variant, seconds, peakBytes: peaks.length > 0 ? Math.max(...peaks) : null, runs };
}

/** Otherwise the system would write the file back during somebody's timed run. */
export function flush(path: string): void {
  const file = openSync(path, 'r+');
  fsyncSync(file);
  closeSync(file);
}

/** Times the contestants in turn, `runs` times over, and throws at the first wrong output. */
export async function runRace(race: Race, { runs, cpu, scratch, out }: Track): Promise<Standing[]> {
  const { contestants, outputs } = race;
  const kept = mkdtempSync(join(scratch, 'expected-'));
  const answers = new Map<Contestant, Digest[]>();
  const oracleOf = (contestant: Contestant): Contestant => contestant.oracle ?? race.oracle ?? contestants.at(-1)!;

  async function run(contestant: Contestant): Promise<Measurement> {
    remove(out);
    mkdirSync(out);
    race.reset?.();
    const measurement = await measure(contestant, scratch, cpu);
    const absent = outputs.find(({ file }) => !existsSync(join(out, file)));
    if (absent) throw new Error(`${contestant.name} did not write ${absent.file}`);
    return measurement;
  }

  async function consult(oracle: Contestant): Promise<Digest[]> {
    await run(oracle);
    const folder = join(kept, String(answers.size));
    renameSync(out, folder);
    for (const { file } of outputs) flush(join(folder, file));
    return outputs.map(({ file, ordered = false }) => digestOf(join(folder, file), ordered));
  }

  function check(contestant: Contestant): void {
    race.check?.(contestant);
    const oracle = oracleOf(contestant);
    const label = contestant.variant ? `${contestant.name} (${contestant.variant})` : contestant.name;
    answers.get(oracle)!.forEach((expected, index) => {
      const { file, asCsv = (path: string): string => path } = outputs[index];
      const found = difference(expected, digestOf(asCsv(join(out, file)), expected.ordered));
      if (found) throw new Error(`${file} from ${label} differs from ${oracle.name}'s: ${found}`);
    });
  }

  try {
    // These runs also bring the inputs into the page cache.
    for (const oracle of new Set(contestants.map(oracleOf))) answers.set(oracle, await consult(oracle));
    const measurements = contestants.map((): Measurement[] => []);
    for (let round = 0; round < runs; round++) {
      for (let turn = 0; turn < contestants.length; turn++) {
        // Each round starts with another contestant, so that none always follows the same one.
        const index = (round + turn) % contestants.length;
        measurements[index].push(await run(contestants[index]));
        check(contestants[index]);
      }
    }
    return contestants.map((contestant, index) => standingOf(contestant, measurements[index]));
  } finally {
    remove(kept);
    remove(out);
    await race.close?.();
  }
}

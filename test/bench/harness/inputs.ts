import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Synthetic } from './synthetic.js';

export interface Generator {
  readonly name: string;
  /** Names inputs that several share. */
  readonly inputs?: string;
  /** Writes the inputs. Keep its constants inside it: a change to its text is what renews the cache. */
  generate(rows: number, synthetic: Synthetic): void;
}

/** The folder of a workload's inputs, which are written unless the same generator has already finished them. */
export function inputsOf({ name, inputs = name, generate }: Generator, rows: number, cache: string): string {
  const folder = join(cache, `${inputs}-${rows}`);
  const stamp = join(folder, 'generator.sha256');
  const helpers = readFileSync(new URL('synthetic.ts', import.meta.url));
  const fingerprint = createHash('sha256').update(String(generate)).update(helpers).digest('hex');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === fingerprint) return folder;

  console.error(`Writing ${folder}`);
  rmSync(stamp, { force: true });
  generate(rows, new Synthetic(folder));
  writeFileSync(stamp, fingerprint);
  return folder;
}

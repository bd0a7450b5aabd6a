import fs from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { Distcp } from 'sumida/run';

const NAMES = ['a', 'b', 'c.csv', '.dot', '売上', 'é', 'e\u0301', 'two words', '-x', 'new\nline', '*', '😀'];

export function seeded(seed: number) {
  return (limit: number) => ((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) >>> 8) % limit;
}

/** Trees share their few names, so that in the next one a file is often a folder or a link. */
export function randomTree(folder: string, random: (limit: number) => number, depth = 3) {
  fs.mkdirSync(folder, { recursive: true });
  for (const name of NAMES.filter(() => random(5) < 2)) {
    const path = join(folder, name);
    const kind = random(depth > 0 ? 7 : 4);
    if (kind === 0) fs.symlinkSync(['a', '..', 'nowhere', '../../outside'][random(4)], path);
    else if (kind < 4) fs.writeFileSync(path, 'xyz'[random(3)].repeat([0, 5, 300_000][random(3)]));
    else randomTree(path, random, depth - 1 - random(2));
    if (kind !== 0) fs.chmodSync(path, (kind < 4 ? [0o644, 0o600, 0o755] : [0o755, 0o700, 0o2775])[random(3)]);
    fs.lutimesSync(path, 0, 1_000_000_000 + random(3));
  }
}

/** All that `rsync -a` keeps, by path. */
export function snapshot(root: string, prefix = ''): Record<string, string> {
  const entries = fs.readdirSync(join(root, prefix)).flatMap((name) => {
    const path = join(root, prefix, name);
    const stats = fs.lstatSync(path);
    const body = stats.isFile() ? fs.readFileSync(path, 'latin1') : stats.isDirectory() ? '' : fs.readlinkSync(path);
    const own = [
      prefix + name,
      `${stats.mode.toString(8)} ${stats.uid} ${Math.floor(stats.mtimeMs)} ${body.length} ${body.slice(0, 20)}`,
    ];
    return [own, ...(stats.isDirectory() ? Object.entries(snapshot(root, `${prefix}${name}/`)) : [])];
  });
  return Object.fromEntries(entries);
}

export const mirror = (from: string, to: string) =>
  new Distcp(from, to).update().delete().deleteEmptyParentDirectories().preserve();

export const failure = (run: Promise<unknown>) =>
  run.then(
    () => expect.fail('It succeeded.'),
    (error) => error,
  );

export const lines = ({ value }) => value.actions.map(({ kind, path }) => `${kind} ${path}`);

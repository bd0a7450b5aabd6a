import fs from 'node:fs';
import type { Filter } from './filter.js';
import { Pacer, type Pool } from './pool.js';
import { type Entry, readRow, type Tree } from './tree.js';

/** Lists a local tree, and follows no link. `home` is left out, since the run itself is writing there. */
export async function listFolder(root: string, filter: Filter, home: string, pool: Pool): Promise<Tree> {
  const time = Date.now();
  const exists = fs.existsSync(root);
  const [paths, passedOver, unusable]: string[][] = [[], [], []];
  const pacer = new Pacer(pool.signal);
  const prefixes = exists ? [''] : [];
  for (const prefix of prefixes) {
    for (const item of fs.readdirSync(`${root}/${prefix}`, { withFileTypes: true })) {
      const path = prefix + item.name;
      const isFolder = item.isDirectory();
      if (!filter.admits(path, isFolder) || (isFolder && `${root}/${path}` === home)) passedOver.push(path);
      else if (item.name.includes('\uFFFD') && !isReallyNamed(`${root}/${prefix}`, item.name)) unusable.push(path);
      else {
        paths.push(path);
        if (isFolder) prefixes.push(`${path}/`);
      }
    }
    pool.expect(paths.length);
    if (pacer.due) await pacer.giveWay();
  }

  const entries = new Map<string, Entry>();
  const onEnd = (rows: Float64Array): void =>
    paths.forEach((path, index) => {
      const entry = readRow(rows, index, path);
      if (entry.mode === 0) return;
      entries.set(
        path,
        entry.kind === 'link' ? { ...entry, link: fs.readlinkSync(`${root}/${path}`, 'latin1') } : entry,
      );
    });
  await pool.run({ kind: 'stat', from: root, paths }, { onEnd });
  return { exists, entries, passedOver, unusable, time };
}

/** Node gives U+FFFD for bytes that are not UTF-8, and the file cannot then be opened by that name. */
function isReallyNamed(folder: string, name: string): boolean {
  const namesakes = fs.readdirSync(folder, 'buffer').filter((bytes) => bytes.toString() === name);
  return namesakes.every((bytes) => bytes.equals(Buffer.from(name)));
}

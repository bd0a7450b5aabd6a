import { dirname, join } from 'node:path';
import { ancestorsOf, pruneEmpty } from '../paths/walk.js';
import { currentStamp, type Stamp, type Storage } from '../storage/storage.js';
import type { TransactionRecord } from './record.js';
import { sharePath } from './work-folder.js';

/** The folders from a file's own up to `top`, inclusive. */
export function foldersUpTo(top: string, file: string): string[] {
  const folders = ancestorsOf(file);
  return folders.slice(0, folders.indexOf(top) + 1);
}

/**
 * Carries out a committed transaction, and can be repeated from any point. A file that has changed since the commit
 * is newer than the transaction, so it stays. Returns those files.
 */
export async function publish(
  storage: Storage,
  record: TransactionRecord,
  same = (now: Stamp, then: Stamp) => now === then,
): Promise<string[]> {
  const kept: string[] = [];
  const changed = new Set<string>();

  // Deletions come first, since a new file may take the name of a deleted folder.
  for (const { place, deletions } of record.shares) {
    for (const { path, stamp } of deletions) {
      const target = join(place, path);
      const now = await currentStamp(storage, target);
      if (now !== null && same(now, stamp)) await storage.remove(target);
      else if (now !== null) kept.push(target);
      for (const folder of foldersUpTo(place, target)) changed.add(folder);
    }
    for (const folder of new Set(deletions.map(({ path }) => dirname(join(place, path))))) {
      await pruneEmpty(storage, folder, place);
    }
  }

  for (const { place, writes } of record.shares) {
    for (const write of writes) {
      const [staged, target] = [join(sharePath(place, record.id), write.staged), join(place, write.path)];
      for (const folder of foldersUpTo(place, target)) changed.add(folder);
      if (!(await storage.status(staged))) continue;
      const now = await currentStamp(storage, target);
      if (now !== null && (write.replaces === null || !same(now, write.replaces))) {
        kept.push(target);
        continue;
      }
      if (dirname(target) !== place) await storage.makeDirectory(dirname(target));
      await storage.rename(staged, target);
    }
  }

  const remaining: string[] = [];
  for (const folder of changed) if (await storage.status(folder)) remaining.push(folder);
  await storage.sync(remaining);
  return kept;
}

/** The first place goes last: while any other share exists, its record is what says how the transaction ended. */
export async function removeShares(storage: Storage, id: string, places: readonly string[]): Promise<void> {
  for (const place of places.toReversed()) await storage.removeTree(sharePath(place, id));
}

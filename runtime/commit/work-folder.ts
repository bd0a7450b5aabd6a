/*
 * Each folder that a run writes to (a place) has, for the time of the run:
 *
 *   .sumida-work/HOLDER.lock                  what the run claims here
 *   .sumida-work/HOLDER.N/                    this place's share of the run's Nth transaction
 *   .sumida-work/HOLDER.N/0/…                 the staged files of an output
 *   .sumida-work/HOLDER.N/prepared.json       the transaction's record
 */
import { join } from 'node:path';
import type { FileSet } from '../paths/file-set.js';
import { ancestorsOf, walk, WORK_FOLDER } from '../paths/walk.js';
import { errorCode } from '../scheduler/errors.js';
import type { Storage } from '../storage/storage.js';
import { isAlive } from './holder.js';

export const lockPath = (place: string, holder: string): string => join(place, WORK_FOLDER, `${holder}.lock`);
export const sharePath = (place: string, transaction: string): string => join(place, WORK_FOLDER, transaction);

/** What one run has, or has left, in one place. */
export interface Presence {
  readonly place: string;
  readonly holder: string;
  readonly alive: boolean;
  readonly transactions: readonly string[];
}

export async function presencesIn(storage: Storage, places: Iterable<string>): Promise<Presence[]> {
  const presences: Presence[] = [];
  for (const place of new Set(places)) {
    const folder = join(place, WORK_FOLDER);
    if (!(await storage.status(folder))) continue;
    const names = (await storage.list(folder)).flatMap(({ name }) => /^([\w-]+)\.(lock|\d+)$/.exec(name)?.[0] ?? []);
    for (const holder of new Set(names.map((name) => name.split('.')[0]))) {
      // A lock is written before its transactions and removed after them, so a holder without one has left.
      const lock = await storage.status(lockPath(place, holder));
      const transactions = names.filter((name) => name.startsWith(`${holder}.`) && !name.endsWith('.lock'));
      if (!lock && transactions.length === 0) continue;
      presences.push({ place, holder, alive: lock !== undefined && isAlive(holder, lock.modified), transactions });
    }
  }
  return presences;
}

/** Every place from which a run could write a file in one of these folders. */
export const placesAround = (directories: readonly string[]): string[] =>
  directories.flatMap((directory) => [directory, ...ancestorsOf(directory)]);

/** Every place from which a run could write a file of these sets. */
export async function placesNear(storage: Storage, sets: readonly FileSet[]): Promise<string[]> {
  const deep = sets.filter(({ segments }) => segments.length > 1 || segments[0] === '**');
  const { directories } = await walk(storage, deep, 'write');
  return placesAround([...sets.map((set) => set.directory), ...directories]);
}

/** Writes a lock, and returns the outermost folder that had to be made for it. */
export async function writeLock(
  storage: Storage,
  place: string,
  holder: string,
  text: (created: string | undefined) => string,
): Promise<string | undefined> {
  let created: string | undefined;
  for (let attempt = 1; ; attempt++) {
    try {
      const made = await storage.makeDirectory(join(place, WORK_FOLDER));
      created ??= made;
      await storage.write(lockPath(place, holder), text(created));
      return created;
    } catch (error) {
      // A run that is leaving removes the folder if it finds it empty.
      if (errorCode(error) !== 'ENOENT' || attempt === 5) throw error;
    }
  }
}

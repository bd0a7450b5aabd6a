/*
 * A jobflow's outputs and deletions commit together:
 *
 * 1. Stage. Files are written in each place's share, on the same device as their targets.
 * 2. Prepare. Every share gets a record of the whole transaction. Records, staged files and folders are synced.
 * 3. Commit. The first share's record is renamed to `committed.json`. This is the one commit point.
 * 4. Publish. Deletions and renames are carried out and synced.
 * 5. Finish. The shares are removed, the first one last.
 *
 * After a crash, recovery.ts discards what did not reach step 3, and repeats steps 4 and 5 for what did.
 */
import { dirname, join, relative } from 'node:path';
import { JobError } from '../engine/job-error.js';
import type { FileSet } from '../paths/file-set.js';
import { walk } from '../paths/walk.js';
import { stampOf, type Storage } from '../storage/storage.js';
import type { Lock } from './lock.js';
import { foldersUpTo, publish, removeShares } from './publish.js';
import {
  type Deletion,
  recordPath,
  TRANSACTION_FORMAT_VERSION,
  type TransactionRecord,
  type Write,
  writeRecord,
} from './record.js';
import { sharePath } from './work-folder.js';

export interface StagedFile {
  readonly place: string;
  /** Both absolute. */
  readonly staged: string;
  readonly target: string;
}

export class Transaction {
  readonly id: string;
  /** `committed` may also mean that the attempt to commit failed in a way that leaves its outcome open. */
  state: 'open' | 'committed' | 'finished' = 'open';
  private readonly places = new Set<string>();
  private stagings = 0;

  /** `number` is unique among the transactions of the lock, which must claim all that they change. */
  constructor(
    private readonly storage: Storage,
    private readonly lock: Lock,
    number: number,
    private readonly about: Pick<TransactionRecord, 'jobflow' | 'historyFile'>,
  ) {
    this.id = `${lock.holder}.${number}`;
  }

  /** Returns a new, empty folder for files that are bound for `place`. */
  async stage(place: string): Promise<string> {
    this.places.add(place);
    const directory = join(sharePath(place, this.id), String(this.stagings++));
    await this.storage.makeDirectory(directory);
    return directory;
  }

  /** `sweeps` are the files to delete, unless this transaction writes them. */
  async prepare(files: readonly StagedFile[], sweeps: readonly FileSet[]): Promise<TransactionRecord> {
    const { storage, id } = this;
    const shares = new Map<string, { writes: Write[]; deletions: Deletion[] }>();
    for (const place of [...this.places, ...sweeps.map((set) => set.directory)]) {
      shares.set(place, { writes: [], deletions: [] });
      this.places.add(place);
    }

    const targets = new Set(files.map((file) => file.target));
    const doomed = new Set<string>();
    const checkFolder = this.folderChecker();
    for (const set of sweeps) {
      for (const { path, stamp } of (await walk(storage, [set], 'write')).files) {
        if (targets.has(path) || doomed.has(path)) continue;
        doomed.add(path);
        await storage.assertWritable(dirname(path));
        shares.get(set.directory)!.deletions.push({ path: relative(set.directory, path), stamp });
      }
    }
    for (const file of files) {
      await checkFolder(file);
      shares.get(file.place)!.writes.push(await this.describeWrite(file));
    }

    const { runId, batch } = this.lock.owner;
    const record: TransactionRecord = {
      formatVersion: TRANSACTION_FORMAT_VERSION,
      id,
      runId,
      batch,
      ...this.about,
      preparedAt: new Date().toISOString(),
      shares: Array.from(shares, ([place, share]) => ({ place, ...share })),
    };
    const durable = files.flatMap(({ place, staged }) => [staged, ...foldersUpTo(place, staged)]);
    for (const place of this.places) {
      await storage.makeDirectory(sharePath(place, id));
      await writeRecord(storage, place, record);
      durable.push(recordPath(place, id, 'prepared'), ...foldersUpTo(place, recordPath(place, id, 'prepared')));
    }
    await storage.sync([...durable, ...this.lock.unsynced]);
    return record;
  }

  async commit(): Promise<void> {
    await this.lock.assertHeld();
    const [place] = this.places;
    if (place === undefined) return;
    const { storage, id } = this;
    const prepared = recordPath(place, id, 'prepared');
    this.state = 'committed';
    const renamed = await storage.rename(prepared, recordPath(place, id, 'committed')).catch(async (error: unknown) => {
      if (await storage.status(prepared)) this.state = 'open';
      throw error;
    });
    if (!renamed) {
      this.state = 'open';
      throw new JobError(`Transaction ${id} was aborted by another process. Run the batch again.`);
    }
    await storage.sync([sharePath(place, id)]);
  }

  /** Returns the files that someone else changed after `prepare`, and that were left as they are. */
  publish(record: TransactionRecord): Promise<string[]> {
    return publish(this.storage, record);
  }

  async finish(): Promise<void> {
    await removeShares(this.storage, this.id, [...this.places]);
    this.state = 'finished';
  }

  /** Drops the staged files, unless the transaction may have committed. */
  async discard(): Promise<void> {
    if (this.state === 'open') await removeShares(this.storage, this.id, [...this.places]);
  }

  private async describeWrite({ place, staged, target }: StagedFile): Promise<Write> {
    const [fresh, old] = [await this.storage.status(staged), await this.storage.status(target)];
    if (!fresh) throw new JobError(`The staged file ${staged} was deleted during the run. Run the batch again.`);
    if (old?.kind === 'directory') {
      throw new JobError(`Cannot write ${target}: a folder has that name. Move it away, or rename the output.`);
    }
    // A file that its owner had made private stays private.
    if (old?.kind === 'file' && old.permissions !== fresh.permissions) {
      await this.storage.setPermissions(staged, old.permissions);
    }
    return {
      staged: relative(sharePath(place, this.id), staged),
      path: relative(place, target),
      stamp: stampOf(fresh),
      replaces: old ? stampOf(old) : null,
    };
  }

  /** Finds out now, while nothing has changed, what would stop a rename after the commit point. */
  private folderChecker(): (file: StagedFile) => Promise<void> {
    const checked = new Set<string>();
    return async ({ place, target }) => {
      for (const folder of foldersUpTo(place, target).filter((path) => !checked.has(path))) {
        checked.add(folder);
        const status = await this.storage.status(folder);
        if (!status) continue;
        if (status.kind !== 'directory' || status.device !== (await this.storage.status(place))?.device) {
          throw new JobError(`Cannot write ${target}: ${folder} is a file, a link or another device. Move it away.`);
        }
        await this.storage.assertWritable(folder);
      }
    };
  }
}

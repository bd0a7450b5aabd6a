import { isAbsolute, join, relative, resolve } from 'node:path';
import { JobError } from '../engine/job-error.js';
import type { Stamp, Storage } from '../storage/storage.js';
import { parseStored } from '../storage/stored.js';
import { sharePath } from './work-folder.js';

export const TRANSACTION_FORMAT_VERSION = 1;

/** The record's file name says the state. Only the first place's record ever leaves `prepared`. */
export const RECORD_STATES = ['prepared', 'committed', 'aborted'] as const;
export type RecordState = (typeof RECORD_STATES)[number];

export interface Write {
  /** Relative to the share. */
  readonly staged: string;
  /** Relative to the place, as is a deletion's path. */
  readonly path: string;
  readonly stamp: Stamp;
  /** The file that was there at the commit. Any other is newer than this transaction. */
  readonly replaces: Stamp | null;
}

export interface Deletion {
  readonly path: string;
  readonly stamp: Stamp;
}

/** What a transaction does in one place. */
export interface Share {
  /** Absolute in memory. On disk it is relative to the record's own place, so that a moved tree still recovers. */
  readonly place: string;
  readonly writes: readonly Write[];
  readonly deletions: readonly Deletion[];
}

export interface TransactionRecord {
  readonly formatVersion: typeof TRANSACTION_FORMAT_VERSION;
  readonly id: string;
  readonly runId: string;
  readonly batch: string;
  readonly jobflow: string;
  readonly preparedAt: string;
  /** The run's history, which is told if someone else finishes the transaction. */
  readonly historyFile?: string;
  /** The first share's record decides whether the transaction has committed. */
  readonly shares: readonly Share[];
}

export const recordPath = (place: string, id: string, state: RecordState): string =>
  join(sharePath(place, id), `${state}.json`);

export function writeRecord(storage: Storage, place: string, record: TransactionRecord): Promise<void> {
  const shares = record.shares.map((share) => ({ ...share, place: relative(place, share.place) }));
  return storage.write(recordPath(place, record.id, 'prepared'), JSON.stringify({ ...record, shares }));
}

const staysInside = (path: string): boolean => !isAbsolute(path) && !path.split(/[/\\]/).includes('..');

/** Undefined if the transaction never got as far as a whole record here. */
export async function readRecord(
  storage: Storage,
  place: string,
  id: string,
): Promise<{ record: TransactionRecord; state: RecordState } | undefined> {
  for (const state of RECORD_STATES) {
    const path = recordPath(place, id, state);
    const text = await storage.read(path);
    if (text === undefined) continue;
    const record = parseStored<TransactionRecord>(text, TRANSACTION_FORMAT_VERSION, path);
    if (!record && state !== 'committed') return undefined;
    const paths = record?.shares.flatMap(({ writes, deletions }) => [
      ...writes.flatMap((write) => [write.path, write.staged]),
      ...deletions.map((deletion) => deletion.path),
    ]);
    if (record?.id !== id || !paths?.every(staysInside)) {
      throw new JobError(`The transaction record ${path} is damaged. Delete its folder and run its batch again.`);
    }
    const shares = record.shares.map((share) => ({ ...share, place: resolve(place, share.place) }));
    return { record: { ...record, shares }, state };
  }
  return undefined;
}

/** The absolute paths that a transaction writes or deletes. */
export const pathsOf = (record: TransactionRecord): string[] =>
  record.shares.flatMap(({ place, writes, deletions }) =>
    [...writes, ...deletions].map(({ path }) => join(place, path)),
  );

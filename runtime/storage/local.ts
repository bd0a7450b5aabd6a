import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { errorCode } from '../scheduler/errors.js';
import { sha256 } from '../plan/checksum.js';
import type { EntryKind, Storage } from './storage.js';

const MISSING = ['ENOENT', 'ENOTDIR'];

/** Enough to keep libuv's threads busy, and far below any limit on open files. */
const SYNCS_AT_ONCE = 16;

function unless<T>(codes: readonly string[], action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (codes.includes(errorCode(error) ?? '')) return undefined;
    throw error;
  }
}

function kindOf(entry: fs.Dirent | fs.Stats): EntryKind {
  if (entry.isFile()) return 'file';
  if (entry.isDirectory()) return 'directory';
  return entry.isSymbolicLink() ? 'link' : 'other';
}

function realPath(path: string): string {
  return unless(MISSING, () => fs.realpathSync.native(path)) ?? join(realPath(dirname(path)), basename(path));
}

async function syncOne(path: string): Promise<void> {
  const descriptor = fs.openSync(path, 'r');
  try {
    await promisify(fs.fsync)(descriptor);
  } catch (error) {
    // Some network file systems cannot sync a directory.
    if (errorCode(error) !== 'EINVAL') throw error;
  } finally {
    fs.closeSync(descriptor);
  }
}

/** The machine's own file systems. All but `sync` block, since they take less time than a trip to the thread pool. */
export const localStorage: Storage = {
  async list(directory) {
    const entries = unless(MISSING, () => fs.readdirSync(directory, { withFileTypes: true })) ?? [];
    return entries.map((entry) => ({ name: entry.name, kind: kindOf(entry) }));
  },
  async status(path) {
    const stats = unless(MISSING, () => fs.lstatSync(path, { throwIfNoEntry: false }));
    if (!stats) return undefined;
    const { size, mtimeMs: modified, dev: device } = stats;
    return { kind: kindOf(stats), size, modified, permissions: stats.mode & 0o777, device };
  },
  realPath: async (path) => realPath(path),
  read: async (path) => unless(MISSING, () => fs.readFileSync(path, 'utf8')),
  async digest(path) {
    const hash = sha256();
    for await (const chunk of fs.createReadStream(path, { highWaterMark: 2 ** 20 })) hash.update(chunk);
    return hash.digest('hex').slice(0, 32);
  },
  write: async (path, text) => fs.writeFileSync(path, text),
  makeDirectory: async (path) => fs.mkdirSync(path, { recursive: true }),
  async rename(from, to) {
    try {
      fs.renameSync(from, to);
      return true;
    } catch (error) {
      if (errorCode(error) === 'ENOENT' && !fs.existsSync(from)) return false;
      throw error;
    }
  },
  remove: async (path) => unless(MISSING, () => fs.unlinkSync(path)),
  removeTree: async (path) => fs.rmSync(path, { recursive: true, force: true }),
  async removeIfEmpty(directory) {
    try {
      fs.rmdirSync(directory);
      return true;
    } catch (error) {
      return errorCode(error) === 'ENOENT';
    }
  },
  async sync(paths) {
    const queue = [...new Set(paths)];
    const drain = async (): Promise<void> => {
      for (let path = queue.pop(); path !== undefined; path = queue.pop()) await syncOne(path);
    };
    await Promise.all(Array.from({ length: Math.min(SYNCS_AT_ONCE, queue.length) }, drain));
  },
  touch: async (path) => fs.utimesSync(path, new Date(), new Date()),
  setPermissions: async (path, permissions) => fs.chmodSync(path, permissions),
  assertWritable: async (directory) => fs.accessSync(directory, fs.constants.W_OK | fs.constants.X_OK),
};

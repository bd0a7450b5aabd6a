import { readdirSync, watch, type FSWatcher } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';

/** An editor saves in several steps. */
const SETTLE_MILLISECONDS = 100;

const isSkipped = (name: string): boolean => name === 'node_modules' || name.startsWith('.');

function foldersUnder(folder: string): string[] {
  const inner = readdirSync(folder, { withFileTypes: true }).filter(
    (entry) => entry.isDirectory() && !isSkipped(entry.name),
  );
  return [folder, ...inner.flatMap(({ name }) => foldersUnder(join(folder, name)))];
}

/** Runs `check`, which returns the files that it read, and again after each change. It never returns. */
export async function watchSources(directory: string, check: () => Promise<readonly string[]>): Promise<never> {
  for (;;) {
    const watchers = new Map<string, FSWatcher>();
    const { promise: changed, notice } = signal();
    // Node's recursive watching would take in node_modules, and run out of handles.
    const cover = (folders: readonly string[]): void => {
      for (const folder of folders.filter((path) => !watchers.has(path)))
        watchers.set(
          folder,
          watch(folder, (_, name) => /\.([cm]?ts|json)$|^[^.]*$/.test(name ?? '') && notice()).on('error', notice),
        );
    };

    // Watching starts first, so that a change during the check is not missed.
    cover(foldersUnder(resolve(directory)));
    const files = await check();
    cover([...new Set(files.map(dirname))]);
    console.error('Watching for changes.');
    await changed;
    await setTimeout(SETTLE_MILLISECONDS);
    for (const watcher of watchers.values()) watcher.close();
  }
}

function signal(): { promise: Promise<void>; notice: () => void } {
  let notice!: () => void;
  const promise = new Promise<void>((settle) => (notice = settle));
  return { promise, notice };
}

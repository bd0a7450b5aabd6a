import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';

const cleanUps: (() => void)[] = [];
process.on('exit', () => cleanUps.toReversed().forEach((cleanUp) => cleanUp()));
// A signal would otherwise end the process without an exit event.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
  process.on(signal, () => process.exit(128 + constants.signals[signal]));

/** Runs when the tests end, however they do. The last to be added runs first, so a server stops before its folder goes. */
export const atExit = (cleanUp: () => void): void => void cleanUps.push(cleanUp);

/** A new, empty folder outside any package, which goes when the tests end. */
export function scratchFolder(name: string): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), `sumida-${name}-`)));
  // A process that has just been told to stop may still write there.
  atExit(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

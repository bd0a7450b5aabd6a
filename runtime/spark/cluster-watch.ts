import { setTimeout as sleep } from 'node:timers/promises';
import type { Workspace } from '../engine/schedule/machine.js';
import type { Driver } from './driver.js';

const PATIENCE_MILLISECONDS = 60_000;

/** Spark waits for executors for ever, and says so only in its own log. */
export async function warnIfStarved(driver: Driver, { notify }: Workspace, signal: AbortSignal): Promise<void> {
  try {
    do await sleep(PATIENCE_MILLISECONDS, undefined, { signal });
    while (await driver.hasExecutors());
    const message =
      'Spark has given this run no executor, and it is waiting for one. ' +
      'Check that the cluster has free cores, and workers with room for spark.executor.memory.';
    notify({ kind: 'report', level: 'warn', message });
  } catch {
    // The jobflow or the application has ended.
  }
}

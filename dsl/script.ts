import type { JobFlowOptions } from './batch.js';
import { record } from './metadata.js';

/** Marks a `ScriptDescription` as a step of a batch. It is ordered, skipped, retried and resumed as a jobflow is. */
export function Script(options: JobFlowOptions): ClassDecorator {
  return (target, context?: unknown) => record('script', target, context, options);
}

/** The base of every script: any code, outside any transaction, so nothing that it does is undone. */
export abstract class ScriptDescription {
  /**
   * Does the work, and can use `BatchContext` and `Report`. If it throws, the batch fails. `signal` is aborted when
   * the run is stopped; the script then has a few seconds to tidy up.
   */
  abstract run(signal: AbortSignal): void | Promise<void>;
}

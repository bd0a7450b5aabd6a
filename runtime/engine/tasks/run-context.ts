import { AsyncLocalStorage } from 'node:async_hooks';
import { contextStore, type RunContext } from '../../../dsl/context.js';
import type { ReportEvent } from '../api.js';
import type { Setting } from './protocol.js';

/** Lets the user's code reach `BatchContext` and `Report` within `action`, and after any await in it. */
export function inRunContext<T>(
  setting: Pick<Setting, 'arguments' | 'now'>,
  notify: (event: ReportEvent) => void,
  action: () => T,
  sequences?: Map<string, number>,
): T {
  const context: RunContext = {
    arguments: setting.arguments,
    now: setting.now,
    sequences: sequences ?? null,
    report: (level, message) => notify({ kind: 'report', level, message: String(message) }),
  };
  return contextStore(() => new AsyncLocalStorage<RunContext>()).run(context, action);
}

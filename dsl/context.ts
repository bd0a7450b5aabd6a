export type ReportLevel = 'error' | 'warn' | 'info' | 'debug';

/** What `BatchContext` and `Report` reach while an operator runs. */
export interface RunContext {
  readonly arguments: Readonly<Record<string, string>>;
  report(level: ReportLevel, message: string): void;
}

// Registered by name, so that two copies of this package in one process share a context.
const CURRENT = Symbol.for('sumida.context');
const holder = globalThis as { [CURRENT]?: RunContext };

export const currentContext = (): RunContext | undefined => holder[CURRENT];

/** Returns the context that it replaces, for the caller to put back. */
export function replaceContext(context: RunContext | undefined): RunContext | undefined {
  const previous = holder[CURRENT];
  holder[CURRENT] = context;
  return previous;
}

export type ReportLevel = 'error' | 'warn' | 'info' | 'debug';

/** What `BatchContext` and `Report` reach while an operator runs. */
export interface RunContext {
  readonly arguments: Readonly<Record<string, string>>;
  /** The run's one idea of the present, in epoch milliseconds. If absent, it is the clock's. */
  readonly now?: number;
  /** The counters of `Numeric.sequence`. Null where several threads run the same code, so that none may count. */
  readonly sequences?: Map<string, number> | null;
  report(level: ReportLevel, message: string): void;
}

// Registered by name, so that two copies of this package in one process share a context.
const CURRENT = Symbol.for('sumida.context');
const SCOPED = Symbol.for('sumida.scopedContext');
/** The engine leaves an `AsyncLocalStorage` at `SCOPED`, since jobflows that share a thread take turns at each await. */
const holder = globalThis as { [CURRENT]?: RunContext; [SCOPED]?: ContextStore };

interface ContextStore {
  getStore(): RunContext | undefined;
}

/** The process's one store of scoped contexts. */
export const contextStore = <Store extends ContextStore>(create: () => Store): Store =>
  (holder[SCOPED] ??= create()) as Store;

export const currentContext = (): RunContext | undefined => holder[SCOPED]?.getStore() ?? holder[CURRENT];

/** Returns the context that it replaces, for the caller to put back. */
export function replaceContext(context: RunContext | undefined): RunContext | undefined {
  const previous = holder[CURRENT];
  holder[CURRENT] = context;
  return previous;
}

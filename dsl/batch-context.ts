import { argumentTypeName, parseArgument, type ArgumentType, type ArgumentValue } from './arguments.js';
import { currentContext, type ReportLevel, type RunContext } from './context.js';

function contextFor(user: string): RunContext {
  const context = currentContext();
  if (context) return context;
  throw new Error(
    `${user} works only inside an operator of a running batch. ` +
      "In a unit test, use OperatorTestEnvironment from 'sumida/testing'.",
  );
}

function get(key: string): string | null {
  const given = contextFor('BatchContext').arguments;
  return Object.hasOwn(given, key) ? given[key] : null;
}

/** An operator asks again for every record, and values are immutable. */
const lastRead = new Map<string, { text: string; type: ArgumentType; value: unknown }>();

function requireArgument(key: string): string;
function requireArgument<Type extends ArgumentType>(key: string, type: Type): ArgumentValue<Type>;
function requireArgument(key: string, type: ArgumentType = String): unknown {
  const text = get(key);
  if (text === null) throw new Error(`The batch argument '${key}' is missing. Give it with -A ${key}=VALUE.`);
  const last = lastRead.get(key);
  if (last?.text === text && last.type === type) return last.value;
  const typeName = argumentTypeName(type);
  if (!typeName) throw new TypeError(`The batch argument '${key}' can be read only as one of the field types.`);
  const value = parseArgument(key, text, typeName);
  lastRead.set(key, { text, type, value });
  return value;
}

/**
 * The arguments of the running batch, with `user`, `batch_id`, `flow_id` and `execution_id`.
 * @example
 * ```ts
 * const due = BatchContext.require('date', PlainDate).add({ days: 30 });
 * ```
 */
export const BatchContext = {
  /** The argument, or null if it was not given. */
  get,
  /** The argument, as text or as the given type. Fails if it is missing or does not read as that type. */
  require: requireArgument,
} as const;

const reporter =
  (level: ReportLevel) =>
  (message: string, cause?: unknown): void =>
    contextFor('Report').report(level, cause === undefined ? message : `${message}: ${String(cause)}`);

/** Writes to the run's log. Even `error` only logs: throw to fail the jobflow. */
export const Report = {
  /** Logs a detail, which only `--log-level debug` shows. */
  debug: reporter('debug'),
  /** Logs a message, followed by its cause if one is given. */
  info: reporter('info'),
  /** Logs a warning. */
  warn: reporter('warn'),
  /** Logs an error. The jobflow carries on. */
  error: reporter('error'),
} as const;

// The compiler reads these decorators from the source. Only the alias is needed when an app runs.

/** The name and summary of a quick app. */
export interface AliasOptions {
  /** What follows `sumida run`. */
  readonly value: string;
  /** The default is the class's doc comment. */
  readonly description?: string;
}

/** Replaces what a method's name and doc comment would give its option. */
export interface CliOptionOptions {
  /** Without dashes. */
  readonly name?: string;
  readonly description?: string;
}

const ALIAS = Symbol.for('sumida.alias');

/** Makes a subclass of `EmbeddedApp` a command, which `dslc compile` finds and `sumida run` runs. */
export function Alias({ value }: AliasOptions): (owner: new (...parameters: never[]) => object) => void {
  return (owner) => void Object.defineProperty(owner, ALIAS, { value });
}

/** The alias of a class, or of the nearest base class that has one. */
export const aliasOf = (owner: object): string | undefined => (owner as { [ALIAS]?: string })[ALIAS];

/** Names or describes the option that a quick app's method becomes. */
export const CliOption: (options: CliOptionOptions) => (target: object, method: string) => void = () => () => {};

/** Keeps a method, and its overrides, off a quick app's command line. */
export function NotOnCli(target: object, method: string): void;
/** On a quick app's class, keeps these methods off its command line. They may be inherited. */
export function NotOnCli(...methods: string[]): (owner: object) => void;
export function NotOnCli(first?: object | string): unknown {
  return typeof first === 'object' ? undefined : () => {};
}

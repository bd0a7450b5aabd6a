/** The method through which Node's `console.log`, and test libraries, show a value. */
export const INSPECT = Symbol.for('nodejs.util.inspect.custom');

/**
 * The value classes answer `instanceof` by tag, not by prototype: a command and the user's code each load their own
 * copy of this package, and values pass between the two.
 */
export function hasTag(value: unknown, tag: string): boolean {
  return typeof value === 'object' && (value as { [Symbol.toStringTag]?: string } | null)?.[Symbol.toStringTag] === tag;
}

/** What `valueOf` throws, so that an operator never silently compares or adds a value's text. */
export function operatorError(type: string, methods: string): TypeError {
  return new TypeError(
    `${type} does not work with operators such as <, > and +. Use ${methods}, or toString() for text.`,
  );
}

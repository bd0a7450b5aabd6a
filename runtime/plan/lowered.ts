/**
 * A user's method in a small, untyped subset of JavaScript. The runtime specialises it to the records of each use.
 *
 * Lowered code has no effects except on its records, its `Result`s and `Report`. Whatever the compiler cannot express, or cannot
 * prove free of other effects, is `opaque`. On reaching that, the runtime drops the attempt and calls the real method
 * for the same record or group, so lowering can cost time but never changes a result.
 */
export interface LoweredMethod {
  readonly entry: FunctionExpression;
  /** Helper functions and values that never change, by the name that `constant` expressions use. */
  readonly constants: Readonly<Record<string, Expression>>;
}

export const BUILTINS = [
  'Decimal',
  'PlainDate',
  'PlainDateTime',
  'Instant',
  'BatchContext',
  'Report',
  'Math',
  'Number',
  'String',
  'BigInt',
  'Boolean',
] as const;

export type UnaryOperator = '!' | '-' | '+' | '~';
export type ArithmeticOperator = '+' | '-' | '*' | '/' | '%' | '**' | '&' | '|' | '^' | '<<' | '>>' | '>>>';
export type ComparisonOperator = '===' | '!==' | '==' | '!=' | '<' | '<=' | '>' | '>=';

export interface FunctionExpression {
  readonly kind: 'function';
  /** Missing arguments are undefined. Defaults and patterns are spelled out in the body. */
  readonly parameters: readonly string[];
  readonly body: readonly Statement[];
}

/** No two declarations in one `LoweredMethod` share a name. */
export interface Variable {
  readonly kind: 'variable';
  readonly name: string;
}

export interface Member {
  readonly kind: 'member';
  readonly object: Expression;
  readonly name: string;
}

export type Property =
  | { readonly kind: 'property'; readonly name: string; readonly value: Expression }
  | { readonly kind: 'spread'; readonly value: Expression };

export type Expression =
  | { readonly kind: 'literal'; readonly value: string | number | boolean | null }
  | { readonly kind: 'undefined' }
  | { readonly kind: 'bigint'; readonly digits: string }
  | { readonly kind: 'regexp'; readonly source: string; readonly flags: string }
  | { readonly kind: 'builtin'; readonly name: (typeof BUILTINS)[number] }
  | { readonly kind: 'constant'; readonly name: string }
  | Variable
  | Member
  | FunctionExpression
  | { readonly kind: 'index'; readonly object: Expression; readonly index: Expression }
  /** A method call is a call of a `member`. */
  | { readonly kind: 'call'; readonly callee: Expression; readonly arguments: readonly Expression[] }
  | { readonly kind: 'unary'; readonly operator: UnaryOperator; readonly operand: Expression }
  | {
      readonly kind: 'binary';
      readonly operator: ArithmeticOperator | ComparisonOperator;
      readonly left: Expression;
      readonly right: Expression;
    }
  | {
      readonly kind: 'logical';
      readonly operator: '&&' | '||' | '??';
      readonly left: Expression;
      readonly right: Expression;
    }
  | { readonly kind: 'conditional'; readonly test: Expression; readonly yes: Expression; readonly no: Expression }
  /** Binds `name` to `value` within `body`. Optional chains and `x++` are built from it. */
  | { readonly kind: 'let'; readonly name: string; readonly value: Expression; readonly body: Expression }
  | { readonly kind: 'assign'; readonly target: Variable | Member; readonly value: Expression }
  /** A template string: each part is turned into text, and they are joined. */
  | { readonly kind: 'template'; readonly parts: readonly Expression[] }
  /** Also `new SomeModel()`, with every field of the model: its initialiser, or else undefined. */
  | { readonly kind: 'object'; readonly properties: readonly Property[] }
  | { readonly kind: 'array'; readonly elements: readonly Expression[] }
  /** `new Map(items)` or `new Set(items)`: a lookup table that nothing changes afterwards. */
  | { readonly kind: 'collection'; readonly type: 'Map' | 'Set'; readonly items: Expression }
  | { readonly kind: 'opaque'; readonly reason: string };

export type Statement =
  | { readonly kind: 'declare'; readonly name: string; readonly value: Expression }
  | { readonly kind: 'evaluate'; readonly value: Expression }
  | { readonly kind: 'return'; readonly value: Expression }
  | {
      readonly kind: 'if';
      readonly test: Expression;
      readonly yes: readonly Statement[];
      readonly no: readonly Statement[];
    }
  /** `exit` leaves the enclosing block with that label: `break`, `continue` and `switch` are built from the two. */
  | { readonly kind: 'block'; readonly label: string; readonly body: readonly Statement[] }
  | { readonly kind: 'exit'; readonly label: string }
  /** Repeats until something exits or returns. */
  | { readonly kind: 'loop'; readonly body: readonly Statement[] }
  | { readonly kind: 'forOf'; readonly name: string; readonly items: Expression; readonly body: readonly Statement[] };

import type { Expression, Statement } from '../../../runtime/plan/lowered.js';

// Reaching `opaque` abandons the whole attempt, so whatever always evaluates one is itself just `opaque`.

type Of<Kind> = Extract<Expression, { kind: Kind }>;

export const UNDEFINED: Expression = { kind: 'undefined' };
export const opaque = (reason: string): Expression => ({ kind: 'opaque', reason });
export const variable = (name: string): Of<'variable'> => ({ kind: 'variable', name });
export const giveUp = (reason: string): Statement[] => [{ kind: 'return', value: opaque(reason) }];

/** `whole`, unless one of the parts that it always evaluates is opaque. */
export const unlessOpaque = (parts: readonly Expression[], whole: Expression): Expression =>
  parts.find(({ kind }) => kind === 'opaque') ?? whole;

/** Plans are JSON, which has no infinities, NaN or negative zero. */
export function literal(value: string | number | boolean | null): Expression {
  if (Object.is(value, -0)) return { kind: 'unary', operator: '-', operand: literal(0) };
  if (typeof value === 'number' && !Number.isFinite(value))
    return binary('/', literal(Math.sign(value) || 0), literal(0));
  return { kind: 'literal', value };
}

export const member = (object: Expression, name: string): Expression =>
  unlessOpaque([object], { kind: 'member', object, name });

export const index = (object: Expression, key: Expression): Expression =>
  key.kind === 'literal' && typeof key.value === 'string'
    ? member(object, key.value)
    : unlessOpaque([object, key], { kind: 'index', object, index: key });

export const call = (callee: Expression, ...given: Expression[]): Expression =>
  unlessOpaque([callee, ...given], { kind: 'call', callee, arguments: given });

export const binary = (operator: Of<'binary'>['operator'], left: Expression, right: Expression): Expression =>
  unlessOpaque([left, right], { kind: 'binary', operator, left, right });

export const logical = (operator: Of<'logical'>['operator'], left: Expression, right: Expression): Expression =>
  unlessOpaque([left], { kind: 'logical', operator, left, right });

export const conditional = (test: Expression, yes: Expression, no: Expression): Expression =>
  unlessOpaque([test], { kind: 'conditional', test, yes, no });

export const letIn = (name: string, value: Expression, body: Expression): Expression =>
  unlessOpaque([value, body], { kind: 'let', name, value, body });

export function assign(target: Expression, value: Expression): Expression {
  if (target.kind === 'variable') return unlessOpaque([value], { kind: 'assign', target, value });
  const isField = target.kind === 'member' && target.name !== '__proto__';
  return isField
    ? unlessOpaque([value], { kind: 'assign', target, value })
    : unlessOpaque([target], opaque('computed write'));
}

/** Whether control never runs off the end of these statements. */
export function endsAbruptly(statements: readonly Statement[]): boolean {
  const last = statements.at(-1);
  if (last?.kind === 'if') return endsAbruptly(last.yes) && endsAbruptly(last.no);
  return last?.kind === 'return' || last?.kind === 'exit';
}

/** Leaves out what can never be reached. */
export function sequence(statements: readonly Statement[]): Statement[] {
  const kept: Statement[] = [];
  for (const statement of statements) {
    const first =
      'value' in statement
        ? statement.value
        : 'test' in statement
          ? statement.test
          : 'items' in statement
            ? statement.items
            : undefined;
    kept.push(first?.kind === 'opaque' ? { kind: 'return', value: first } : statement);
    if (endsAbruptly(kept)) break;
  }
  return kept;
}

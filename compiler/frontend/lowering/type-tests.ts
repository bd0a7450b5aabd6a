import ts from 'typescript';
import type { Expression } from '../../../runtime/plan/lowered.js';
import { unwrap } from '../analysis/syntax.js';
import { binary, call, literal, logical, member, UNDEFINED, unlessOpaque } from './build.js';
import { lowerExpression } from './expressions.js';
import type { Scope } from './scope.js';

const is = (value: Expression, other: Expression): Expression => binary('===', value, other);
const either = (...tests: Expression[]): Expression => tests.reduce((left, right) => logical('||', left, right));
const ofNumber = (name: string, value: Expression): Expression =>
  call(member({ kind: 'builtin', name: 'Number' }, name), value);

/** These go by the value, since code asks `typeof` just where it does not trust its types. */
const TESTS = new Map<string, (value: Expression) => Expression>([
  ['undefined', (value) => is(value, UNDEFINED)],
  ['boolean', (value) => either(is(value, literal(true)), is(value, literal(false)))],
  ['string', (value) => is(value, call({ kind: 'builtin', name: 'String' }, value))],
  [
    'number',
    (value) =>
      either(
        ofNumber('isFinite', value),
        ofNumber('isNaN', value),
        is(value, literal(Infinity)),
        is(value, literal(-Infinity)),
      ),
  ],
]);

/** Lowers `typeof a === 'string'` and the like; undefined for any other expression. */
export function lowerTypeTest(
  scope: Scope,
  { left, right }: ts.BinaryExpression,
  operator: string,
): Expression | undefined {
  const sides = /^[=!]==?$/.test(operator) ? [unwrap(left), unwrap(right)] : [];
  const asked = sides.find(ts.isTypeOfExpression);
  const test = TESTS.get(sides.find(ts.isStringLiteralLike)?.text ?? '');
  if (!asked || !test) return undefined;
  const operand = scope.holding(lowerExpression(scope, asked.expression), test);
  return operator.startsWith('!') ? unlessOpaque([operand], { kind: 'unary', operator: '!', operand }) : operand;
}

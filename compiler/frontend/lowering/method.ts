import ts from 'typescript';
import type { Expression, FunctionExpression, LoweredMethod, Statement } from '../../../runtime/plan/lowered.js';
import { cached, reachable } from '../analysis/heap.js';
import { hasModifier, isMarked, nameOf, parametersOf } from '../analysis/syntax.js';
import { assign, binary, giveUp, sequence, UNDEFINED, variable } from './build.js';
import { lowerExpression } from './expressions.js';
import { destructure } from './patterns.js';
import { type Output, Scope } from './scope.js';
import { lowerBlock } from './statements.js';

/** Lowers the method of that name as `owner` has it, which may be an override. */
export function lowerMethod(output: Output, owner: ts.ClassDeclaration, method: ts.MethodDeclaration): LoweredMethod {
  const { project } = output;
  output.startMethod();
  const self = project.instanceOf(owner);
  const actual = project.memberOf(self, nameOf(method.name) ?? '')?.declaration;
  const entry =
    actual && ts.isMethodDeclaration(actual)
      ? lowerFunction(new Scope(output, self), actual)
      : refuse('a method that may be replaced');
  const used = reachable(constantsIn(entry), (name) =>
    cached(output.mentions, name, () => constantsIn(output.constants[name])),
  );
  return { entry, constants: Object.fromEntries([...used].map((name) => [name, output.constants[name]!])) };
}

export const unlowered = (reason: string): LoweredMethod => ({ entry: refuse(reason), constants: {} });

/** The constants that lowered code mentions. Others were put in place, or were needed only by code that gave up. */
function constantsIn(code: unknown, found: string[] = []): string[] {
  if (typeof code !== 'object' || code === null) return found;
  const expression = code as Expression;
  if (expression.kind === 'constant') found.push(expression.name);
  else for (const part of Object.values(code)) constantsIn(part, found);
  return found;
}

const refuse = (reason: string): FunctionExpression => ({ kind: 'function', parameters: [], body: giveUp(reason) });

/** `scope` is the function's own, and still empty. */
export function lowerFunction(scope: Scope, node: ts.FunctionLikeDeclaration): FunctionExpression {
  const declared = parametersOf(node);
  if (!node.body || node.asteriskToken || hasModifier(node, ts.ModifierFlags.Async))
    return refuse('a generator or an async function');
  if (declared.some(({ dotDotDotToken }) => dotDotDotToken)) return refuse('a rest parameter');
  if (isMarked(scope.checker, node, 'Sequential')) return refuse('a sequential method');

  for (const { name } of declared) scope.declare(name);
  const parameters = declared.map((parameter) => scope.nameOf(parameter) ?? scope.output.name('given'));
  const start = declared.flatMap(({ name, initializer }, position): Statement[] => {
    const given = variable(parameters[position]!);
    const fill: Statement[] = initializer
      ? [{ kind: 'evaluate', value: assign(given, lowerExpression(scope, initializer)) }]
      : [];
    return [
      ...(initializer
        ? [{ kind: 'if', test: binary('===', given, UNDEFINED), yes: sequence(fill), no: [] } as const]
        : []),
      ...(ts.isIdentifier(name) ? [] : destructure(scope, name, given, scope.checker.getTypeAtLocation(name))),
    ];
  });
  const body: Statement[] = ts.isBlock(node.body)
    ? lowerBlock(scope, node.body.statements, [])
    : [{ kind: 'return', value: lowerExpression(scope, node.body) }];
  return { kind: 'function', parameters, body: sequence([...start, ...body]) };
}

import ts from 'typescript';
import type { ParameterFacts, ParameterRole } from '../../facts.js';
import type { Entry } from './project.js';
import { findAll, functionAround, isDeferring, nameOf, parametersOf, symbolAt, unwrap } from './syntax.js';
import type { World } from './world.js';

/** The `for...of` over a list, if it runs at most once and the method otherwise asks the list only its length. */
export function onlyLoopOver(world: World, { functions }: Entry, position: number): ts.ForOfStatement | undefined {
  const method = functions.only?.node;
  if (!method || !ts.isMethodDeclaration(method) || world.mentionsArguments(method)) return undefined;
  const [use, ...others] = (usesOf(world, method, position) ?? []).filter(
    ({ parent }) => !(ts.isPropertyAccessExpression(parent) && parent.name.text === 'length'),
  );
  if (!use || others.length > 0 || !ts.isForOfStatement(use.parent) || use.parent.expression !== use) return undefined;
  const repeats = (node: ts.Node): boolean => ts.isIterationStatement(node, false) || isDeferring(node);
  return ts.findAncestor(use.parent.parent, repeats) === method ? use.parent : undefined;
}

/** The `Result`s that get nothing but the loop's current record, or a spread of it. */
export function orderedIn(
  world: World,
  loop: ts.ForOfStatement,
  roles: readonly ParameterRole[],
): ParameterFacts['orderedIn'] {
  const method = functionAround(loop) as ts.MethodDeclaration;
  const item = ts.isVariableDeclarationList(loop.initializer) ? loop.initializer.declarations[0] : undefined;
  if (!item || world.reassigned.has(item)) return [];
  const isItem = (node: ts.Expression): boolean =>
    ts.isIdentifier(unwrap(node)) && symbolAt(world.checker, unwrap(node))?.valueDeclaration === item;

  /** The fields that an `out.add(…)` replaces; undefined stands for anything else. */
  const replacedBy = ({ parent }: ts.Identifier): (string | undefined)[] => {
    const call = parent.parent;
    const isAdd = ts.isPropertyAccessExpression(parent) && parent.name.text === 'add';
    if (!isAdd || !ts.isCallExpression(call) || call.expression !== parent || call.arguments.length !== 1)
      return [undefined];
    if (ts.findAncestor(call, isDeferring) !== method) return [undefined];
    const record = unwrap(call.arguments[0]!);
    if (isItem(record)) return [];
    const [first, ...others] = ts.isObjectLiteralExpression(record) ? record.properties : [];
    return first && ts.isSpreadAssignment(first) && isItem(first.expression)
      ? others.map(({ name }) => nameOf(name))
      : [undefined];
  };
  return roles.flatMap((role, destination) => {
    const except = role === 'result' ? usesOf(world, method, destination)?.flatMap(replacedBy) : undefined;
    return except?.every((name) => name !== undefined) ? [{ destination, except }] : [];
  });
}

/** Undefined unless the parameter is a plain name. */
function usesOf({ checker }: World, method: ts.MethodDeclaration, position: number): ts.Identifier[] | undefined {
  const parameter = parametersOf(method)[position];
  if (!parameter || parameter.dotDotDotToken || !ts.isIdentifier(parameter.name)) return undefined;
  return findAll(method, ts.isIdentifier).filter(
    (name) =>
      name !== parameter.name &&
      name.text === nameOf(parameter.name) &&
      symbolAt(checker, name)?.valueDeclaration === parameter,
  );
}

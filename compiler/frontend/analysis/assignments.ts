import ts from 'typescript';
import { cached } from './heap.js';
import {
  findAll,
  functionAround,
  isAssignmentOperator,
  isDeferring,
  isIncrement,
  isPattern,
  isPlainTarget,
  symbolAt,
} from './syntax.js';

// The one place where the order of statements counts: after `tiers = [...tiers]`, a local variable no longer holds
// what it held before.

const assignedNames = new WeakMap<ts.Node, Map<string, ts.Identifier[]>>();

/** The names that a function, or one inside it, may assign. It goes by spelling, and errs toward too many. */
export function namesAssignedIn(home: ts.Node): ReadonlyMap<string, readonly ts.Identifier[]> {
  return cached(assignedNames, home, () => {
    const names = new Map<string, ts.Identifier[]>();
    const targets = findAll(home, (node): node is ts.Node => !!targetOf(node)).map((node) => targetOf(node)!);
    for (const name of new Set(targets.flatMap((target) => findAll(target, ts.isIdentifier))))
      if (!ts.isPropertyAccessExpression(name.parent)) cached(names, name.text, () => []).push(name);
    return names;
  });
}

/** What the node assigns to, if it is an assignment. */
export function targetOf(node: ts.Node): ts.Node | undefined {
  if (ts.isBinaryExpression(node) && isAssignmentOperator(node.operatorToken.kind)) return node.left;
  if (ts.isForOfStatement(node) || ts.isForInStatement(node))
    return ts.isVariableDeclarationList(node.initializer) ? undefined : node.initializer;
  return isIncrement(node) ? node.operand : undefined;
}

/** Past this many, a variable's assignments are not told apart, since each use would look at each of them. */
const MOST_ASSIGNMENTS = 32;

/** The assignments of a parameter or a local `let`, if they are told apart. Each has a cell of its own. */
export function assignmentsOf(checker: ts.TypeChecker, declaration: ts.Node): readonly ts.Node[] {
  const whole = ts.isBindingElement(declaration) ? ts.walkUpBindingElementsAndPatterns(declaration) : declaration;
  const isLet = ts.isVariableDeclaration(whole) && (whole.parent.flags & ts.NodeFlags.BlockScoped) === ts.NodeFlags.Let;
  const home = (isLet || ts.isParameter(whole)) && functionAround(declaration);
  const names = home && namesAssignedIn(home).get(((declaration as ts.NamedDeclaration).name as ts.Identifier).text);
  return names && names.length <= MOST_ASSIGNMENTS
    ? names.filter((name) => symbolAt(checker, name)?.valueDeclaration === declaration)
    : [];
}

/** Those of the declaration and its assignments whose value the variable may have at `use`. */
export function reaching(declaration: ts.Node, assignments: readonly ts.Node[], use: ts.Node): ts.Node[] {
  const home = functionAround(declaration)!;
  const around: ts.Node[] = [];
  for (let node = use; node !== home; node = node.parent) around.push(node);
  // A declared function may be called from anywhere, and any closure at any later time.
  if (around.some(ts.isFunctionDeclaration)) return [declaration, ...assignments];
  const isDeferred = around.some(isDeferring);

  const certain = assignments.findLast((name) => isStatementBefore(name, around));
  const repeating = around.filter(
    (node) => mayGoBack(node) && !contains(node, declaration) && (isDeferred || !certain || !contains(node, certain)),
  );
  const mayReach = (name: ts.Node): boolean =>
    ts.findAncestor(name, isDeferring) !== home ||
    repeating.some((node) => contains(node, name)) ||
    (name.pos >= (certain?.pos ?? 0) && (isDeferred || doneAt(name) <= use.pos || isInHeadOfLoop(declaration)));
  return [...(certain ? [] : [declaration]), ...assignments.filter(mayReach)];
}

const contains = (outer: ts.Node, inner: ts.Node): boolean => outer.pos <= inner.pos && inner.end <= outer.end;

/** Whether its parts may run in another order than they are written in. */
const mayGoBack = (node: ts.Node): boolean =>
  ts.isIterationStatement(node, false) ||
  ts.isSwitchStatement(node) ||
  (ts.isBinaryExpression(node) && isPattern(node.left));

/** Such a variable lasts from round to round, unlike one that is declared in the loop's body. */
const isInHeadOfLoop = (declaration: ts.Node): boolean =>
  ts.isForStatement(ts.findAncestor(declaration, ts.isVariableDeclarationList)?.parent ?? declaration);

const doneAt = (name: ts.Node): number => (isPlainTarget(name) ? name.parent.end : name.pos);

/** Whether it is a statement `name = value` that has run to its end whenever one of `around` starts. */
function isStatementBefore(name: ts.Node, around: readonly ts.Node[]): boolean {
  const statement = name.parent.parent;
  return (
    isPlainTarget(name) &&
    ts.isExpressionStatement(statement) &&
    (ts.isBlock(statement.parent) || ts.isCaseOrDefaultClause(statement.parent)) &&
    around.some((node) => node.parent === statement.parent && node.pos >= statement.end)
  );
}

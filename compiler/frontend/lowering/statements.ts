import ts from 'typescript';
import type { Expression, Statement } from '../../../runtime/plan/lowered.js';
import { findAll, nameOf, symbolAt } from '../analysis/syntax.js';
import { binary, endsAbruptly, giveUp, logical, sequence, UNDEFINED, variable } from './build.js';
import { lowerEffect, lowerExpression } from './expressions.js';
import { lowerFunction } from './method.js';
import { destructure } from './patterns.js';
import { Scope } from './scope.js';

/** Where a `break` or a `continue` can go. It gets a block only if something goes there. */
interface Target {
  readonly kind: 'break' | 'continue';
  readonly node: ts.Node;
  label?: string;
}

const around = ({ label }: Target, body: Statement[]): Statement[] => (label ? [{ kind: 'block', label, body }] : body);

const isLexical = ({ flags }: ts.VariableDeclarationList): boolean =>
  [ts.NodeFlags.Let, ts.NodeFlags.Const].includes(flags & ts.NodeFlags.BlockScoped);

export function lowerBlock(outer: Scope, statements: readonly ts.Statement[], targets: readonly Target[]): Statement[] {
  const scope = outer.inner();
  for (const statement of statements) {
    if (ts.isFunctionDeclaration(statement) && statement.name && statement.body) scope.declare(statement.name);
    if (ts.isVariableStatement(statement)) declareAll(scope, statement.declarationList);
  }
  // A function moves to the top only if code before it mentions it.
  const mentioned = new Set<string | undefined>();
  const hoisted = new Set<ts.Statement>();
  for (const statement of statements.slice(0, statements.findLastIndex(ts.isFunctionDeclaration) + 1)) {
    if (ts.isFunctionDeclaration(statement) && mentioned.has(statement.name?.text)) hoisted.add(statement);
    for (const { text } of findAll(statement, ts.isIdentifier)) mentioned.add(text);
  }
  const lowered: Statement[] = [];
  for (const statement of [...hoisted, ...statements.filter((node) => !hoisted.has(node))]) {
    lowered.push(
      ...sequence(scope.output.part(() => lowerStatement(scope, statement, targets)) ?? giveUp('too much code')),
    );
    if (endsAbruptly(lowered)) break;
  }
  return lowered;
}

function declareAll(scope: Scope, list: ts.VariableDeclarationList): void {
  if (isLexical(list)) for (const { name } of list.declarations) scope.declare(name);
}

function lowerVariables(scope: Scope, list: ts.VariableDeclarationList): Statement[] {
  if (!isLexical(list)) return giveUp('var or using');
  return list.declarations.flatMap(({ name, initializer }) => {
    const type = initializer && !ts.isIdentifier(name) ? scope.checker.getTypeAtLocation(initializer) : undefined;
    return destructure(scope, name, initializer ? lowerExpression(scope, initializer) : UNDEFINED, type);
  });
}

function lowerStatement(scope: Scope, node: ts.Statement, targets: readonly Target[]): Statement[] {
  const nested = (body: ts.Statement | undefined): Statement[] => (body ? lowerBlock(scope, [body], targets) : []);
  if (ts.isBlock(node)) return lowerBlock(scope, node.statements, targets);
  if (ts.isVariableStatement(node)) return lowerVariables(scope, node.declarationList);
  if (ts.isExpressionStatement(node)) return lowerEffect(scope, node.expression);
  if (ts.isReturnStatement(node)) {
    return [{ kind: 'return', value: node.expression ? lowerExpression(scope, node.expression) : UNDEFINED }];
  }
  if (ts.isIfStatement(node)) {
    return [
      {
        kind: 'if',
        test: lowerExpression(scope, node.expression),
        yes: nested(node.thenStatement),
        no: nested(node.elseStatement),
      },
    ];
  }
  if (ts.isFunctionDeclaration(node)) {
    const name = scope.nameOf(node);
    return name
      ? [{ kind: 'declare', name, value: lowerFunction(new Scope(scope.output, undefined, scope), node) }]
      : [];
  }
  if (ts.isBreakOrContinueStatement(node)) return lowerJump(scope, node, targets);
  if (ts.isLabeledStatement(node) || ts.isSwitchStatement(node) || ts.isIterationStatement(node, false)) {
    const end: Target = { kind: 'break', node };
    const inner = [end, ...targets];
    if (ts.isLabeledStatement(node)) return around(end, lowerBlock(scope, [node.statement], inner));
    const body = ts.isSwitchStatement(node)
      ? lowerSwitch(scope, node, end, inner)
      : lowerLoop(scope.inner(), node, end, inner);
    return around(end, sequence(body));
  }
  if (ts.isEmptyStatement(node) || ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node)) return [];
  return giveUp(ts.isThrowStatement(node) ? 'throw' : ts.isTryStatement(node) ? 'try' : 'this kind of statement');
}

function exit(scope: Scope, target: Target): Statement {
  return { kind: 'exit', label: (target.label ??= scope.output.name(target.kind)) };
}

function lowerJump(scope: Scope, jump: ts.BreakOrContinueStatement, targets: readonly Target[]): Statement[] {
  const kind = ts.isBreakStatement(jump) ? 'break' : 'continue';
  const isLabelled = ({ parent }: ts.Node): boolean =>
    ts.isLabeledStatement(parent) && (parent.label.text === jump.label?.text || isLabelled(parent));
  const isMeant = (node: ts.Node): boolean =>
    !jump.label
      ? !ts.isLabeledStatement(node)
      : kind === 'continue'
        ? isLabelled(node)
        : ts.isLabeledStatement(node) && node.label.text === jump.label.text;
  const target = targets.find((each) => each.kind === kind && isMeant(each.node));
  return target ? [exit(scope, target)] : giveUp('a jump to nowhere');
}

function lowerLoop(scope: Scope, node: ts.IterationStatement, end: Target, targets: readonly Target[]): Statement[] {
  const next: Target = { kind: 'continue', node };
  const body = (): Statement[] => around(next, lowerBlock(scope, [node.statement], [next, ...targets]));
  const check = (test: ts.Expression | undefined): Statement[] =>
    !test || test.kind === ts.SyntaxKind.TrueKeyword
      ? []
      : [{ kind: 'if', test: lowerExpression(scope, test), yes: [], no: [exit(scope, end)] }];
  const loop = (...parts: Statement[][]): Statement => ({ kind: 'loop', body: sequence(parts.flat()) });

  if (ts.isWhileStatement(node)) return [loop(check(node.expression), body())];
  if (ts.isDoStatement(node)) return [loop(body(), check(node.expression))];
  if (ts.isForStatement(node)) {
    const { initializer, condition, incrementor } = node;
    const list = initializer && ts.isVariableDeclarationList(initializer) ? initializer : undefined;
    if (list && isKeptByClosure(scope, node, list)) return giveUp('a closure over a loop variable');
    if (list) declareAll(scope, list);
    const start = list
      ? lowerVariables(scope, list)
      : initializer
        ? lowerEffect(scope, initializer as ts.Expression)
        : [];
    return [...start, loop(check(condition), body(), incrementor ? lowerEffect(scope, incrementor) : [])];
  }
  if (!ts.isForOfStatement(node) || node.awaitModifier) return giveUp('for...in or for await');

  const items = lowerExpression(scope, node.expression);
  const list = ts.isVariableDeclarationList(node.initializer) ? node.initializer : undefined;
  if (list && !isLexical(list)) return giveUp('var or using');
  if (list) declareAll(scope, list);
  const target = list ? list.declarations[0]!.name : (node.initializer as ts.Expression);
  const own = list && scope.nameOf(list.declarations[0]!);
  const name = own ?? scope.output.name('item');
  const start = own ? [] : destructure(scope, target, variable(name), list && scope.checker.getTypeAtLocation(target));
  return [{ kind: 'forOf', name, items, body: sequence([...start, ...body()]) }];
}

const IMMEDIATE = /^(find(Last)?(Index)?|filter|map|flatMap|reduce(Right)?|some|every|forEach|sort|toSorted)$/;

/** JavaScript gives each round of a `for` its own variables, which only a closure that outlives the round can tell. */
function isKeptByClosure(scope: Scope, loop: ts.ForStatement, list: ts.VariableDeclarationList): boolean {
  const runsAtOnce = ({ parent }: ts.Node): boolean =>
    ts.isCallExpression(parent) &&
    ts.isPropertyAccessExpression(parent.expression) &&
    IMMEDIATE.test(nameOf(parent.expression.name)!) &&
    !!symbolAt(scope.checker, parent.expression.name)?.declarations?.every(
      (node) => node.getSourceFile().isDeclarationFile,
    );
  const isOfLoop = (name: ts.Identifier): boolean =>
    !!ts.findAncestor(symbolAt(scope.checker, name)?.valueDeclaration, (node) => node === list);
  return findAll(loop, ts.isFunctionLike).some(
    (node) => !runsAtOnce(node) && findAll(node, ts.isIdentifier).some(isOfLoop),
  );
}

const isJump = (node: ts.Node | undefined): boolean =>
  !!node && (ts.isBreakOrContinueStatement(node) || ts.isReturnStatement(node));

/** Each run of cases becomes an `if` that holds all the code it would fall through to. */
function lowerSwitch(scope: Scope, node: ts.SwitchStatement, end: Target, targets: readonly Target[]): Statement[] {
  const { clauses } = node.caseBlock;
  const hasNoFunction = !clauses.some(({ statements }) => statements.some(ts.isFunctionDeclaration));
  const from = (position: number): Statement[] => {
    const run: ts.Statement[] = [];
    for (let next = position; next < clauses.length && !(hasNoFunction && isJump(run.at(-1))); next++)
      run.push(...clauses[next]!.statements);
    return lowerBlock(scope, run, targets);
  };
  const value = lowerExpression(scope, node.expression);
  const name = scope.isSteady(value) ? undefined : scope.output.name('subject');
  const lowered: Statement[] = name ? [{ kind: 'declare', name, value }] : [];
  let tests: Expression[] = [];
  clauses.forEach((clause, position) => {
    if (ts.isCaseClause(clause))
      tests.push(binary('===', name ? variable(name) : value, lowerExpression(scope, clause.expression)));
    if (tests.length === 0 || (clause.statements.length === 0 && position < clauses.length - 1)) return;
    const test = tests.reduce((left, right) => logical('||', left, right));
    const body = from(position);
    lowered.push({ kind: 'if', test, yes: endsAbruptly(body) ? body : [...body, exit(scope, end)], no: [] });
    tests = [];
  });
  const otherwise = clauses.findIndex(ts.isDefaultClause);
  return otherwise < 0 ? lowered : [...lowered, ...from(otherwise)];
}

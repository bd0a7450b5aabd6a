import ts from 'typescript';
import { defineClass } from './classes.js';
import { closure, evaluate, keysOf, referenceTo } from './expressions.js';
import type { Frame } from './frames.js';
import { ANY, Cell, NOTHING, SCALAR, union } from './heap.js';
import { inspect } from './library.js';
import { collect, compare, eachKey, elementAt, iterate, read, touchFields } from './members.js';
import { hasModifier, isArrayPattern, isPattern, partsOf, symbolAt, unwrap } from './syntax.js';
import { variableOf } from './variables.js';

/** Runs a statement. Branches and loops need no handling, since conditions are ignored. */
export function walk(frame: Frame, node: ts.Node): void {
  if (ts.isFunctionDeclaration(node) || ts.isClassDeclaration(node)) {
    if (hasModifier(node, ts.ModifierFlags.Ambient) || (ts.isFunctionDeclaration(node) && !node.body)) return;
    const value = ts.isFunctionDeclaration(node) ? closure(frame, node) : defineClass(frame, node);
    const declaration = (node.name && symbolAt(frame.world.checker, node.name)?.valueDeclaration) ?? node;
    variableOf(frame, declaration).add(value);
  } else if (ts.isVariableDeclaration(node)) {
    declare(frame, node);
  } else if (ts.isExportAssignment(node)) {
    variableOf(frame, node).include(evaluate(frame, node.expression));
  } else if (ts.isReturnStatement(node)) {
    frame.returned.include(node.expression ? evaluate(frame, node.expression) : NOTHING.alone);
  } else if (ts.isForOfStatement(node) || ts.isForInStatement(node)) {
    walkLoop(frame, node);
  } else if (ts.isSwitchStatement(node)) {
    const subject = evaluate(frame, node.expression);
    for (const clause of node.caseBlock.clauses) {
      if (ts.isCaseClause(clause)) compare(subject, evaluate(frame, clause.expression));
      for (const statement of clause.statements) walk(frame, statement);
    }
  } else if (ts.isThrowStatement(node)) {
    const thrown = evaluate(frame, node.expression);
    inspect(frame.at(node), thrown);
    frame.context.thrown.include(thrown);
  } else if (ts.isCatchClause(node)) {
    const { thrown } = frame.world.commonContext(frame.context.atRunTime);
    const caught = union(frame.context.thrown, thrown, frame.at(node).make('foreign').alone);
    if (node.variableDeclaration) bind(frame, node.variableDeclaration.name, caught, true);
    walk(frame, node.block);
  } else if (ts.isLabeledStatement(node)) {
    walk(frame, node.statement);
  } else if (ts.isModuleDeclaration(node)) {
    if (node.body && !hasModifier(node, ts.ModifierFlags.Ambient)) walk(frame, node.body);
  } else if (ts.isExpression(node)) {
    evaluate(frame, node);
  } else if (!INERT.has(node.kind)) {
    ts.forEachChild(node, (child) => walk(frame, child));
  }
}

const INERT = new Set([
  ts.SyntaxKind.ImportDeclaration,
  ts.SyntaxKind.ImportEqualsDeclaration,
  ts.SyntaxKind.ExportDeclaration,
  ts.SyntaxKind.InterfaceDeclaration,
  ts.SyntaxKind.TypeAliasDeclaration,
  ts.SyntaxKind.EnumDeclaration,
  ts.SyntaxKind.BreakStatement,
  ts.SyntaxKind.ContinueStatement,
]);

function declare(frame: Frame, node: ts.VariableDeclaration): void {
  if (!node.initializer) return bind(frame, node.name, NOTHING.alone, true);
  frame = frame.world.initialiserOf(node) ?? frame;
  const values = evaluate(frame, node.initializer);
  if (node.parent.flags & ts.NodeFlags.Using) inspect(frame.at(node), values);
  bind(frame, node.name, values, true);
}

function walkLoop(frame: Frame, node: ts.ForOfStatement | ts.ForInStatement): void {
  const site = frame.at(node.expression);
  const source = evaluate(frame, node.expression);
  if (ts.isForInStatement(node)) read(site, source, ANY);
  const items = ts.isForOfStatement(node) ? iterate(site, source) : SCALAR.alone;
  if (ts.isVariableDeclarationList(node.initializer)) bind(frame, node.initializer.declarations[0]!.name, items, true);
  else bind(frame, node.initializer, items, false);
  walk(frame, node.statement);
}

/** Puts values into a variable, a field or a pattern. A declaration, unlike an assignment, changes nothing. */
export function bind(frame: Frame, target: ts.Expression | ts.BindingPattern, values: Cell, declares: boolean): void {
  if (!isPattern(target)) {
    const declaration = declares && symbolAt(frame.world.checker, target)?.valueDeclaration;
    // A second `var` of one name is an assignment.
    if (declaration === target.parent) variableOf(frame, declaration).include(values);
    else referenceTo(frame, unwrap(target)).set(values);
    return;
  }
  const itemsOf = (iterables: Cell): Cell => iterate(frame.at(target), iterables, 'pattern');
  for (const { node, key, rest, fallback, target: inner } of partsOf(target)) {
    const site = frame.at(node);
    const part = new Cell();
    if (isArrayPattern(target)) {
      part.include(rest ? collect(site, itemsOf(values)).alone : elementAt(site, values, key as number, itemsOf));
    } else if (rest) {
      touchFields(site, values);
      site.make('object').copies.include(values);
      part.add(site.make('object'));
    } else {
      eachKey(site, keysOf(frame, key as ts.Node), (name) => part.include(read(site, values, name)));
    }
    if (fallback) part.include(evaluate(frame, fallback));
    bind(frame, inner, part, declares);
  }
}

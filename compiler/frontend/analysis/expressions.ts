import ts from 'typescript';
import { Call } from './calls.js';
import { defineClass, superOf } from './classes.js';
import type { Frame, Site } from './frames.js';
import { ANY, cached, Cell, type Key, NOTHING, SCALAR, union, type Value } from './heap.js';
import { escape, inspect } from './library.js';
import { collect, compare, eachKey, elementAt, iterate, read, touchFields, tupleOf, write } from './members.js';
import { bind } from './statements.js';
import { isAssignmentOperator, isIncrement, isPattern, nameOf, unwrap, variableAt } from './syntax.js';
import { readVariable, variableOf, writeVariable } from './variables.js';

const { SyntaxKind } = ts;

/** The elements of a longer array are not kept apart. */
const LONGEST_TUPLE = 4;

export const closure = (frame: Frame, node: ts.FunctionLikeDeclaration): Value => frame.at(node).make('function');

/** What an expression may give. Its effects are noted in the frame. */
export function evaluate(frame: Frame, wrapped: ts.Expression): Cell {
  const node = unwrap(wrapped);
  switch (node.kind) {
    case SyntaxKind.NumericLiteral:
    case SyntaxKind.BigIntLiteral:
    case SyntaxKind.TrueKeyword:
    case SyntaxKind.FalseKeyword:
      return SCALAR.alone;
    case SyntaxKind.NullKeyword:
    case SyntaxKind.OmittedExpression:
      return NOTHING.alone;
    case SyntaxKind.ThisKeyword:
      return frame.self;
    case SyntaxKind.SuperKeyword:
      return superOf(frame, node);
  }
  if (ts.isStringLiteralLike(node)) return frame.world.text(node.text).alone;
  if (isReference(node)) return referenceTo(frame, node).get();
  if (ts.isCallExpression(node) || ts.isNewExpression(node)) return call(frame, node, node.expression, node.arguments);
  if (ts.isBinaryExpression(node)) return binary(frame, node);
  if (ts.isObjectLiteralExpression(node)) return object(frame, node).alone;
  if (ts.isConditionalExpression(node)) {
    evaluate(frame, node.condition);
    return union(evaluate(frame, node.whenTrue), evaluate(frame, node.whenFalse));
  }
  if (ts.isArrowFunction(node) || ts.isFunctionExpression(node) || ts.isClassExpression(node)) {
    const value = ts.isClassExpression(node) ? defineClass(frame, node) : closure(frame, node);
    if (node.name) variableOf(frame, node).add(value);
    return value.alone;
  }
  const site = frame.at(node);
  if (ts.isArrayLiteralExpression(node)) {
    if (node.elements.length <= LONGEST_TUPLE && !node.elements.some(ts.isSpreadElement))
      return tupleOf(
        site,
        node.elements.map((element) => evaluate(frame, element)),
      ).alone;
    const elements = new Cell();
    for (const element of node.elements) elements.include(spreadOrValue(frame, element));
    return collect(site, elements).alone;
  }
  if (ts.isRegularExpressionLiteral(node)) return site.make('regexp', '', node.text.split('/').at(-1)).alone;
  if (ts.isTaggedTemplateExpression(node)) {
    const spans = ts.isTemplateExpression(node.template) ? node.template.templateSpans : [];
    return call(frame, node, node.tag, [node.template, ...spans.map(({ expression }) => expression)]);
  }
  if (ts.isYieldExpression(node)) {
    const values = node.expression ? evaluate(frame, node.expression) : NOTHING.alone;
    frame.yielded.include(node.asteriskToken ? iterate(site, values) : values);
    return site.make('foreign').alone;
  }
  if (isIncrement(node)) {
    const place = referenceTo(frame, unwrap(node.operand));
    inspect(site, place.get());
    place.set(SCALAR.alone, node);
  } else if (ts.isDeleteExpression(node)) {
    referenceTo(frame, unwrap(node.expression)).set(NOTHING.alone);
  } else if (ts.isPrefixUnaryExpression(node)) {
    const operand = evaluate(frame, node.operand);
    if (node.operator !== SyntaxKind.ExclamationToken) inspect(site, operand);
  } else if (ts.isTemplateExpression(node)) {
    for (const { expression } of node.templateSpans) inspect(site, evaluate(frame, expression));
  } else if (ts.isTypeOfExpression(node) || ts.isVoidExpression(node)) {
    evaluate(frame, node.expression);
  } else {
    return escape(site, ts.isAwaitExpression(node) ? evaluate(frame, node.expression) : NOTHING.alone);
  }
  return SCALAR.alone;
}

type Named = ts.Identifier | ts.PropertyAccessExpression | ts.ElementAccessExpression;

const isReference = (node: ts.Node): node is Named =>
  ts.isIdentifier(node) || ts.isPropertyAccessExpression(node) || ts.isElementAccessExpression(node);

/** A variable or a field. `self` is what `this` is in a call of it. */
interface Reference {
  readonly self: Cell;
  get(): Cell;
  /** The type of `source` is that of the values. */
  set(values: Cell, source?: ts.Node): void;
}

export function referenceTo(frame: Frame, node: ts.Expression): Reference {
  const site = frame.at(node);
  const symbol = variableAt(frame.world.checker, node);
  if (symbol) {
    return { self: NOTHING.alone, get: () => readVariable(site, symbol), set: (to) => writeVariable(site, symbol, to) };
  }
  if (!isReference(node) || ts.isIdentifier(node)) {
    const get = (): Cell => (ts.isIdentifier(node) ? site.make('foreign').alone : evaluate(frame, node));
    const self = node.kind === SyntaxKind.SuperKeyword ? frame.self : NOTHING.alone;
    return { self, get, set: (to) => escape(site, to) };
  }
  const objects = evaluate(frame, node.expression);
  const self = node.expression.kind === SyntaxKind.SuperKeyword ? frame.self : objects;
  if (ts.isPropertyAccessExpression(node)) {
    const key = node.name.text;
    return { self, get: () => read(site, objects, key, self), set: (to, source) => write(site, self, key, to, source) };
  }
  const names = evaluate(frame, node.argumentExpression);
  return {
    self,
    get() {
      if (ts.isNumericLiteral(node.argumentExpression))
        return elementAt(site, objects, Number(node.argumentExpression.text), (other) => read(site, other, ANY));
      const result = union(NOTHING.alone);
      eachKey(site, names, (key) => result.include(read(site, objects, key, self)));
      return result;
    },
    set: (to, source) => eachKey(site, names, (key) => write(site, self, key, to, source)),
  };
}

/** What the name of a property may be. */
export function keysOf(frame: Frame, name: ts.Node): Cell {
  return ts.isComputedPropertyName(name)
    ? evaluate(frame, name.expression)
    : frame.world.text(nameOf(name) ?? '').alone;
}

function spreadOrValue(frame: Frame, node: ts.Expression): Cell {
  return ts.isSpreadElement(node) ? iterate(frame.at(node), evaluate(frame, node.expression)) : evaluate(frame, node);
}

/** What a template's tag gets first. */
function templateStrings(site: Site): Cell {
  const strings = collect(site, SCALAR.alone);
  strings.field('raw').add(collect(site, SCALAR.alone, 'array', 'raw'));
  return strings.alone;
}

function call(frame: Frame, node: ts.Node, callee: ts.Expression, given: readonly ts.Expression[] = []): Cell {
  const target = referenceTo(frame, unwrap(callee));
  const callees = target.get();
  const values = given.map((argument) =>
    ts.isTaggedTemplateExpression(argument.parent)
      ? templateStrings(frame.at(argument))
      : spreadOrValue(frame, argument),
  );
  const spread = given.findIndex(ts.isSpreadElement);
  const [positional, rest] = spread < 0 ? [values] : [values.slice(0, spread), union(...values.slice(spread))];
  const isNew = ts.isNewExpression(node);
  return new Call(frame.at(node), isNew ? NOTHING.alone : target.self, positional, rest, isNew).to(callees);
}

function object(frame: Frame, node: ts.ObjectLiteralExpression): Value {
  const made = frame.at(node).make('object');
  const earlier: Key[] = [];
  for (const property of node.properties) {
    if (ts.isSpreadAssignment(property)) {
      const sources = evaluate(frame, property.expression);
      touchFields(frame.at(property), sources);
      made.copies.include(sources);
      if (earlier.length > 0) noteSpreadOver(frame, sources, [...earlier]);
      earlier.push(ANY);
      continue;
    }
    earlier.push(nameOf(property.name) ?? ANY);
    const values = ts.isPropertyAssignment(property)
      ? evaluate(frame, property.initializer)
      : ts.isShorthandPropertyAssignment(property)
        ? evaluate(frame, property.name)
        : closure(frame, property).alone;
    const store = (key: Key): Cell => (key === '__proto__' ? made.prototype : made.field(key)).include(values);
    if (ts.isNumericLiteral(property.name)) store(ANY);
    else eachKey(frame.at(property), keysOf(frame, property.name), store);
  }
  return made;
}

/** Notes that it matters whether the sources have these fields at all, as opposed to having them undefined. */
export function noteSpreadOver({ world }: Frame, sources: Cell, keys: readonly Key[]): void {
  const all = union(sources);
  all.each(({ node, copies }) => {
    all.include(copies);
    if (node && ts.isBindingElement(node))
      for (const key of keys) cached(world.spreadOver, node, () => new Set()).add(key);
  });
}

const CHOICES = new Set(['&&', '||', '??', '&&=', '||=', '??=']);
const EQUALITIES = new Set(['===', '!==', '==', '!=']);

function binary(frame: Frame, node: ts.BinaryExpression): Cell {
  const site = frame.at(node);
  const operator = ts.tokenToString(node.operatorToken.kind)!;
  const right = evaluate(frame, node.right);
  if (operator === '=') {
    if (isPattern(node.left)) bind(frame, node.left, right, false);
    else referenceTo(frame, unwrap(node.left)).set(right, node.right);
    return right;
  }
  const place = isAssignmentOperator(node.operatorToken.kind) ? referenceTo(frame, unwrap(node.left)) : undefined;
  const left = place?.get() ?? (ts.isPrivateIdentifier(node.left) ? NOTHING.alone : evaluate(frame, node.left));
  if (operator === ',') return right;
  if (CHOICES.has(operator)) {
    place?.set(right, node.right);
    if (!operator.startsWith('&&')) return Object.assign(union(left, right), { preferred: left });
    // An object is never falsy, so it is never what `&&` stops at.
    const result = union(right);
    left.each((value) => result.add(value.isPrimitive ? value : SCALAR));
    return result;
  }
  if (EQUALITIES.has(operator)) compare(left, right);
  else if (operator === 'in') eachKey(site, left, (key) => read(site, right, key));
  else if (operator !== 'instanceof') inspect(site, left, right);
  place?.set(SCALAR.alone, node);
  return SCALAR.alone;
}

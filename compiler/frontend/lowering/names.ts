import ts from 'typescript';
import { BUILTINS, type Expression, type Property } from '../../../runtime/plan/lowered.js';
import type { Holder } from '../analysis/constants.js';
import { affects, cached } from '../analysis/heap.js';
import { functionAround, hasModifier, nameOf, unwrap, variableAt } from '../analysis/syntax.js';
import { isTopLevelVariable } from '../analysis/world.js';
import { call, literal, member, opaque, UNDEFINED, unlessOpaque, variable } from './build.js';
import { lowerExpression, objectOf } from './expressions.js';
import { lowerFunction } from './method.js';
import { afterSteps, destructure } from './patterns.js';
import { Scope } from './scope.js';

/** A method or accessor of one of the project's classes, on an object that is not known at compile time. */
export const isModelCode = (scope: Scope, name: string, symbolOf: () => ts.Symbol | undefined): boolean =>
  // Finding a property's symbol makes TypeScript check its object again.
  affects(scope.project.world.methodNames, name) &&
  !!symbolOf()?.declarations?.some(
    (node) =>
      (ts.isAccessor(node) || ts.isMethodDeclaration(node)) &&
      ts.isClassLike(node.parent) &&
      scope.project.world.isProjectCode(node),
  );

/** Lowers whatever can be told from the names alone: variables, constants, built-ins and members of known objects. */
export function lowerName(scope: Scope, node: ts.Expression): Expression | undefined {
  if (ts.isCallExpression(node)) {
    // A constant is known never to be written, so freezing it changes nothing.
    const isFreeze = scope.isConstant && pathOf(scope, node.expression) === 'Object.freeze';
    return isFreeze && node.arguments.length === 1 ? lowerExpression(scope, node.arguments[0]!) : undefined;
  }
  const path = pathOf(scope, node);
  if (path !== undefined) return lowerGlobal(path);
  // In `Level[Level.High]`, the member is only the key.
  const isAccess =
    ts.isPropertyAccessExpression(node) ||
    (ts.isElementAccessExpression(node) && ts.isStringLiteralLike(node.argumentExpression));
  if (isAccess && (variableAt(scope.checker, unwrap(node.expression))?.flags ?? 0) & ts.SymbolFlags.Enum) {
    const declaration = scope.checker.getSymbolAtLocation(
      ts.isPropertyAccessExpression(node) ? node.name : node.argumentExpression,
    )?.valueDeclaration;
    const value = declaration && ts.isEnumMember(declaration) ? scope.checker.getConstantValue(declaration) : undefined;
    if (value !== undefined) return literal(value);
  }
  const symbol = variableAt(scope.checker, node);
  if (symbol) return lowerVariable(scope, symbol);
  return ts.isPropertyAccessExpression(node) ? lowerMember(scope, node) : undefined;
}

/** Such as `Math.floor` or `sumida:Decimal`, for a name from outside the project or a property of one. */
function pathOf(scope: Scope, wrapped: ts.Expression): string | undefined {
  const { world } = scope.project;
  const node = unwrap(wrapped);
  const symbol = variableAt(scope.checker, node);
  if (symbol?.name === 'undefined') return 'undefined';
  if (symbol) {
    const isOutside =
      !(symbol.flags & ts.SymbolFlags.Enum) &&
      !(symbol.valueDeclaration && world.isProjectCode(symbol.valueDeclaration));
    const global = isOutside ? world.global(symbol) : undefined;
    return global?.changed.size ? `changed:${symbol.name}` : global?.name;
  }
  if (!ts.isPropertyAccessExpression(node) || !variableAt(scope.checker, unwrap(node.expression))) return undefined;
  const owner = pathOf(scope, node.expression);
  return owner && `${owner}.${node.name.text}`;
}

const OF_SUMIDA = /^(Decimal|PlainDate|PlainDateTime|Instant|BatchContext|Report)$/;

function lowerGlobal(path: string): Expression {
  if (path === 'undefined') return UNDEFINED;
  if (path === 'NaN' || path === 'Infinity') return literal(Number(path));
  if (path === 'parseInt' || path === 'parseFloat') return lowerGlobal(`Number.${path}`);
  const [owner, property] = path.split('.');
  const name = BUILTINS.find((each) => owner === (OF_SUMIDA.test(each) ? `sumida:${each}` : each));
  // Under another name, `Math` could still be asked for `random`.
  if (!name || path === 'Math' || /^(random|now|prototype)$/.test(property ?? ''))
    return opaque(`'${path.replace(/^\w+:/, '')}'`);
  return property ? member({ kind: 'builtin', name }, property) : { kind: 'builtin', name };
}

function lowerVariable(scope: Scope, symbol: ts.Symbol): Expression {
  const unknown = opaque(`'${symbol.name}' is not a constant`);
  // An overloaded function is the declaration that has a body.
  const declaration =
    symbol.declarations?.find((node) => ts.isFunctionDeclaration(node) && node.body) ?? symbol.valueDeclaration;
  if (!declaration) return unknown;
  const local = scope.nameOf(declaration);
  if (local) return variable(local);
  if (functionAround(declaration)) return unknown;
  return constant(scope, declaration, undefined, symbol.name, (own) => {
    if (!scope.project.isConstant(symbol.valueDeclaration!)) return unknown;
    if (ts.isFunctionDeclaration(declaration)) return lowerFunction(own.inner(), declaration);
    if (ts.isExportAssignment(declaration)) return lowerExpression(own, declaration.expression);
    const whole = ts.isBindingElement(declaration) ? ts.walkUpBindingElementsAndPatterns(declaration) : declaration;
    if (!isTopLevelVariable(whole) || !whole.initializer || !(whole.parent.flags & ts.NodeFlags.BlockScoped))
      return unknown;
    const value = lowerExpression(own, whole.initializer);
    if (whole === declaration) return value;
    own.declare(whole.name);
    const steps = destructure(own, whole.name, value, scope.checker.getTypeAtLocation(whole.initializer));
    return afterSteps(own, steps, variable(own.nameOf(declaration)!));
  });
}

/** Lowers a declaration once, and refers to it. Small values are put in place. */
function constant(
  scope: Scope,
  declaration: ts.Node,
  self: Holder | undefined,
  hint: string,
  lower: (own: Scope) => Expression,
): Expression {
  const { output } = scope;
  const references = cached(output.references, declaration, () => new Map<Holder | undefined, Expression>());
  if (!references.has(self)) {
    const name = output.name(hint);
    references.set(self, { kind: 'constant', name });
    const value = lower(new Scope(output, self, undefined, true));
    if (/^(literal|undefined|bigint|opaque)$/.test(value.kind)) references.set(self, value);
    output.constants[name] = value;
  }
  return references.get(self)!;
}

/** The class or instance that an expression always means. */
function holderOf(scope: Scope, wrapped: ts.Expression): Holder | undefined {
  const node = unwrap(wrapped);
  if (node.kind === ts.SyntaxKind.ThisKeyword || node.kind === ts.SyntaxKind.SuperKeyword) return scope.self;
  const declaration = variableAt(scope.checker, node)?.valueDeclaration;
  if (declaration) {
    const isMadeHere =
      ts.isClassDeclaration(declaration) || (isTopLevelVariable(declaration) && isNew(declaration.initializer));
    return isMadeHere && !functionAround(declaration) ? scope.project.holderIn(declaration) : undefined;
  }
  const outer = ts.isPropertyAccessExpression(node) && holderOf(scope, node.expression);
  return outer ? scope.project.holderInField(outer, node.name.text) : undefined;
}

const isNew = (node: ts.Expression | undefined): boolean => !!node && ts.isNewExpression(unwrap(node));

function lowerMember(scope: Scope, node: ts.PropertyAccessExpression): Expression | undefined {
  const holder = holderOf(scope, node.expression);
  if (!holder) return undefined;
  const name = node.name.text;
  const above = node.expression.kind === ts.SyntaxKind.SuperKeyword ? ts.findAncestor(node, ts.isClassLike) : undefined;
  const { declaration, home, value } = scope.project.memberOf(holder, name, above) ?? {};
  const unknown = opaque(`'${name}' is not a constant`);
  if (!declaration) return unknown;
  if (value) return constant(scope, declaration, home, name, (own) => lowerExpression(own, value));
  if (!ts.isMethodDeclaration(declaration) && !ts.isGetAccessor(declaration)) return unknown;
  // A method that is passed on rather than called loses its `this`.
  const isCalled =
    ts.isGetAccessor(declaration) || (ts.isCallExpression(node.parent) && node.parent.expression === node);
  const code = constant(scope, declaration, isCalled ? home : undefined, name, (own) =>
    lowerFunction(own.inner(), declaration),
  );
  return ts.isGetAccessor(declaration) ? call(code) : code;
}

export function lowerNew(scope: Scope, node: ts.NewExpression): Expression {
  const type = pathOf(scope, node.expression);
  const [given, ...others] = node.arguments ?? [];
  if ((type === 'Map' || type === 'Set') && given && others.length === 0 && scope.project.staysUnchanged(node)) {
    const items = lowerExpression(scope, given);
    return unlessOpaque([items], { kind: 'collection', type, items });
  }
  const holder = given ? undefined : holderOf(scope, node.expression);
  const classes = holder?.kind === 'class' ? scope.project.hierarchyOf(holder) : undefined;
  const { underConstruction } = scope.output;
  if (!classes || underConstruction.has(node)) return opaque(`'new ${node.expression.getText()}'`);
  underConstruction.add(node);
  const members = classes.toReversed().flatMap(({ members }) => members);
  const model = objectOf(members.flatMap((each) => lowerField(scope, each, members)));
  underConstruction.delete(node);
  return model;
}

function lowerField(scope: Scope, node: ts.ClassElement, all: readonly ts.ClassElement[]): Property[] {
  const isAbsent = hasModifier(node, ts.ModifierFlags.Static | ts.ModifierFlags.Ambient | ts.ModifierFlags.Abstract);
  if (isAbsent || ts.isSemicolonClassElement(node) || ts.isClassStaticBlockDeclaration(node)) return [];
  const name = nameOf(node.name);
  // What a field that is declared again starts as depends on the compiler's options.
  const isRepeated = all.some((other) => other !== node && nameOf(other.name) === name);
  if (!ts.isPropertyDeclaration(node) || name === undefined || ts.isPrivateIdentifier(node.name) || isRepeated) {
    return [{ kind: 'spread', value: opaque('a class with code of its own') }];
  }
  return [
    {
      kind: 'property',
      name,
      value: node.initializer ? lowerExpression(new Scope(scope.output), node.initializer) : UNDEFINED,
    },
  ];
}

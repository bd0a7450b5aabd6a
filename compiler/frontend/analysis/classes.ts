import ts from 'typescript';
import { Call, enter, frameFor, implicitCall, walkBody } from './calls.js';
import { closure, evaluate } from './expressions.js';
import { Context, Frame } from './frames.js';
import { ANY, cached, type Cell, type Key, type Member, NOTHING, SCALAR, type Value } from './heap.js';
import { read } from './members.js';
import { walk } from './statements.js';
import { baseOf, decoratorsOf, foreignDecoratorsOf, hasModifier, nameOf, parametersOf } from './syntax.js';
import { variableOf } from './variables.js';

const keyOf = (member: ts.ClassElement): Key => nameOf(member.name) ?? ANY;
const isStatic = (member: ts.ClassElement): boolean => hasModifier(member, ts.ModifierFlags.Static);

function declare(holder: Value, member: Member): void {
  cached(holder.members, keyOf(member.declaration), () => []).push(member);
}

/** Runs a class's definition: its methods, static fields and decorators. */
export function defineClass(frame: Frame, node: ts.ClassLikeDeclaration): Value {
  const site = frame.at(node);
  const made = site.make('class');
  const prototype = site.make('object', 'prototype');
  made.field('prototype').add(prototype);
  made.members.set('prototype', []);
  prototype.members.set('constructor', []);
  frame.world.constructors.set(prototype, made);
  frame.world.classes.push(made);
  cached(frame.world.classesByNode, node, () => made);
  const base = baseOf(node);
  if (base) {
    made.prototype.include(evaluate(frame, base));
    prototype.prototype.include(read(site, made.prototype, 'prototype'));
  }
  decorate(frame, node, made.alone).each((replacement) => {
    if (replacement.kind === 'class' || replacement.kind === 'function') variableOf(frame, node).add(replacement);
  });
  for (const member of node.members) {
    const holder = isStatic(member) ? made : prototype;
    if (member.name && ts.isComputedPropertyName(member.name)) evaluate(frame, member.name.expression);
    if (ts.isClassStaticBlockDeclaration(member)) {
      walk(new Frame(frame.context, member, frame, made.alone), member.body);
    } else if (ts.isPropertyDeclaration(member)) {
      if (holder === made) initialise(frame, frame, made, member);
      decorate(frame, member, holder.alone);
    } else if ((ts.isMethodDeclaration(member) || ts.isAccessor(member)) && member.body) {
      declare(holder, { declaration: member });
      frame.world.methodNames.add(keyOf(member));
      holder.field(keyOf(member)).include(decorate(frame, member, holder.alone, closure(frame, member)));
    }
  }
  return made;
}

/** Returns what the method or class may be once its decorators have run. Sumida's own change nothing. */
function decorate(frame: Frame, node: ts.Node, target: Cell, method?: Value): Cell {
  const foreign = foreignDecoratorsOf(frame.world.checker, node);
  const descriptor = frame.at(node).make('object', 'descriptor');
  const versions = descriptor.field('value').include(method?.alone ?? NOTHING.alone);
  for (const decorator of decoratorsOf(node)) {
    if (!foreign.includes(decorator) && !ts.isCallExpression(decorator.expression)) continue;
    const decorators = evaluate(frame, decorator.expression);
    if (!foreign.includes(decorator)) continue;
    const site = frame.at(decorator);
    const replacement = new Call(site, NOTHING.alone, [target, SCALAR.alone, descriptor.alone]).to(decorators);
    replacement.each((value) => {
      if (value.kind === 'object')
        versions.include(value.field('value'), implicitCall(site, 'get', value.field('get'), NOTHING.alone));
      else if (value.kind === 'class' || value.kind === 'function') versions.add(value);
    });
    decorators.each(({ kind }) => kind !== 'function' && versions.add(site.make('foreign')));
  }
  return versions;
}

function initialise(caller: Frame, outer: Frame, holder: Value, field: ts.PropertyDeclaration): void {
  if (hasModifier(field, ts.ModifierFlags.Ambient | ts.ModifierFlags.Abstract)) return;
  const { world } = caller;
  // Two fields of an operator must not be taken for one object because one helper made both.
  const isRoot = world.operators.has(holder) || (holder.kind === 'class' && ts.isSourceFile(outer.node));
  const initialiser = caller.at(field).once(
    'initialiser',
    () => new Frame(isRoot ? new Context(world, false) : caller.context, field, outer),
    (made) => made.returned.include(field.initializer ? evaluate(made, field.initializer) : NOTHING.alone),
  );
  initialiser.self.add(holder);
  caller.callees.add(initialiser);
  declare(holder, { declaration: field, initialiser });
  holder.field(keyOf(field)).include(initialiser.returned);
}

/** `new C(...)`, or `super(...)` with the instance as `call.self`. */
export function construct(call: Call, made: Value): void {
  const { site } = call;
  const node = made.node as ts.ClassLikeDeclaration;
  const instances = call.isNew ? site.make('object').alone : call.self;
  if (call.isNew) site.make('object').prototype.include(made.field('prototype'));
  call.result.include(instances);

  const frame = frameFor(site, made, (fresh) => {
    fresh.self.each((instance) => {
      if (instance.kind !== 'object') return;
      for (const member of node.members) {
        if (ts.isPropertyDeclaration(member) && !isStatic(member)) initialise(fresh, made.frame!, instance, member);
      }
    });
  });
  frame.self.include(instances);

  const body = node.members.find((member) => ts.isConstructorDeclaration(member) && member.body);
  if (body)
    runConstructor(
      new Call(site, instances, call.positional, call.rest),
      made,
      body as ts.ConstructorDeclaration,
      call.result,
    );
  else call.callBack(made.prototype, instances, call.positional, call.rest);
}

function runConstructor(call: Call, made: Value, node: ts.ConstructorDeclaration, result: Cell): void {
  const frame = frameFor(call.site, closure(made.frame!, node), (fresh) => {
    walkBody(fresh);
    for (const parameter of parametersOf(node)) {
      if (!ts.isParameterPropertyDeclaration(parameter, node)) continue;
      fresh.self.each((instance) => {
        if (instance.isPrimitive) return;
        instance.field(parameter.name.text).include(fresh.scope.field(parameter));
        cached(instance.changed, parameter.name.text, () => new Set()).add(fresh.at(parameter));
      });
    }
  });
  enter(call, frame, node);
  frame.returned.each((value) => value.isPrimitive || result.add(value));
}

/** What `super` stands for at `node`: the base class in a constructor call or a static member, else its prototype. */
export function superOf(frame: Frame, node: ts.Node): Cell {
  const member = ts.findAncestor(node, (ancestor) => ts.isClassElement(ancestor) && ts.isClassLike(ancestor.parent));
  const home = member && frame.enclosing.find((outer) => outer.node === member)?.outer;
  if (!home) return frame.at(node).make('foreign').alone;
  const bases = home.at(member.parent).make('class').prototype;
  const wantsClass = ts.isCallExpression(node.parent) || isStatic(member as ts.ClassElement);
  return wantsClass ? bases : read(frame.at(node), bases, 'prototype');
}

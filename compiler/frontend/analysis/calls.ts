import ts from 'typescript';
import { construct } from './classes.js';
import { evaluate } from './expressions.js';
import { Frame, type Site } from './frames.js';
import { ANY, cached, Cell, NOTHING, SCALAR, union, type Value } from './heap.js';
import { callGlobal } from './globals.js';
import { callLibrary, callOnScalar, escape } from './library.js';
import { collect } from './members.js';
import { callNative, isCollectionMethod } from './natives.js';
import { bind, walk } from './statements.js';
import { hasModifier, isMarked, nameOf, parametersOf } from './syntax.js';
import { later } from './work.js';

export class Call {
  readonly result = new Cell();
  private readonly known = new Map<string, Cell>();

  /** `rest` holds arguments whose position is not known. `depth` counts the built-ins that passed the call on. */
  constructor(
    readonly site: Site,
    readonly self: Cell,
    readonly positional: readonly Cell[],
    readonly rest?: Cell,
    readonly isNew = false,
    readonly depth = 0,
  ) {}

  argument(position: number): Cell {
    const known = this.positional[position] ?? NOTHING.alone;
    return this.rest ? this.once(`at ${position}`, () => union(known, this.rest!)) : known;
  }

  argumentsFrom(position: number): Cell {
    return this.once(`from ${position}`, () => union(...this.positional.slice(position), this.rest ?? new Cell()));
  }

  /** For what is the same whichever of many functions is called. */
  once(purpose: string, create: () => Cell): Cell {
    return cached(this.known, purpose, create);
  }

  to(callees: Cell): Cell {
    callees.each((callee) => invoke(this, callee));
    return this.result;
  }

  /** A call that a built-in makes on behalf of this one. */
  callBack(callees: Cell, self: Cell, positional: readonly Cell[], rest?: Cell): Cell {
    const depth = Math.min(this.depth + 1, DEEPEST);
    return mergedCall(this.site, `callback ${depth}`, depth, callees, self, positional, rest);
  }
}

/** Built-ins can pass each other on for ever, as in `f.call.call`; from this depth on such calls are one. */
const DEEPEST = 3;
const MERGED_POSITIONS = 4;

function mergedCall(
  site: Site,
  purpose: string,
  depth: number,
  callees: Cell,
  self: Cell,
  positional: readonly Cell[],
  rest?: Cell,
): Cell {
  const call = site.once(`call ${purpose}`, () => {
    const slots = Array.from({ length: MERGED_POSITIONS }, () => new Cell());
    return new Call(site, new Cell(), slots, new Cell(), false, depth);
  });
  call.self.include(self);
  positional.forEach((cell, position) => (call.positional[position] ?? call.rest).include(cell));
  if (rest) call.rest!.include(rest);
  site.sink(`callees ${purpose}`, (callee) => invoke(call, callee)).include(callees);
  return call.result;
}

/** A call that the source does not spell out, such as that of a getter. */
export const implicitCall = (site: Site, purpose: string, callees: Cell, self: Cell, ...positional: Cell[]): Cell =>
  mergedCall(site, purpose, 1, callees, self, positional);

function invoke(call: Call, callee: Value): void {
  switch (callee.kind) {
    case 'function':
      return callFunction(call, callee);
    case 'class':
      return construct(call, callee);
    case 'bound': {
      const all = union(callee.field('arguments'), call.argumentsFrom(0));
      return void call.result.include(call.callBack(callee.field('target'), callee.field('this'), [], all));
    }
    case 'native':
      // Only `call` and its kin can give a method to an object that does not have it.
      return call.self.each((receiver) => {
        if (call.depth > 0 || receiver.kind !== 'object' || mayInherit(receiver, callee.name!))
          callNative(call, receiver, callee.name!);
      });
    case 'global':
      return callGlobal(call, callee);
    case 'foreign':
      return callLibrary(call, callee);
    case 'scalar':
      // A method of a scalar is taken to be one too. A known string is here only because a table mixes the two.
      return callee === SCALAR ? callOnScalar(call) : undefined;
  }
}

const mayInherit = (object: Value, name: string): boolean =>
  !isCollectionMethod(name) || !object.node || !ts.isObjectLiteralExpression(object.node);

function callFunction(call: Call, callee: Value): void {
  const node = callee.node as ts.FunctionLikeDeclaration;
  if (!node.body) return callLibrary(call, callee);
  const { site } = call;
  const frame = frameFor(site, callee);
  if (call.isNew) {
    const instance = site.make('object');
    instance.prototype.include(callee.field('prototype'));
    frame.self.add(instance);
    call.result.add(instance);
  }
  enter(call, frame, node);
  if (node.asteriskToken) {
    const iterator = collect(site, union(frame.yielded, frame.returned), 'iterator');
    iterator.field('generator').add(callee);
    iterator.field('this').include(call.self);
    iterator.field('arguments').include(call.argumentsFrom(0));
    call.result.add(iterator);
  } else if (hasModifier(node, ts.ModifierFlags.Async)) {
    call.result.include(escape(site, frame.returned));
  } else {
    call.result.include(frame.returned);
  }
}

/** The frame for calls of `callee` from `site`. A function of numbers and dates has one for all of its callers. */
export function frameFor(site: Site, callee: Value, start = walkBody): Frame {
  const { world, context } = site.frame;
  const node = callee.node!;
  const isShared = world.isSameForAllCallers(node);
  const home = isShared ? world.commonContext(context.atRunTime) : context;
  const frames = cached(home.frames, callee, () => new Map<ts.Node, Frame>());
  const frame = cached(frames, isShared || home.isCoarse ? node : site.node, () => {
    const made = new Frame(home, node, callee.frame, ts.isArrowFunction(node) ? callee.frame?.self : undefined);
    world.reached.add(node);
    later(() => start(made), isShared ? world.budget.common : undefined);
    return made;
  });
  site.frame.callees.add(frame);
  return frame;
}

export function walkBody(frame: Frame): void {
  const node = frame.node as ts.FunctionLikeDeclaration;
  if (isMarked(frame.world.checker, node, 'Sequential'))
    frame.sequential = { name: qualifiedName(node), node: node.name! };
  for (const parameter of parametersOf(node)) {
    const given = frame.scope.field(parameter);
    if (parameter.initializer) given.include(evaluate(frame, parameter.initializer));
    if (!ts.isIdentifier(parameter.name)) bind(frame, parameter.name, given, true);
  }
  if (ts.isBlock(node.body!)) walk(frame, node.body);
  else frame.returned.include(evaluate(frame, node.body!));
}

/** Hands a call's arguments to a frame of the function `node`. */
export function enter(call: Call, frame: Frame, node: ts.FunctionLikeDeclaration): void {
  if (!ts.isArrowFunction(node)) frame.self.include(call.self);
  parametersOf(node).forEach((parameter, position) => {
    const given = parameter.dotDotDotToken
      ? collect(frame.at(parameter), call.argumentsFrom(position)).alone
      : call.argument(position);
    frame.scope.field(parameter).include(given);
  });
  if (frame.world.mentionsArguments(node)) {
    const all = frame.at(node).make('array');
    all.field(ANY).include(call.argumentsFrom(0), SCALAR.alone);
    frame.scope.field('arguments').add(all);
  }
}

/** Such as `Counter.next`. */
export function qualifiedName(node: ts.NamedDeclaration): string {
  const owner = ts.isClassLike(node.parent) ? nameOf(node.parent.name) : undefined;
  return [owner, nameOf(node.name)].filter((part) => part !== undefined).join('.');
}

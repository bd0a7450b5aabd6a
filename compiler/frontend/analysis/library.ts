import ts from 'typescript';
import { Call, implicitCall, qualifiedName } from './calls.js';
import type { Site } from './frames.js';
import { ANY, cached, Cell, type Kind, NOTHING, SCALAR, union, type Value } from './heap.js';
import { collect, isGetter, read } from './members.js';
import { callNative, isCollectionMethod, MAP_KEYS } from './natives.js';
import { decoratorsOf, isScalarType, nameOf, sumidaDecoratorName } from './syntax.js';

const CONVERSIONS = ['toString', 'valueOf', 'toJSON', 'Symbol.toPrimitive', 'Symbol.dispose'];

/** The values are read to any depth, as `JSON.stringify` does, but neither changed nor kept. */
export function inspect(at: Site, ...sources: readonly Cell[]): void {
  const site = at.home;
  const look = (value: Value, sink: Cell): void => {
    if (value.isPrimitive) return;
    if (value.input) return void (value.input.readsAll = value.input.needsRecords = true);
    if (value.kind === 'function' && !isGetter(value)) return;
    if (value.kind === 'regexp' && value.name!.includes('y')) site.noteWrite(value, 'lastIndex');
    site.noteRead(value, ANY);
    sink.include(value.contents, value.copies);
    if (value.kind !== 'object') return;
    value.contents.each((held) => isGetter(held) && sink.include(implicitCall(site, 'get', held.alone, value.alone)));
    for (const name of CONVERSIONS) {
      const methods = new Cell();
      read(site, value.alone, name).each((method) => method.kind === 'function' && methods.add(method));
      sink.include(implicitCall(site, 'convert', methods, value.alone));
    }
  };
  for (const source of sources)
    if (source !== SCALAR.alone) source.each((value) => value.isPrimitive || site.sink('inspected', look).add(value));
}

/**
 * Hands values to code that cannot be followed. It may read, change or keep anything that they lead to, and call any
 * function among that with any of it. Returns what it may give back.
 */
export function escape(site: Site, ...sources: readonly Cell[]): Cell {
  const home = site.home;
  const outside = home.make('foreign');
  const pool = home.once(
    'escaped',
    () => outside.field(ANY).include(outside.alone, SCALAR.alone),
    (all) => all.each((value) => value.isPrimitive || value === outside || exploit(home, value, all)),
  );
  return pool.include(...sources);
}

function exploit(site: Site, value: Value, pool: Cell): void {
  if (isBatchContext(value)) site.frame.batchArguments.push({ key: undefined, node: site.node });
  if (value.kind === 'global') return noteSequential(site, value.symbol?.declarations);
  if (value.kind === 'native' || (value.kind === 'class' && isDeclaredToSumida(site, value))) return;
  value.escaped = true;
  value.input?.lose();
  site.noteRead(value, ANY);
  if (value.kind === 'foreign') return void pool.include(heldFor(site, value));
  if (FILLABLE.has(value.kind)) fill(site, value);
  if (value.kind === 'bound' || value.kind === 'function') {
    pool.include(new Call(site, pool, [], pool).to(value.alone));
    if (value.kind === 'bound') return;
    // It may be called after this call is over.
    for (const { scope } of value.frame!.enclosing) scope.contents.each((captured) => captured.input?.lose());
  }
  if (value.kind === 'class') pool.include(new Call(site, NOTHING.alone, [], pool, true).to(value.alone));
  value.contents.each((held) => (held.kind === 'foreign' && held.name === ADDED) || pool.add(held));
  pool.include(value.copies, value.prototype);
}

/** Names what a package adds at run time. It is never taken to be a package's result, which the caller may change. */
const ADDED = 'added';
/** One value stands for all that packages add during a call. With one for each place, their pairs exhaust the steps. */
const additions = new WeakMap<object, Value>();
const FILLABLE = new Set<Kind>(['object', 'array', 'set', 'map', 'class', 'function']);

/**
 * A package may add to what it is given, or move its elements. While modules load, it may add anything that it has, as
 * `merge(settings, defaults)` does. Later it adds only things of its own, or all that it is given would count as kept.
 */
function fill(site: Site, holder: Value): void {
  const { context } = site.frame;
  const own = context.atRunTime
    ? cached(additions, context, () => site.make('foreign', ADDED, ADDED))
    : site.make('foreign');
  const added = union(SCALAR.alone, own.alone);
  holder.field(ANY).include(added);
  if (holder.kind === 'array') holder.field(ANY).include(holder.contents);
  if (holder.kind === 'map') holder.field(MAP_KEYS).include(added);
}

export const isBatchContext = ({ kind, name }: Value): boolean =>
  kind === 'global' && name!.startsWith('sumida:BatchContext');

/** Models, operators and flows are passed around as names. Sumida runs only their marked methods. */
function isDeclaredToSumida({ world }: Site, { node }: Value): boolean {
  return [node!, ...(node as ts.ClassLikeDeclaration).members].some((part) =>
    decoratorsOf(part).some((decorator) =>
      /^(?!PerThread|Sequential|Routine)./.test(sumidaDecoratorName(world.checker, decorator) ?? ''),
    ),
  );
}

/** A package's long-lived object is taken to hand out nothing that it was made from, though it may call back. */
function heldFor(site: Site, holder: Value): Cell {
  if (holder.frame?.context === site.frame.context) return holder.contents;
  const functions = new Cell();
  holder.contents.each((value) => (value.kind === 'function' || value.kind === 'bound') && functions.add(value));
  return functions;
}

/** Read from the text, since the compiler saves time by not parsing doc comments. */
function hasSequentialTag(declaration: ts.Declaration): boolean {
  const node = ts.isVariableDeclaration(declaration) ? declaration.parent.parent : declaration;
  const { text } = node.getSourceFile();
  const comments = [
    ...(ts.getLeadingCommentRanges(text, node.pos) ?? []),
    ...(ts.getTrailingCommentRanges(text, node.pos) ?? []),
  ];
  return comments.some(({ pos, end }) => /[\s*]@sequential\b/i.test(text.slice(pos, end)));
}

export function noteSequential(site: Site, declarations: readonly ts.Declaration[] = []): void {
  const marked = declarations.find(hasSequentialTag);
  if (marked) site.frame.sequential ??= { name: qualifiedName(marked), node: site.node };
}

/** Known only for a call that the source spells out. */
function resultType({ site, depth }: Call): ts.Type | undefined {
  const isWritten = depth === 0 && (ts.isCallExpression(site.node) || ts.isNewExpression(site.node));
  return isWritten ? site.world.checker.getTypeAtLocation(site.node) : undefined;
}

/** A result that shares nothing with the arguments, such as that of `split` or `JSON.parse`. */
function freshResult(call: Call): Cell {
  const type = resultType(call)?.getNonNullableType();
  const element = type?.getNumberIndexType();
  // A match has objects beside its elements.
  const isList = element && isScalarType(call.site.world.checker, element) && !type?.getProperty('groups');
  return isList ? collect(call.site, SCALAR.alone).alone : call.site.make('foreign').alone;
}

/** What a call returns, given what it could if its type allowed. */
function unlessScalar(call: Call, objects: () => Cell): Cell {
  const { checker } = call.site.world;
  const type = resultType(call);
  return type && isScalarType(checker, type) ? SCALAR.alone : objects();
}

/** A method of a string, number or value type, or a function known to change and keep nothing. */
export function callOnScalar(call: Call): void {
  const { site } = call;
  const given = call.argumentsFrom(0);
  inspect(site, given);
  // `replace` and `JSON.stringify` call back, with text or with parts of what they were given.
  given.each((value) => {
    if (value.kind !== 'function' && value.kind !== 'bound') return;
    const parts = site.once('parts', () => union(SCALAR.alone));
    given.each(
      (other) =>
        other.isPrimitive || /^(function|bound|regexp)$/.test(other.kind) || parts.include(escape(site, other.alone)),
    );
    inspect(site, call.callBack(value.alone, parts, [], parts));
  });
  call.self.each((receiver) => receiver.input && inspect(site, receiver.alone));
  call.result.include(unlessScalar(call, () => freshResult(call)));
}

/** Of the platform's other objects, such as a `Date`, a `Buffer` or a hash. */
const MUTATORS = /^((set|write|swap)([A-Z\d]\w*)?|fill|append|delete|sort|reverse|update)$/;
/** What these return may be the object itself, or its very bytes. */
const SHARING = /^(subarray|valueOf)$/;
const COLLECTION_TYPES = /(Array|Map|Set|Iterator|Generator)$/;

/** A call into a package, or of a method of something that a package made. */
export function callLibrary(call: Call, callee: Value): void {
  const { site } = call;
  const pools = call.once('package', () => handOver(call));
  if (callee.kind !== 'foreign') return;
  pools.each((outside) => {
    if (callee === outside) return;
    const pool = outside.field(ANY);
    const held = heldFor(site, callee);
    pool.include(held);
    held.each((value) => value.kind === 'function' && call.callBack(value.alone, call.self, [], pool));
    if (!site.frame.context.atRunTime) callee.field(ANY).include(pool);
  });
}

/** What happens whichever package is called. Returns what stands for the package, or nothing if it got nothing. */
function handOver(call: Call): Cell {
  const { site } = call;
  const node = call.depth === 0 && ts.isCallExpression(site.node) ? site.node : undefined;
  const declaration = node && site.world.checker.getResolvedSignature(node)?.declaration;
  noteSequential(site, declaration && [declaration]);
  if (node && callBuiltInMethod(call, node, declaration)) return new Cell();

  const pool = escape(site, call.argumentsFrom(0));
  // An object that inherits from a package's class hands itself over in each inherited call.
  if (!call.isNew && node?.expression.kind !== ts.SyntaxKind.SuperKeyword) {
    call.self.each((receiver) => {
      const ancestors = union(receiver.prototype);
      ancestors.each(({ kind, prototype }) =>
        kind === 'global' || kind === 'foreign' ? pool.add(receiver) : ancestors.include(prototype),
      );
    });
  }
  call.result.include(unlessScalar(call, () => pool));
  return site.make('foreign').alone;
}

/**
 * A package's own methods are taken to change nothing, but an array or a `Date` that it made is still an array or a
 * `Date`. Returns whether that is all there is to the call.
 */
function callBuiltInMethod(call: Call, { expression }: ts.CallExpression, declaration: ts.Node | undefined): boolean {
  const { site } = call;
  const file = declaration?.getSourceFile();
  if (file && !site.world.program.isSourceFileDefaultLibrary(file) && !file.fileName.includes('/@types/node/'))
    return false;
  const key = ts.isElementAccessExpression(expression) ? expression.argumentExpression : undefined;
  const name = nameOf(ts.isPropertyAccessExpression(expression) ? expression.name : key) ?? '';
  const type = declaration && (nameOf(ts.getNameOfDeclaration(declaration.parent as ts.Declaration)) ?? '');
  const isOfCollection = isCollectionMethod(name) && (type === undefined || COLLECTION_TYPES.test(type));
  call.self.each((receiver) => {
    if (receiver.kind !== 'foreign' && receiver.kind !== 'global') return;
    if (SHARING.test(name)) call.result.add(receiver);
    if (isOfCollection) callNative(call, receiver, name);
    else if (receiver.kind === 'foreign' && MUTATORS.test(name))
      site.noteWrite(receiver, ANY, declaration && call.self);
  });
  if (!isOfCollection || !declaration) return false;
  call.result.include(unlessScalar(call, () => site.make('foreign').alone));
  return true;
}

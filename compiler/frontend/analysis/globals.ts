import ts from 'typescript';
import { type Call, implicitCall } from './calls.js';
import { Context, Frame, type Site } from './frames.js';
import { ANY, cached, Cell, NOTHING, SCALAR, union, type Value } from './heap.js';
import { callLibrary, callOnScalar, escape, inspect, isBatchContext, noteSequential } from './library.js';
import {
  collect,
  compare,
  eachHolder,
  eachKey,
  elementAt,
  isSetter,
  iterate,
  read,
  touchFields,
  tupleOf,
  write,
} from './members.js';
import { callNative, MAP_KEYS } from './natives.js';
import { later } from './work.js';

const READ_ONLY =
  /^(JSON|Math|Number|String|BigInt|Symbol|Date|Intl|console|\w*Error|parse(Int|Float)|is(NaN|Finite)|(en|de)codeURI\w*|structuredClone|Object\.(keys|hasOwn|getOwnPropertyNames|prototype)|sumida:(Decimal|PlainDate|PlainDateTime|Instant|Report|compareText))(\.|$)/;
const WRITES_FIRST_ARGUMENT =
  /^((Object|Reflect)\.(definePropert(y|ies)|setPrototypeOf|set|deleteProperty)|Atomics\.\w+)$/;

/** A call of a function that the platform, Sumida or a package declares. */
export function callGlobal(call: Call, callee: Value): void {
  const { site } = call;
  const path = callee.name!;
  noteSequential(site, callee.symbol?.declarations);
  const borrowed = /^(?:Array|(?:Weak)?(?:Map|Set)|RegExp)\.prototype\.(.+)$/.exec(path)?.[1];
  if (borrowed) return call.self.each((receiver) => callNative(call, receiver, borrowed));
  const known = isBatchContext(callee) ? batchArgument : KNOWN.get(path);
  if (known) return void call.result.include(known(call));
  if (READ_ONLY.test(path) || path.startsWith('sumida:Shared.')) return callOnScalar(call);
  if (/^(Object|Reflect)\.defineProperty$/.test(path)) defineOnPrototype(call);
  if (WRITES_FIRST_ARGUMENT.test(path)) write(site, call.argument(0), ANY, escape(site, call.argumentsFrom(1)));
  if (path === 'eval') escape(site, ...site.frame.enclosing.flatMap(({ scope, self }) => [scope.contents, self]));
  if (path.startsWith('sumida:') && !site.frame.context.atRunTime) {
    // Descriptions hold filters and formats, which run beside the operators.
    const background = site.once('background', () => new Frame(new Context(site.world, true), site.node));
    escape(background.at(site.node), call.argumentsFrom(0));
  }
  callLibrary(call, callee);
}

/** A built-in type's new member is found by its name, whichever object it is asked of. */
function defineOnPrototype(call: Call): void {
  const { site } = call;
  call.argument(0).each((target) => {
    if (target.kind !== 'global') return;
    eachKey(site, call.argument(1), (key) => write(site, target.alone, key, read(site, call.argument(2), 'value')));
  });
}

/** `new Set(items)` makes its own object; `super(items)` fills the one under construction. */
function keyed(kind: 'set' | 'map'): (call: Call) => Cell {
  return (call) => {
    const made = call.isNew ? call.site.make(kind).alone : call.self;
    const given = iterate(call.site, call.argument(0));
    const [keys, values] = kind === 'map' ? partsOfEntries(call.site, given) : [given, given];
    compare(keys, keys);
    made.each((collection) => {
      if (collection.isPrimitive) return;
      collection.field(ANY).include(values);
      if (kind === 'map') collection.field(MAP_KEYS).include(keys);
    });
    return made;
  };
}

const partsOfEntries = (site: Site, entries: Cell): Cell[] =>
  [0, 1].map((position) => elementAt(site, entries, position, (other) => read(site, other, ANY)));

function grouped(kind: 'object' | 'map'): (call: Call) => Cell {
  return (call) => {
    const items = iterate(call.site, call.argument(0));
    const keys = call.callBack(call.argument(1), NOTHING.alone, [items, SCALAR.alone]);
    const groups = call.site.make(kind);
    groups.field(ANY).add(collect(call.site, items));
    if (kind === 'map') compare(keys, groups.field(MAP_KEYS).include(keys));
    else inspect(call.site, keys);
    return groups.alone;
  };
}

function batchArgument(call: Call): Cell {
  const { frame, node } = call.site;
  const at = (ts.isCallExpression(node) && call.depth === 0 && node.arguments[0]) || node;
  call.argument(0).each(({ kind, name }) => {
    if (kind !== 'nothing') frame.batchArguments.push({ key: kind === 'scalar' ? name : undefined, node: at });
  });
  return SCALAR.alone;
}

/** A `Shared` makes its value once, whenever that is, so making it does not count as changing it. */
function sharedValue({ site, self }: Call): Cell {
  const values = new Cell();
  self.each((holder) => {
    if (holder.isPrimitive) return;
    const initialiser = cached(site.world.sharedInitialisers, holder, () => {
      const frame = new Frame(site.world.contextOf(holder.node ?? site.node), site.node);
      const start = frame.at(site.node);
      const make = (): Cell => implicitCall(start, 'make', read(start, holder.alone, 'initialValue'), holder.alone);
      later(() => holder.field('value').include(make()), site.world.budget.common);
      return frame;
    });
    site.frame.initialisers.add(initialiser);
    site.noteRead(holder, 'value');
    values.include(holder.field('value'));
  });
  return values;
}

const KNOWN = new Map<string, (call: Call) => Cell>(
  Object.entries<(call: Call) => Cell>({
    'sumida:Shared': (call) => {
      const made = call.isNew ? call.site.make('object').alone : call.self;
      made.each((holder) => {
        if (holder.isPrimitive) return;
        holder.field('initialValue').include(call.argument(0));
        if (call.isNew) holder.prototype.add(call.site.world.sharedPrototype);
      });
      return made;
    },
    'sumida:Shared.prototype.get': sharedValue,
    'sumida:Shared.prototype.initialValue': () => NOTHING.alone,
    'sumida:Shared.prototype.set sumida:Shared.prototype.remove': (call) => {
      write(call.site, call.self, 'value', call.argument(0));
      return NOTHING.alone;
    },
    'Boolean Array.isArray Object.isFrozen sumida:operators': () => SCALAR.alone,
    'Object.is': (call) => {
      compare(call.argument(0), call.argument(1));
      return SCALAR.alone;
    },
    'Object.freeze Object.seal Object.preventExtensions': (call) => call.argument(0),
    'Object.assign': (call) => {
      const sources = call.argumentsFrom(1);
      touchFields(call.site, sources);
      write(call.site, call.argument(0), ANY, SCALAR.alone);
      eachHolder(call.argument(0), ANY, ({ contents, isPrimitive }) => {
        if (!isPrimitive) contents.each((held) => isSetter(held) && inspect(call.site, sources));
      });
      call.argument(0).each((target) => {
        if (target.kind === 'object') target.copies.include(sources);
        else if (!target.isPrimitive) write(call.site, target.alone, ANY, read(call.site, sources, ANY));
      });
      return call.argument(0);
    },
    'Object.values': (call) => collect(call.site, read(call.site, call.argument(0), ANY)).alone,
    'Object.entries': (call) =>
      collect(call.site, tupleOf(call.site, [SCALAR.alone, read(call.site, call.argument(0), ANY)], 'entry').alone)
        .alone,
    'Object.fromEntries': ({ site, positional, rest }) => {
      const entries = iterate(site, union(...positional, rest ?? NOTHING.alone));
      const [keys, values] = partsOfEntries(site, entries);
      inspect(site, keys);
      return collect(site, values, 'object').alone;
    },
    'Object.create': (call) => {
      const made = call.site.make('object');
      made.prototype.include(call.argument(0));
      if (call.positional.length !== 1 || call.rest) made.field(ANY).include(escape(call.site, call.argumentsFrom(1)));
      return made.alone;
    },
    'Object.groupBy': grouped('object'),
    'Map.groupBy': grouped('map'),
    'Array Array.of': (call) => {
      // `super(...items)` fills the object under construction.
      call.self.each((made) => made.kind === 'object' && made.field(ANY).include(call.argumentsFrom(0)));
      return collect(call.site, call.argumentsFrom(0)).alone;
    },
    'Array.from': (call) => {
      const items = union(iterate(call.site, call.argument(0)), NOTHING.alone);
      call.argument(0).each((source) => source.kind === 'object' && items.include(source.field(ANY)));
      const mapped = union(call.callBack(call.argument(1), call.argument(2), [items, SCALAR.alone]));
      call.argument(1).each(({ kind }) => kind === 'nothing' && mapped.include(items));
      return collect(call.site, mapped).alone;
    },
    'Set WeakSet': keyed('set'),
    'Map WeakMap': keyed('map'),
    RegExp: (call) => {
      const made = new Cell();
      const add = (flags: string): void => made.add(call.site.make('regexp', flags, flags));
      call.argument(0).each(({ kind, name }) => kind === 'regexp' && add(name!));
      call.argument(1).each(({ kind, name }) => add(kind === 'nothing' ? '' : (name ?? 'g')));
      return made;
    },
  }).flatMap(([paths, model]) => paths.split(' ').map((path) => [path, model] as const)),
);

import type { Aggregate } from '../../../runtime/plan/steps.js';
import type { Destination } from '../../facts.js';
import { type Call, implicitCall } from './calls.js';
import { noteSpreadOver } from './expressions.js';
import type { Site } from './frames.js';
import { ANY, Cell, NOTHING, SCALAR, union, type Value } from './heap.js';
import type { Input } from './input.js';
import { escape, inspect } from './library.js';
import { collect, compare, entryOf, isGetter, iterate, read, touchFields } from './members.js';

/** A method of arrays, sets, maps, iterators and lists. `items` is what the receiver holds. */
type Method = (call: Call, items: Cell, receiver: Value) => Cell;

/** Where a map keeps its keys; its values are its elements. */
export const MAP_KEYS = 'map keys';

const keysOf = (receiver: Value, items: Cell): Cell =>
  receiver.kind === 'map' ? receiver.field(MAP_KEYS) : receiver.kind === 'set' ? items : SCALAR.alone;

const visit: Method = (call, items, receiver) =>
  call.callBack(call.argument(0), call.argument(1), [items, keysOf(receiver, items), receiver.alone]);
const item: Method = (_call, items) => union(items, NOTHING.alone);
const copy: Method = (call, items) => collect(call.site, items).alone;
const scalar: Method = () => SCALAR.alone;
const itself: Method = (_call, _items, receiver) => receiver.alone;
const change: Method = (call, _items, receiver) => {
  if (receiver.input) receiver.input.lose();
  call.site.noteWrite(receiver, ANY, call.self);
  if (receiver.kind === 'array') receiver.field(ANY).include(receiver.contents);
  return SCALAR.alone;
};
const store =
  (from: number): Method =>
  (call, _items, receiver) =>
    receiver.field(ANY).include(call.argumentsFrom(from));
const search: Method = (call, items, receiver) => {
  compare(call.argument(0), receiver.kind === 'map' ? keysOf(receiver, items) : items);
  return SCALAR.alone;
};
const order: Method = (call, items) => {
  call.argument(0).each(({ kind }) => kind === 'nothing' && inspect(call.site, items));
  return call.callBack(call.argument(0), NOTHING.alone, [items, items]);
};
const reduce: Method = (call, items, receiver) => {
  const total = union(
    call.positional.length > 1 && call.depth === 0 ? call.argument(1) : union(call.argument(1), items),
  );
  return total.include(call.callBack(call.argument(0), NOTHING.alone, [total, items, SCALAR.alone, receiver.alone]));
};
const join: Method = (call, items) => {
  inspect(call.site, items, call.argumentsFrom(0));
  return SCALAR.alone;
};

/** The values, with arrays replaced by their elements: one level, or all of them. */
function flatten(site: Site, values: Cell, deeply: boolean): Cell {
  const flat = new Cell();
  const source = union(values);
  source.each((value) => {
    if (value.kind !== 'array' || deeply) flat.add(value);
    if (value.kind === 'array' || value.kind === 'list' || value.kind === 'foreign') {
      (deeply ? source : flat).include(read(site, value.alone, ANY));
    }
  });
  return flat;
}

/** Each method as a series of steps, the last of which gives its result. */
const COLLECTION_METHODS = new Map<string, readonly Method[]>(
  Object.entries<readonly Method[]>({
    at: [item],
    get: [search, item],
    'find findLast': [visit, item],
    'findIndex findLastIndex some every forEach': [visit, scalar],
    filter: [visit, copy],
    map: [(call, items, receiver) => copy(call, visit(call, items, receiver), receiver)],
    flatMap: [(call, items, receiver) => copy(call, flatten(call.site, visit(call, items, receiver), false), receiver)],
    flat: [(call, items, receiver) => copy(call, flatten(call.site, items, true), receiver)],
    concat: [
      (call, items, receiver) => copy(call, union(items, flatten(call.site, call.argumentsFrom(0), false)), receiver),
    ],
    'reduce reduceRight': [reduce],
    'slice toReversed toArray': [copy],
    'with toSpliced': [(call, items, receiver) => copy(call, union(items, call.argumentsFrom(1)), receiver)],
    toSorted: [order, copy],
    'includes indexOf lastIndexOf has': [search],
    'join toString toLocaleString': [join],
    values: [(call, items) => collect(call.site, items, 'iterator').alone],
    keys: [(call, items, receiver) => collect(call.site, keysOf(receiver, items), 'iterator').alone],
    entries: [({ site }, _items, receiver) => collect(site, entryOf(site, receiver).alone, 'iterator').alone],
    'Symbol.iterator': [({ site }, _items, receiver) => collect(site, iterate(site, receiver.alone), 'iterator').alone],
    'push unshift': [store(0), change],
    'pop shift': [change, item],
    splice: [store(2), change, copy],
    fill: [store(0), change, itself],
    sort: [order, change, itself],
    'reverse copyWithin': [change, itself],
    add: [search, store(0), change, itself],
    set: [search, (call, _items, map) => map.field(MAP_KEYS).include(call.argument(0)), store(1), change, itself],
    'delete clear': [search, change],
    'next return throw': [
      (call, items, receiver) => {
        resume(call.site, receiver);
        escape(call.site, call.argumentsFrom(0));
        const step = call.site.make('object');
        step.field('value').include(items);
        step.field('done').add(SCALAR);
        return step.alone;
      },
    ],
  }).flatMap(([names, steps]) => names.split(' ').map((name) => [name, steps] as const)),
);

/** Newer methods that change nothing, but that are not worth following. */
const UNFOLLOWED = /^(union|intersection|(symmetricD|d)ifference|is(Subset|Superset)Of|isDisjointFrom|take|drop)$/;
const OF_OBJECTS = /^(hasOwnProperty|propertyIsEnumerable|isPrototypeOf)$/;
const OF_FUNCTIONS = /^(call|apply|bind)$/;

export const isCollectionMethod = (name: string): boolean => COLLECTION_METHODS.has(name);

export const changesCollection = (name: string): boolean => !!COLLECTION_METHODS.get(name)?.includes(change);

export function isNativeMethod(holder: Value, name: string): boolean {
  if (holder.members.has(name)) return false;
  switch (holder.kind) {
    case 'array':
    case 'set':
    case 'map':
    case 'iterator':
    case 'list':
    case 'groupView':
      return isCollectionMethod(name) || UNFOLLOWED.test(name);
    case 'group':
    case 'result':
      return true;
    case 'regexp':
      return name === 'test' || name === 'exec';
    case 'function':
    case 'native':
    case 'bound':
    case 'global':
      return OF_FUNCTIONS.test(name) && holder.name !== 'Reflect';
    default:
      return OF_OBJECTS.test(name);
  }
}

/** Taking from an iterator uses it up, and runs more of its generator. */
export function resume(site: Site, iterator: Value): void {
  site.noteWrite(iterator, ANY, iterator.alone);
  if (iterator.frame?.context === site.frame.context) return;
  const given = iterator.field('arguments');
  implicitCall(site, 'resume', iterator.field('generator'), iterator.field('this'), given, given, given, given, given);
}

export function callNative(call: Call, receiver: Value, name: string): void {
  if (!receiver.isPrimitive) call.result.include(resultOf(call, receiver, name));
}

function resultOf(call: Call, receiver: Value, name: string): Cell {
  const { site } = call;
  const { kind, input } = receiver;
  if (OF_FUNCTIONS.test(name)) return callIndirectly(call, receiver, name);
  if (name === 'valueOf') return receiver.alone;
  if (kind === 'result' && name === 'add') {
    input!.added.include(call.argument(0));
    deliver(site, call.argument(0), input!.position);
    return NOTHING.alone;
  }
  if (kind === 'group') return aggregate(call, input!, name);
  if (kind === 'groupView' && name === 'find') {
    inspect(site, call.argumentsFrom(0));
    return input!.list.alone;
  }
  if (kind === 'regexp') {
    // Only a guess at state, since a search that runs until it fails leaves nothing behind.
    if (/[gy]/.test(receiver.name!)) site.noteWrite(receiver, 'lastIndex');
    inspect(site, call.argumentsFrom(0));
    return name === 'test' ? SCALAR.alone : site.make('foreign').alone;
  }
  if (OF_OBJECTS.test(name)) {
    noteSpreadOver(site.frame, receiver.alone, [ANY]);
    return join(call, receiver.alone, receiver);
  }
  const steps = COLLECTION_METHODS.get(name);
  if (!steps || kind === 'record' || kind === 'result') return escape(site, receiver.alone, call.argumentsFrom(0));
  if (kind === 'iterator') resume(site, receiver);
  site.noteRead(receiver, ANY);
  const items =
    input?.record.alone ??
    (kind === 'array' || kind === 'foreign' || kind === 'global'
      ? read(site, receiver.alone, ANY)
      : receiver.field(ANY));
  return steps.map((step) => step(call, items, receiver)).at(-1)!;
}

function callIndirectly(call: Call, callee: Value, name: string): Cell {
  const self = call.argument(0);
  if (name === 'call') return call.callBack(callee.alone, self, call.positional.slice(1), call.rest);
  if (name === 'apply') return call.callBack(callee.alone, self, [], iterate(call.site, call.argument(1)));
  const bound = call.site.make('bound');
  bound.field('target').add(callee);
  bound.field('this').include(self);
  bound.field('arguments').include(call.argumentsFrom(1));
  return bound.alone;
}

function aggregate(call: Call, input: Input, kind: string): Cell {
  const note = (asked: Aggregate): unknown => input.aggregates.set(JSON.stringify(asked), asked);
  if (kind === 'count') note({ kind });
  else {
    call.argument(0).each(({ kind: type, name: field }) => {
      if (type === 'nothing' && call.rest) return;
      if (type !== 'scalar' || field === undefined) return void (input.readsAll = input.needsRecords = true);
      input.reads.add(field);
      if (kind === 'sum' || kind === 'min' || kind === 'max' || kind === 'any') note({ kind, field });
      else if (kind === 'countDistinct') input.needsRecords = true;
      else input.lose();
    });
  }
  return SCALAR.alone;
}

/** The engine takes a snapshot of these records. */
export function deliver(site: Site, records: Cell, destination: Destination): void {
  touchFields(site, records);
  const take = (record: Value, sink: Cell): void => {
    if (record.kind === 'record') record.input!.forwardedTo.add(destination);
    else if (record.kind !== 'object') inspect(site, record.alone);
    else {
      inspect(site, record.contents);
      record.contents.each((held) => isGetter(held) && inspect(site, implicitCall(site, 'get', held.alone, records)));
      sink.include(record.copies, record.prototype);
    }
  };
  site.sink(`delivered to ${destination}`, take).include(records);
}

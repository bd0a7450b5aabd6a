// An array's reading methods, as loops with their callbacks inlined.
import { js, type Code } from '../code.js';
import { lookUpKey } from './collections.js';
import { asInt, booleanValue, box, present, truthOf } from './convert.js';
import { callValue } from './evaluate.js';
import type { Lowering } from './lowering.js';
import { callReal } from './members.js';
import { negate } from './operators.js';
import { int, known, scalar, unsupported, type List, type Tuple, type Value } from './values.js';
import { choose, Variable } from './variables.js';

type Sequence = List | Tuple;

const MOST_UNROLLED = 32;
const READING_METHODS = new Set(['join', 'indexOf', 'lastIndexOf', 'includes', 'toSorted', 'toReversed']);

export function sequenceOf(low: Lowering, unread: Value): Sequence {
  const value = present(low, unread);
  if (value.kind === 'list' || value.kind === 'tuple') return value;
  if (value.kind === 'host' && value.items) return value.items();
  if (value.kind !== 'scalar' || value.form !== 'boxed') unsupported();
  low.guard(js`Array.isArray(${value.parts})`);
  return listOfArray(low, value.parts[0]);
}

function listOfArray(low: Lowering, array: Code): List {
  return {
    kind: 'list',
    length: js`${array}.length`,
    at: (index) => scalar('boxed', low.gen.const(js`${array}[${index}]`)),
  };
}

export const lengthOf = (items: Sequence): Value =>
  items.kind === 'list' ? int(items.length) : known(items.items.length);

function asList(low: Lowering, items: Sequence): List {
  return items.kind === 'list'
    ? items
    : listOfArray(low, low.gen.const(js`[${items.items.map((item) => box(low, item))}]`));
}

export function forEachItem(low: Lowering, items: Sequence, body: (item: Value, index: Value) => void): void {
  if (items.kind === 'tuple' && items.items.length <= MOST_UNROLLED) {
    items.items.forEach((item, i) =>
      low.within(i, () => low.gen.block(js``, () => low.attempt(() => body(item, known(i))))),
    );
    return;
  }
  const list = asList(low, items);
  low.gen.forRange(list.length, (index) => low.attempt(() => body(list.at(index), int(index))));
}

export function itemAt(low: Lowering, items: Sequence, index: Value, fromEnd: boolean): Value {
  if (items.kind === 'tuple' && !fromEnd)
    return lookUpKey(
      low,
      items.items.map((item, i) => [known(i), item]),
      scalarIndex(low, index),
      known(undefined),
    );
  const list = asList(low, items);
  const given = asInt(low, index);
  const position = low.gen.const(fromEnd ? js`${given} < 0 ? ${given} + ${list.length} : ${given}` : given);
  return choose(low, [
    [js`${position} >= 0 && ${position} < ${list.length}`, () => list.at(low.gen.const(js`${position} | 0`))],
    [true, () => known(undefined)],
  ]);
}

const scalarIndex = (low: Lowering, index: Value): Value => (index.kind === 'known' ? index : int(asInt(low, index)));

export function callList(low: Lowering, items: Sequence, name: string, args: readonly Value[]): Value {
  const { gen } = low;
  const [first = known(undefined), second] = args;
  const callback = (...values: Value[]): Value => callValue(low, first, [...values, items]);
  /** The outcome for the first item that passes the test, or else the default. */
  const search = (wanted: boolean, outcome: (item: Value, index: Value) => Value, otherwise: Value): Value => {
    const result = new Variable(low, low.place('found'), otherwise);
    gen.labelled((done) =>
      forEachItem(low, items, (item, index) => {
        const truth = truthOf(low, callback(item, index));
        gen.if(js`${wanted ? truth : negate(truth)}`, () => {
          result.set(outcome(item, index));
          gen.emit(js`break ${done};`);
        });
      }),
    );
    return result.get();
  };

  switch (name) {
    case 'at':
      return itemAt(low, items, first, true);
    case 'find':
      return search(true, (item) => item, known(undefined));
    case 'findIndex':
      return search(true, (_, index) => index, known(-1));
    case 'some':
      return search(true, () => known(true), known(false));
    case 'every':
      return search(false, () => known(false), known(true));
    case 'findLast':
      // The reversed list numbers its items differently, so the test must not ask for the index.
      if (first.kind !== 'closure' || first.source.parameters.length > 1) unsupported();
      return callList(low, reversed(low, items), 'find', args);
    case 'forEach':
      forEachItem(low, items, callback);
      return known(undefined);
    case 'reduce': {
      const total = new Variable(low, low.place('total'), second ?? unsupported());
      forEachItem(low, items, (item, index) => total.set(callback(total.get(), item, index)));
      return total.get();
    }
    case 'map': {
      const mapped = gen.const(js`[]`);
      forEachItem(low, items, (item, index) => gen.emit(js`${mapped}.push(${box(low, callback(item, index))});`));
      return scalar('boxed', mapped);
    }
    case 'filter': {
      const list = asList(low, items);
      const kept = gen.const(js`[]`);
      forEachItem(low, list, (item, index) =>
        gen.emit(js`if (${truthOf(low, callback(item, index))}) ${kept}.push(${box(low, index)});`),
      );
      return { kind: 'list', length: js`${kept}.length`, at: (index) => list.at(gen.const(js`${kept}[${index}]`)) };
    }
    case 'slice':
      return slice(low, asList(low, items), args);
    default:
      if (name === 'includes' && items.kind === 'tuple' && args.length === 1) {
        return booleanValue(
          low,
          truthOf(
            low,
            lookUpKey(
              low,
              items.items.map((item) => [item, known(true)]),
              first,
              known(false),
            ),
          ),
        );
      }
      return READING_METHODS.has(name) ? callReal(low, js`${realArray(low, items)}[${name}]`, args) : unsupported();
  }
}

function reversed(low: Lowering, items: Sequence): Sequence {
  if (items.kind === 'tuple') return { ...items, items: items.items.toReversed() };
  return { ...items, at: (index) => items.at(low.gen.const(js`${items.length} - 1 - ${index}`)) };
}

function slice(low: Lowering, list: List, args: readonly Value[]): List {
  const { gen } = low;
  const [from = js`0`, to = list.length] = args.map((arg) => {
    const given = asInt(low, arg);
    return gen.const(
      js`(${given} < 0 ? Math.max(0, ${list.length} + ${given}) : Math.min(${given}, ${list.length})) | 0`,
    );
  });
  return {
    kind: 'list',
    length: gen.const(js`Math.max(0, ${to} - ${from})`),
    at: (index) => list.at(gen.const(js`${from} + ${index}`)),
  };
}

function realArray(low: Lowering, items: Sequence): Code {
  const array = low.gen.const(js`[]`);
  forEachItem(low, items, (item) => low.gen.emit(js`${array}.push(${box(low, item)});`));
  return array;
}

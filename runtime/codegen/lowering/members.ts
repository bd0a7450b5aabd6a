// Properties and methods. Each type's own file speeds up what it can; anything else is done on the real value.
import { js, type Code } from '../code.js';
import { lookUpKey } from './collections.js';
import { box, boxArgument, present, read } from './convert.js';
import { callDate, dateMember } from './dates.js';
import { callDecimal, decimalMember } from './decimals.js';
import { callValue } from './evaluate.js';
import { callList, itemAt, lengthOf, sequenceOf } from './lists.js';
import type { Lowering } from './lowering.js';
import { allKnown, fold } from './operators.js';
import { callText, textMember } from './text.js';
import { formIn, known, scalar, unsupported, type Known, type Scalar, type Value } from './values.js';
import { fieldsOfRow } from './variables.js';

type Methods = Record<string, (...args: unknown[]) => unknown>;

export function memberOf(low: Lowering, unread: Value, name: string): Value {
  const object = present(low, unread);
  switch (object.kind) {
    case 'row':
      return new Map(fieldsOfRow(object.layout, object.address)).get(name) ?? missingField(name);
    case 'struct':
      return object.fields.get(name)?.get() ?? missingField(name);
    case 'list':
    case 'tuple':
      return name === 'length' ? lengthOf(object) : unsupported();
    case 'host':
      return object.member?.(name) ?? unsupported();
    case 'closure':
      return unsupported();
    case 'known':
      return fold(() => (object.value as Methods)[name]) ?? unsupported();
    case 'scalar':
      return scalarMember(low, object, name) ?? scalar('boxed', low.gen.const(js`(${box(low, object)})[${name}]`));
  }
}

const missingField = (name: string): Value => (name in Object.prototype ? unsupported() : known(undefined));

function scalarMember(low: Lowering, object: Scalar, name: string): Value | undefined {
  if (object.form === 'text') return textMember(low, object, name);
  if (object.form === 'decimal') return decimalMember(low, object, name);
  return object.form === 'date' || object.form === 'datetime' ? dateMember(low, object, name) : undefined;
}

export function indexOf(low: Lowering, unread: Value, unreadIndex: Value): Value {
  const object = present(low, unread);
  const index = read(low, unreadIndex);
  if (index.kind === 'known' && typeof index.value === 'string') return memberOf(low, object, index.value);
  if (object.kind === 'list' || object.kind === 'tuple') return itemAt(low, object, index, false);
  if (object.kind !== 'struct') return scalar('boxed', low.gen.const(js`(${box(low, object)})[${box(low, index)}]`));

  const key = present(low, index);
  const isNumeric = formIn(key) === 'number';
  const fields = [...object.fields].filter(([name]) => !isNumeric || String(Number(name)) === name);
  const entries = fields.map(([name, field]) => [known(isNumeric ? Number(name) : name), field.get()] as const);
  if (key.kind === 'scalar' && key.form === 'boxed') low.guard(js`typeof ${key.parts} === 'string'`);
  else if (!isNumeric && formIn(key) !== 'text') unsupported();
  return lookUpKey(low, entries, key, known(undefined));
}

export function callMethod(low: Lowering, unread: Value, name: string, args: readonly Value[]): Value {
  const receiver = present(low, unread);
  switch (receiver.kind) {
    case 'host':
      return receiver.call(name, args);
    case 'list':
    case 'tuple':
      return callList(low, receiver, name, args);
    case 'struct':
      return callValue(low, memberOf(low, receiver, name), args);
    case 'known':
    case 'scalar':
      return callOnScalar(low, receiver, name, args);
    default:
      return unsupported();
  }
}

function callOnScalar(low: Lowering, receiver: Known | Scalar, name: string, args: readonly Value[]): Value {
  const values = [...args];
  if (receiver.kind === 'known' && allKnown(values)) {
    const folded = fold(() => (receiver.value as Methods)[name](...values.map(({ value }) => value)));
    if (folded) return folded;
  }
  const form = formIn(receiver);
  if (form === 'boxed' && args[0]?.kind === 'closure') return callList(low, sequenceOf(low, receiver), name, args);
  const isDate = form === 'date' || form === 'datetime' || form === 'instant';
  const call = form === 'text' ? callText : form === 'decimal' ? callDecimal : isDate ? callDate : undefined;
  return call?.(low, receiver, name, args) ?? callReal(low, js`(${box(low, receiver)})[${name}]`, args);
}

/** Calls a built-in function or method with real values. */
export function callReal(low: Lowering, callee: Code, args: readonly Value[]): Scalar {
  return scalar('boxed', low.gen.const(js`${callee}(${args.map((arg) => boxArgument(low, arg))})`));
}

import * as calendar from '../../../dsl/values/calendar.js';
import { allOf, js, operator, type Code } from '../code.js';
import { absenceOf, asNumber, assumePresent, booleanValue, box, partsAs } from './convert.js';
import type { Lowering } from './lowering.js';
import { callReal } from './members.js';
import { formIn, int, scalar, unsupported, type Form, type Scalar, type Value } from './values.js';
import { struct } from './variables.js';

const { addDays, addMonths, dayOf, dayOfWeek, dayOfYear, daysInMonth, monthOf, toEpochDay, yearOf } = calendar;

const PARTS_OF_DATES = new Map([
  ['year', yearOf],
  ['month', monthOf],
  ['day', dayOf],
  ['dayOfWeek', dayOfWeek],
  ['dayOfYear', dayOfYear],
  ['daysInMonth', (packed: number) => daysInMonth(yearOf(packed), monthOf(packed))],
]);

const COMPARISONS = new Map([
  ['equals', '==='],
  ['isBefore', '<'],
  ['isAfter', '>'],
]);

const packedDate = (form: Form, [first]: readonly Code[]): Code => (form === 'date' ? first : js`${first} >> 5`);

export function dateMember(low: Lowering, { form, parts }: Scalar, name: string): Value | undefined {
  if (PARTS_OF_DATES.has(name)) return int(low.invoke(PARTS_OF_DATES.get(name), packedDate(form, parts)));
  return form === 'datetime' && name === 'hour' ? int(low.gen.const(js`${parts[0]} & 31`)) : undefined;
}

export function callDate(low: Lowering, receiver: Value, name: string, args: readonly Value[]): Value | undefined {
  const { gen } = low;
  const form = formIn(receiver)!;
  const self = partsAs(low, form, receiver);
  /** Negative if the receiver is earlier. */
  const order = (value: Value | undefined): Code => {
    const other = partsAs(low, form, value ?? unsupported());
    return form === 'date' ? js`(${self} - ${other})` : js`(${self[0]} - ${other[0]} || ${self[1]} - ${other[1]})`;
  };

  if (COMPARISONS.has(name)) return booleanValue(low, js`${order(args[0])} ${operator(COMPARISONS.get(name)!)} 0`);
  if (name === 'compare') return int(gen.const(js`Math.sign(${order(args[0])})`));
  if (name === 'isBetween' && args.length === 2) {
    const withinEnd = (end: Value, symbol: string): Code => {
      const isOpen = absenceOf(low, end);
      const result = gen.let(js`true`);
      if (isOpen !== true)
        gen.if(js`!${isOpen}`, () => gen.emit(js`${result} = ${order(assumePresent(end))} ${operator(symbol)} 0;`));
      return result;
    };
    return booleanValue(low, allOf([withinEnd(args[0], '>='), withinEnd(args[1], '<=')]));
  }
  if (form === 'datetime' && name === 'toPlainDate') return scalar('date', gen.const(packedDate(form, self)));
  if (form === 'date' && (name === 'until' || name === 'since') && args.length === 1) {
    const [from, to] = [self, partsAs(low, form, args[0])].map(([packed]) => low.invoke(toEpochDay, packed));
    const days = gen.const(name === 'until' ? js`${to} - ${from}` : js`${from} - ${to}`);
    return struct(low, low.place('difference'), [['days', int(days)]]);
  }
  if (name !== 'add' && name !== 'subtract' && name !== 'with') return undefined;
  const moved =
    form === 'date' && name !== 'with' ? moveDate(low, self[0], name === 'add' ? 1 : -1, args[0]) : undefined;
  return moved ?? scalar(form, ...partsAs(low, form, callReal(low, js`(${box(low, receiver)})[${name}]`, args)));
}

function moveDate(low: Lowering, packed: Code, sign: number, duration: Value | undefined): Value | undefined {
  if (duration?.kind !== 'struct' || duration.fields.size !== 1) return undefined;
  const [[unit, amount]] = duration.fields;
  const move = unit === 'days' ? addDays : unit === 'months' ? addMonths : undefined;
  return (
    move &&
    scalar('date', low.gen.const(js`${low.gen.link(move)}(${packed}, ${sign} * ${asNumber(low, amount.get())}) | 0`))
  );
}

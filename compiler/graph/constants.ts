import { Decimal, Instant, PlainDate, PlainDateTime } from '../../dsl/values/index.js';
import type { FieldType } from '../../runtime/plan/model.js';
import type { Constant } from '../../runtime/plan/steps.js';
import type { ValueType } from '../declarations.js';

function typeOf(value: unknown): FieldType | undefined {
  const type = typeof value;
  if (type === 'string' || type === 'number' || type === 'bigint' || type === 'boolean') return type;
  if (value instanceof Decimal) return 'decimal';
  if (value instanceof PlainDate) return 'date';
  if (value instanceof PlainDateTime) return 'datetime';
  return value instanceof Instant ? 'instant' : undefined;
}

/** A value parameter as a plan holds it; undefined if it is not a value, or not of the declared type. */
export function constantOf(value: unknown, declared: ValueType | undefined): Constant | undefined {
  if (value === null || value === undefined) return { type: value === null ? 'null' : 'undefined' };
  if (Array.isArray(value)) {
    const items = Array.from(value, (item) => constantOf(item, declared));
    return items.every((item) => item !== undefined) ? { type: 'array', items } : undefined;
  }
  const type = declared?.type === 'int' && Number.isSafeInteger(value) ? 'int' : typeOf(value);
  return type && type === (declared?.type ?? type) ? { type, text: String(value) } : undefined;
}

// Turns columns into Parquet's plain encoding, on any thread.
import type { writeMetadata } from 'hyparquet-writer/src/metadata.js';
import type { ParquetOptions, PortField } from '../../../dsl/io/index.js';
import type { Scalar } from '../../../dsl/records.js';
import { toEpochDay } from '../../../dsl/values/calendar.js';
import { dateOf, MICROS_PER_DAY, timeOf, type Timestamp } from '../../../dsl/values/clock.js';
import type { Decimal, PlainDate } from '../../../dsl/values/index.js';
import { ByteBuilder } from '../byte-builder.js';
import { CellError } from '../cells/index.js';
import { whileWriting } from '../named-columns.js';

/** The writer has a copy of `hyparquet` of its own, and so types of its own. */
export type Footer = Parameters<typeof writeMetadata>[1];
export type SchemaElement = Footer['schema'][number];

/** Values one after another, and where each row's ends. A null takes no bytes, and a boolean takes one. */
export interface PlainColumn {
  readonly bytes: Uint8Array;
  readonly ends: Uint32Array;
}

const INT64_DIGITS = 18;
const WIDEST_VALUE = 16;

export function elementOf({ name, column, type, nullable }: PortField, options: ParquetOptions): SchemaElement {
  const element = { name: column, repetition_type: nullable ? 'OPTIONAL' : 'REQUIRED' } as const;
  switch (type) {
    case 'string':
      return { ...element, type: 'BYTE_ARRAY', converted_type: 'UTF8', logical_type: { type: 'STRING' } };
    case 'int':
    case 'bigint':
      return { ...element, type: 'INT64' };
    case 'number':
      return { ...element, type: 'DOUBLE' };
    case 'boolean':
      return { ...element, type: 'BOOLEAN' };
    case 'date':
      return { ...element, type: 'INT32', converted_type: 'DATE', logical_type: { type: 'DATE' } };
    case 'datetime':
    case 'instant': {
      const logical = { type: 'TIMESTAMP', unit: 'MICROS', isAdjustedToUTC: type === 'instant' } as const;
      return { ...element, type: 'INT64', converted_type: 'TIMESTAMP_MICROS', logical_type: logical };
    }
    case 'decimal': {
      const own = options.fields && Object.hasOwn(options.fields, name) ? options.fields[name] : {};
      const scale = own.scale ?? options.scale!;
      const precision = own.precision ?? options.precision ?? (scale > 9 ? 38 : INT64_DIGITS);
      return {
        ...element,
        ...(precision > INT64_DIGITS ? { type: 'FIXED_LEN_BYTE_ARRAY', type_length: WIDEST_VALUE } : { type: 'INT64' }),
        ...{ converted_type: 'DECIMAL', scale, precision, logical_type: { type: 'DECIMAL', scale, precision } },
      };
    }
  }
}

export function encodeColumn(values: readonly Scalar[], field: PortField, options: ParquetOptions): PlainColumn {
  const out = new ByteBuilder(WIDEST_VALUE * (values.length + 1));
  const ends = new Uint32Array(values.length);
  const add = field.type === 'decimal' ? decimalWriter(elementOf(field, options)) : WRITERS[field.type];
  let row = 0;
  try {
    for (; row < values.length; row++) {
      out.reserve(WIDEST_VALUE);
      if (values[row] !== null) add(out, values[row] as never);
      ends[row] = out.length;
    }
  } catch (error) {
    throw whileWriting(error, field, values[row]);
  }
  return { bytes: out.finish(), ends };
}

/** There is room for `WIDEST_VALUE` bytes. */
type ValueWriter = (out: ByteBuilder, value: never) => void;

function addInt64(out: ByteBuilder, value: number | bigint): void {
  if (typeof value === 'bigint') out.view.setBigInt64(out.length, value, true);
  else {
    out.view.setInt32(out.length, value | 0, true);
    out.view.setInt32(out.length + 4, Math.floor(value / 2 ** 32), true);
  }
  out.length += 8;
}

function addTimestamp(out: ByteBuilder, value: Timestamp): void {
  const midnight = toEpochDay(dateOf(value)) * MICROS_PER_DAY;
  // Midnight is a multiple of 2 ** 13, so a double holds it exactly in any year. The sum may not fit.
  const micros = midnight + timeOf(value);
  addInt64(out, Number.isSafeInteger(micros) ? micros : BigInt(midnight) + BigInt(timeOf(value)));
}

const WRITERS: Record<Exclude<PortField['type'], 'decimal'>, ValueWriter> = {
  string(out, value: string) {
    const start = (out.length += 4);
    out.addText(value);
    out.view.setUint32(start - 4, out.length - start, true);
  },
  int: addInt64,
  bigint: addInt64,
  number: (out, value: number) => out.view.setFloat64((out.length += 8) - 8, value, true),
  boolean: (out, value: boolean) => out.view.setUint8(out.length++, Number(value)),
  date: (out, value: PlainDate) => out.view.setInt32((out.length += 4) - 4, toEpochDay(value.packed), true),
  datetime: addTimestamp,
  instant: addTimestamp,
};

function decimalWriter({ scale = 0, precision = 0, type }: SchemaElement): ValueWriter {
  const limit = 10n ** BigInt(precision);
  const nearLimit = Number(limit);
  return (out, value: Decimal) => {
    const scaled = value.scale === scale ? value : value.round(scale, 'trunc');
    if (scaled !== value && !scaled.equals(value))
      throw new CellError(`It has more than ${scale} decimals. Round it in an operator, or raise the 'scale'.`);
    const { coefficient } = scaled;
    if (
      typeof coefficient === 'number'
        ? Math.abs(coefficient) >= nearLimit
        : coefficient >= limit || -coefficient >= limit
    )
      throw new CellError(
        `With ${scale} decimals it has more than ${precision} digits. Raise the 'precision', up to 38.`,
      );
    if (type === 'INT64') return addInt64(out, coefficient);
    out.view.setBigInt64(out.length, BigInt(coefficient) >> 64n);
    out.view.setBigInt64(out.length + 8, BigInt(coefficient));
    out.length += WIDEST_VALUE;
  };
}

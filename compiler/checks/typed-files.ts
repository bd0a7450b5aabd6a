// The rules for JSON, Parquet and Excel files.
import { compile, jsonpath } from 'json-p3';
import type { JsonField, JsonOptions, ParquetColumn, ParquetOptions } from '../../dsl/io/index.js';
import type { Field } from '../../runtime/plan/model.js';
import type { Problems } from '../diagnostics/problems.js';
import { suggestion } from '../diagnostics/wording.js';
import { checkColumnNames } from './delimited.js';
import type { FormatRules } from './formats.js';
import { checkOptions, FLAG, oneOf, TEXT, wholeNumber, type OptionRules } from './options.js';
import type { PortSource } from './ports.js';
import { OBJECT, refuseOption } from './text-options.js';

const VALUE_RULES: OptionRules = { format: TEXT, decimalMark: oneOf('.', ',') };

/** The options of each field that has sound ones. */
function fieldOptions<Options>(
  problems: Problems,
  port: PortSource,
  rules: OptionRules,
  expand = (given: unknown): unknown => given,
): Map<string, Options> {
  const { fields = {} } = port.description.options as { fields?: object };
  const names = port.model.fields.map(({ name }) => name);
  const entries = Object.entries(fields).map(([name, given]) => [name, expand(given) as Options] as const);
  return new Map(
    entries.filter(([name, options]) =>
      names.includes(name)
        ? checkOptions(problems, `the field '${name}'`, options, rules, port.place)
        : refuseOption(problems, port, name, `'${port.model.name}' has no field '${name}'.`, suggestion(name, names)),
    ),
  );
}

function checkPath(problems: Problems, port: PortSource, path: string, isWritten: boolean): void {
  try {
    const query = compile(path);
    const isNamed = query.segments.every(({ selectors }) => selectors[0] instanceof jsonpath.selectors.NameSelector);
    if (isWritten && !(query.singularQuery() && isNamed))
      refuseOption(problems, port, path, `Nothing can be written at ${path}.`, 'Give a path of names, such as $.a.b.');
  } catch (error) {
    const message = `'${path}' is not a JSONPath: ${(error as Error).message}.`;
    refuseOption(problems, port, path, message, "Write it like $.customer.id or $['unit price'].");
  }
}

function jsonRules(own: OptionRules): FormatRules {
  const rules = { format: TEXT, fields: OBJECT, ...own };
  return {
    import: rules,
    export: rules,
    check(problems, port, fields, direction) {
      const { records } = port.description.options as JsonOptions;
      const expand = (given: unknown): unknown => (typeof given === 'string' ? { path: given } : given);
      const given = fieldOptions<JsonField>(problems, port, { path: TEXT, format: TEXT }, expand);
      const pathOf = ({ name }: Field): string | undefined => given.get(name)?.path;
      const named = fields.filter((field) => pathOf(field) === undefined);
      if (named.length > 0 || fields.length === 0) checkColumnNames(problems, port, named);
      for (const path of [...fields.map(pathOf), records?.replace(/\[\*\]$/, '')])
        if (path !== undefined) checkPath(problems, port, path, direction === 'export');
    },
  };
}

export const JSON_LINES = jsonRules({});
export const JSON_DOCUMENT = jsonRules({ records: TEXT });

const PARQUET_COLUMN: OptionRules = { ...VALUE_RULES, scale: wholeNumber(0, 38), precision: wholeNumber(1, 38) };
const PARQUET_RULES: OptionRules = { ...PARQUET_COLUMN, compression: oneOf('snappy', 'gzip', 'none'), fields: OBJECT };

export const PARQUET: FormatRules = {
  import: PARQUET_RULES,
  export: PARQUET_RULES,
  check(problems, port, fields, direction) {
    const options = port.description.options as ParquetOptions;
    const refuse = (at: unknown, message: string, fix: string): undefined =>
      refuseOption(problems, port, at, message, fix);
    const given = fieldOptions<ParquetColumn>(problems, port, PARQUET_COLUMN);
    checkColumnNames(problems, port, fields);
    if (direction === 'import') return;
    if (options.resourcePattern.endsWith('.gz'))
      refuse(
        options.resourcePattern,
        'Parquet cannot be read from a gzip file.',
        "Remove .gz, and set compression: 'gzip'.",
      );
    for (const { name } of fields.filter(({ type }) => type === 'decimal')) {
      const { scale = options.scale, precision = options.precision } = given.get(name) ?? {};
      if (scale === undefined)
        refuse(
          undefined,
          `Parquet has one scale for a whole column, and that of '${name}' is not given.`,
          `Add fields: { ${name}: { scale: 2 } }, or scale: 2 for every Decimal.`,
        );
      else if (precision !== undefined && precision < scale)
        refuse(precision, `The precision of '${name}' is less than its scale.`, 'Count the decimals in the precision.');
    }
  },
};

const XLSX_RULES: OptionRules = {
  ...VALUE_RULES,
  header: FLAG,
  fields: OBJECT,
  sheet: {
    accepts: (value) => typeof value === 'string' && /^(?!')[^:\\/?*[\]]{1,31}(?<!')$/.test(value),
    form: 'a name of up to 31 characters, without : \\ / ? * [ or ]',
  },
};

export const XLSX: FormatRules = {
  import: XLSX_RULES,
  export: XLSX_RULES,
  check(problems, port, fields) {
    fieldOptions(problems, port, VALUE_RULES);
    checkColumnNames(problems, port, fields);
  },
};

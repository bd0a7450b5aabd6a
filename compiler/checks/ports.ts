import { posix } from 'node:path';
import type { FileDescription } from '../../dsl/io.js';
import type { Model } from '../../runtime/plan/model.js';
import { parsePathTemplate, PathTemplateError } from '../../runtime/plan/path-template.js';
import type { ExportPort, Format, ImportPort } from '../../runtime/plan/plan.js';
import { spanOfLiteral, type Place } from '../declarations.js';
import type { Problems } from '../diagnostics/problems.js';
import { plainName } from '../diagnostics/wording.js';
import { columnsOf, fieldOf } from './fields.js';
import { resolveFields, resolveOrder } from './keys.js';
import { checkOptions, FLAG, required, TEXT, TEXTS, type OptionRules } from './options.js';

/** A port, before its model has a place in a jobflow. */
export type Described<Port> = Omit<Port, 'model'>;

export interface PortSource {
  readonly name: string;
  readonly place: Place;
  readonly model: Model;
  readonly description: FileDescription;
}

const FILE_RULES: OptionRules = { basePath: required(TEXT), resourcePattern: required(TEXT) };
const CSV_RULES: OptionRules = {
  header: FLAG,
  separator: {
    accepts: (value) => typeof value === 'string' && /^[^"\r\n\u0080-\uffff]$/.test(value),
    form: 'one ASCII character, other than a quote or a line break',
  },
};

export function describeImport(problems: Problems, port: PortSource): Described<ImportPort> | undefined {
  if (!checkDescription(problems, port, 'an import', { optional: FLAG })) return undefined;
  const { basePath, resourcePattern, optional = false } = port.description.options;
  const columns = columnsOf(port.model).map(({ name }) => name);
  return { name: port.name, format: formatOf(problems, port, columns), basePath, resourcePattern, optional };
}

export function describeExport(problems: Problems, port: PortSource): Described<ExportPort> | undefined {
  const { name, model, place, description } = port;
  const rules = { order: TEXTS, deletePatterns: TEXTS, ...(description?.format === 'csv' && { columns: TEXTS }) };
  if (!checkDescription(problems, port, 'an export', rules)) return undefined;
  const { basePath, resourcePattern, deletePatterns = [], ...options } = description.options;

  const order = resolveOrder(problems, model, options.order, place);
  checkOutputName(problems, resourcePattern, order.length > 0, place);
  const columns = options.columns
    ? resolveFields(problems, model, options.columns, place)
    : columnsOf(model).map((field) => field.name);
  for (const column of columns.filter((column) => fieldOf(model, column)?.pseudo))
    problems.report({
      code: 'SU4010',
      at: spanOfLiteral(place, column),
      message: `'${column}' is filled on reading, and is never a column of a file.`,
      fix: 'Export a model that has it as a plain field, with restructure().',
    });
  return { name, format: formatOf(problems, port, columns), basePath, resourcePattern, columns, order, deletePatterns };
}

export function checkDescription(
  problems: Problems,
  { description, place }: PortSource,
  use: string,
  own: OptionRules,
): boolean {
  if (description?.format !== 'csv' && description?.format !== 'lines') {
    const message = `This is not a description of ${use}.`;
    problems.report({ code: 'SU3011', at: place.at, message, fix: 'Pass the result of csv() or lines().' });
    return false;
  }
  const { format, options } = description;
  const rules = { ...FILE_RULES, ...(format === 'csv' && CSV_RULES), ...own };
  return (
    checkOptions(problems, `${format}() in ${use}`, options, rules, place) &&
    problems.passes(() => {
      checkPath(problems, options.basePath, false, place);
      for (const pattern of [options.resourcePattern, ...(options.deletePatterns ?? [])])
        checkPath(problems, pattern, true, place);
    })
  );
}

export function checkPath(problems: Problems, path: string, isPattern: boolean, place: Place): void {
  const at = spanOfLiteral(place, path);
  try {
    parsePathTemplate(path);
  } catch (error) {
    if (!(error instanceof PathTemplateError)) throw error;
    problems.report({ code: 'SU4008', at, message: error.message, fix: error.fix });
  }
  if (path.split(/[/\\]/).includes('..'))
    problems.report({
      code: 'SU4009',
      at,
      message: `'${path}' leads out of its folder.`,
      fix: "Remove '..'. To reach another place, give it a base path and run with --mount PATH=PLACE.",
    });
  if (isPattern && /(^|\/)\.?$/.test(path))
    problems.report({
      code: 'SU4009',
      at,
      message: `'${path}' names no file.`,
      fix: "Add a name, such as 'sales.csv'.",
    });
}

function checkOutputName(problems: Problems, pattern: string, ordered: boolean, place: Place): void {
  const refuse = (message: string, fix: string): undefined =>
    problems.report({ code: 'SU4009', at: spanOfLiteral(place, pattern), message, fix });
  const text = parsePathTemplate(pattern)
    .map((part) => (part.kind === 'literal' ? part.text : '$'))
    .join('');
  const placeholder = /\{[^}]*\}?|\[[^\]]*\]?/.exec(text)?.[0];
  if (placeholder)
    refuse(
      `An output's name cannot hold '${placeholder}': names from fields or random numbers are not supported.`,
      'Use a fixed name, a batch argument such as ${date}, or * for numbered parts.',
    );
  if (text.split('*').length > 2) refuse(`'${pattern}' has more than one *.`, 'Keep one, which numbers the parts.');
  else if (text.includes('*') && ordered)
    refuse(`'${pattern}' is written in parts, so it cannot have an order.`, 'Remove the * or the order.');
}

function formatOf(problems: Problems, { description, model, place }: PortSource, columns: readonly string[]): Format {
  const refuse = (code: string, message: string, fix: string): undefined =>
    problems.report({ code, at: place.at, message, fix });
  const fields = columns.map((name) => fieldOf(model, name)!);
  if (description.format === 'lines') {
    if (fields.length !== 1 || fields[0].type !== 'string')
      refuse(
        'SU4010',
        `lines() needs a model with one string column, which '${model.name}' is not.`,
        'Use csv(), or a model such as { text: string }.',
      );
    return { kind: 'lines' };
  }

  if (fields.length === 0)
    refuse('SU4010', `This file of '${model.name}' would have no columns.`, 'Give it at least one.');
  for (const field of fields) {
    const first = fields.find(({ column }) => plainName(column) === plainName(field.column))!;
    if (first !== field)
      refuse(
        'SU1003',
        `The fields '${first.name}' and '${field.name}' of '${model.name}' both match the column '${first.column}'.`,
        'Headers are matched without case or spacing. Give one of them another name with @Column.',
      );
  }
  const { header = true, separator } = description.options;
  return { kind: 'csv', header, ...(separator !== undefined && { separator }) };
}

/** A port's files, in a form that is the same however the path was spelled. */
export function filesOf({ basePath, resourcePattern }: Pick<ImportPort, 'basePath' | 'resourcePattern'>): string {
  return parsePathTemplate(posix.join('/', basePath, resourcePattern))
    .map((part) => (part.kind === 'literal' ? part.text : `<${part.name}>`))
    .join('');
}

/** The batch arguments in a port's paths. */
export function argumentsIn(port: Described<ImportPort> | Described<ExportPort>): { key: string; path: string }[] {
  const others = [...('deletePatterns' in port ? port.deletePatterns : []), port.state?.generation ?? ''];
  return [port.basePath, port.resourcePattern, ...others].flatMap((path) =>
    parsePathTemplate(path).flatMap((part) => (part.kind === 'argument' ? { key: part.name, path } : [])),
  );
}

import type { Field } from '../../runtime/plan/model.js';
import type { Problems } from '../diagnostics/problems.js';
import { plainName } from '../diagnostics/wording.js';
import type { FormatRules } from './formats.js';
import { FLAG, type OptionRules } from './options.js';
import type { PortSource } from './ports.js';

const CSV_RULES: OptionRules = {
  header: FLAG,
  separator: {
    accepts: (value) => typeof value === 'string' && /^[^"\r\n\u0080-\uffff]$/.test(value),
    form: 'one ASCII character, other than a quote or a line break',
  },
};

export const CSV: FormatRules = { import: CSV_RULES, export: CSV_RULES, check: checkColumnNames };

export const LINES: FormatRules = {
  import: {},
  export: {},
  check(problems, { model, place }, fields) {
    if (fields.length === 1 && fields[0].type === 'string') return;
    problems.report({
      code: 'SU4010',
      at: place.at,
      message: `lines() needs a model with one string column, which '${model.name}' is not.`,
      fix: 'Use csv(), or a model such as { text: string }.',
    });
  },
};

/** For formats that find columns by name, whatever their case or spacing. */
export function checkColumnNames(problems: Problems, { model, place }: PortSource, fields: readonly Field[]): void {
  const refuse = (code: string, message: string, fix: string): undefined =>
    problems.report({ code, at: place.at, message, fix });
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
}

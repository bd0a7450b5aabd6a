import { createRequire } from 'node:module';
import type * as AjvModule from 'ajv';
import type { Parameter, Plan } from './plan.js';

/** In a compiled batch: ajv's code for checking its arguments, so that a run need not load ajv. */
export const ARGUMENT_VALIDATOR_FILE = 'arguments.cjs';

/** What every run provides. */
export const RESERVED_ARGUMENTS: readonly string[] = ['user', 'batch_id', 'flow_id', 'execution_id'];

/** JSON Schema has no flags, so a pattern travels as `flags/source`. It must match the whole value. */
const encodePattern = ({ source, flags }: NonNullable<Parameter['pattern']>): string => `${flags}/^(?:${source})$`;

const decodePattern = Object.assign(
  (text: string) => new RegExp(text.slice(text.indexOf('/') + 1), text.slice(0, text.indexOf('/'))),
  { code: "((text) => new RegExp(text.slice(text.indexOf('/') + 1), text.slice(0, text.indexOf('/'))))" },
);

/** A CommonJS module without imports, whose export is an ajv validator of the arguments, defaults included. */
export function argumentValidatorSource(plan: Plan): string {
  const require = createRequire(import.meta.url);
  const { Ajv } = require('ajv') as typeof AjvModule;
  const standaloneCode: (ajv: AjvModule.Ajv, validate: AjvModule.ValidateFunction) => string =
    require('ajv/dist/standalone').default;

  const { parameters } = plan;
  const schemaOf = ({ pattern }: Parameter): object => ({
    type: 'string',
    ...(pattern && { pattern: encodePattern(pattern) }),
  });
  const ajv = new Ajv({
    allErrors: true,
    ownProperties: true,
    meta: false,
    validateSchema: false,
    code: { source: true, regExp: decodePattern },
  });
  const validate = ajv.compile({
    type: 'object',
    properties: Object.fromEntries(parameters.map((parameter) => [parameter.key, schemaOf(parameter)])),
    required: parameters.filter(({ required }) => required).map(({ key }) => key),
    additionalProperties: !plan.strict,
  });
  return standaloneCode(ajv, validate);
}

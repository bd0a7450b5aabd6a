import { mkdirSync, writeFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import standaloneCode from 'ajv/dist/standalone/index.js';
import { transformSync } from 'esbuild';
import { createGenerator } from 'ts-json-schema-generator';

/** Derives the JSON Schema of plan.json from its types, and compiles it, so that a run does not load ajv. */
export function buildPlanSchema() {
  const schema = createGenerator({
    path: 'runtime/plan/plan.ts',
    skipTypeCheck: true,
    // A later compiler may add optional properties without changing the format version.
    additionalProperties: true,
  }).createSchema('Plan');
  const ajv = new Ajv({
    code: { source: true },
    allowUnionTypes: true,
    discriminator: true,
    inlineRefs: false,
    loopRequired: 2,
  });
  const validator = standaloneCode(ajv, ajv.compile(withDiscriminators(schema)));
  mkdirSync('dist', { recursive: true });
  writeFileSync('dist/plan.schema.json', `${JSON.stringify(schema, null, 2)}\n`);
  writeFileSync('dist/validate-plan.cjs', transformSync(validator, { minify: true, format: 'cjs' }).code);
}

/** Lets ajv go straight to the alternative that a `kind` names, rather than try each, and so word its errors well. */
function withDiscriminators(schema) {
  const resolve = (part) => (part.$ref ? resolve(schema.definitions[part.$ref.split('/').pop()]) : part);
  const alternativesOf = (part) => resolve(part).anyOf?.flatMap(alternativesOf) ?? [part];
  return JSON.parse(JSON.stringify(schema), (_, part) => {
    const oneOf = part?.anyOf && alternativesOf(part);
    const isTagged = oneOf?.every((alternative) => resolve(alternative).properties?.kind);
    return isTagged ? { type: 'object', discriminator: { propertyName: 'kind' }, oneOf } : part;
  });
}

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
  const ajv = new Ajv({ code: { source: true }, allowUnionTypes: true, inlineRefs: false, loopRequired: 2 });
  const validator = standaloneCode(ajv, ajv.compile(schema));
  mkdirSync('dist', { recursive: true });
  writeFileSync('dist/plan.schema.json', `${JSON.stringify(schema, null, 2)}\n`);
  writeFileSync('dist/validate-plan.cjs', transformSync(validator, { minify: true, format: 'cjs' }).code);
}

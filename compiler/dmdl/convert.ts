import { dirname, parse, relative, sep } from 'node:path';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { fieldsOf, type Field, type TypeChoices } from './fields.js';
import { layoutOf } from './layout.js';
import type { Model } from './model.js';
import { Module } from './module.js';
import { Names } from './names.js';
import { parseDmdl } from './parse.js';
import { Problems, type Warning } from './problems.js';
import { resolveModels } from './resolve.js';
import { writeFormats } from './write-formats.js';
import { writeMappings } from './write-mappings.js';
import { writeModel, writeReferences } from './write-model.js';

export interface Conversion {
  readonly errors: readonly Diagnostic[];
  readonly warnings: readonly Warning[];
  /** TypeScript by path within the output folder. Empty if there are errors. */
  readonly files: ReadonlyMap<string, string>;
}

/** Each source keeps its place below the folder that they all share. `ITEM_SUMMARY.dmdl` gives `item-summary.ts`. */
function outputPaths(sources: readonly string[]): Map<string, string> {
  let root = dirname(sources[0]);
  while (root !== dirname(root) && !sources.every((source) => source.startsWith(root + sep))) root = dirname(root);
  const paths = new Map<string, string>();
  for (const source of sources) {
    const { dir, name } = parse(relative(root, source));
    const stem = [...dir.split(sep).filter(Boolean), name.toLowerCase().replace(/[_.\s]+/g, '-')].join('/');
    let path = `${stem}.ts`;
    for (let count = 2; [...paths.values()].includes(path); count++) path = `${stem}-${count}.ts`;
    paths.set(source, path);
  }
  return paths;
}

/** Converts DMDL texts, by absolute path, which share one name space. */
export function convertDmdl(sources: ReadonlyMap<string, string>, choices: TypeChoices): Conversion {
  const problems = new Problems();
  const definitions = [...sources].flatMap(([file, text]) => parseDmdl(file, text, problems));
  // After a syntax error, every use of that file's models would be reported too.
  const models = problems.errors.length === 0 ? resolveModels(definitions, problems) : [];
  if (problems.errors.length > 0) return { errors: problems.errors, warnings: [], files: new Map() };

  const names = new Names();
  const paths = outputPaths([...sources.keys()]);
  const modules = new Map<string, Module>();
  const moduleOf = ({ name: { at } }: Model): Module => {
    if (!modules.has(at.file)) modules.set(at.file, new Module(paths.get(at.file)!, names, moduleOf));
    return modules.get(at.file)!;
  };
  const fields = new Map<Model, readonly Field[]>();
  const knownFields = (model: Model): readonly Field[] => fields.get(model)!;

  for (const model of models) {
    const module = moduleOf(model);
    fields.set(model, fieldsOf(model.properties, layoutOf(model, problems), choices));
    module.add(
      writeModel(model, module, knownFields),
      ...writeReferences(model, module),
      ...writeFormats(model, knownFields(model), module, problems),
      ...writeMappings(model, module, knownFields),
    );
  }

  const warnings = [...problems.warnings.values()].sort(
    ({ at: a }, { at: b }) => a.file.localeCompare(b.file, 'en') || a.line - b.line,
  );
  return { errors: [], warnings, files: new Map([...modules.values()].map((module) => [module.path, module.text()])) };
}

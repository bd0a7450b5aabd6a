import { isUtf8 } from 'node:buffer';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { formatDiagnostics } from '../diagnostics/format.js';
import { counted } from '../diagnostics/wording.js';
import { convertDmdl } from './convert.js';
import type { TypeChoices } from './fields.js';

export interface DmdlOptions {
  readonly output: string;
  readonly long: TypeChoices['long'];
  readonly notNull?: boolean;
  readonly force?: boolean;
}

export type Outcome = 'success' | 'failed' | 'badConfiguration';

function refuse(message: string): Outcome {
  console.error(`dslc: ${message}`);
  return 'badConfiguration';
}

function dmdlFilesIn(path: string): string[] {
  if (!statSync(path).isDirectory()) return [resolve(path)];
  const names = readdirSync(path, { recursive: true, encoding: 'utf8' });
  return names.flatMap((name) => (/\.dmdl$/i.test(name) ? [resolve(path, name)] : []));
}

/** `dslc dmdl`. It writes nothing unless it can write everything. */
export function runDmdl(paths: readonly string[], { output, long, notNull, force }: DmdlOptions): Outcome {
  const missing = paths.find((path) => !existsSync(path) || dmdlFilesIn(path).length === 0);
  if (missing !== undefined)
    return refuse(`There is no DMDL at ${missing}. Name .dmdl files, or folders that hold them.`);

  const sources = new Map<string, string>();
  for (const file of paths.flatMap(dmdlFilesIn).sort()) {
    const bytes = readFileSync(file);
    if (!isUtf8(bytes)) return refuse(`${relative('.', file)} is not UTF-8. Save it as UTF-8 and try again.`);
    sources.set(file, new TextDecoder().decode(bytes));
  }

  const { errors, warnings, files } = convertDmdl(sources, { long, nullable: !notNull });
  if (errors.length > 0) {
    console.error(`${formatDiagnostics(errors)}\nFound ${counted(errors.length, 'error')}.`);
    return 'failed';
  }

  // The output is meant to be edited, so a second conversion must not undo that unasked.
  const targets = [...files].map(([path, text]) => ({ path: join(output, path), text }));
  const edited = targets.filter(({ path, text }) => existsSync(path) && readFileSync(path, 'utf8') !== text);
  if (edited.length > 0 && !force)
    return refuse(
      `This would replace ${edited.map(({ path }) => path).join(', ')}. Choose another folder, or pass --force.`,
    );

  for (const { at, message } of warnings)
    console.error(`${relative('.', at.file)}(${at.line},${at.column}): warning: ${message}`);
  for (const { path, text } of targets) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    console.log(`Wrote ${path}`);
  }
  if (targets.length === 0) console.log('The files define no models.');
  return 'success';
}

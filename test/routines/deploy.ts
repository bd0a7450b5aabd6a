import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { bin, Site } from '../runtime/operations/site.js';

/** Compiles a folder before a suite. `env` makes the commands find its batches. */
export function deploy(url: URL) {
  const [source, compiled] = [fileURLToPath(url), new Site().root];
  before(() => execFileSync(process.execPath, [bin('dslc'), 'compile', source, '-o', compiled]));
  return { source, compiled, env: { ASAKUSA_BATCHAPPS_HOME: compiled } };
}

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { compileFunction } from 'node:vm';
import * as sumida from '../../dsl/index.js';

/**
 * Evaluates a compiled batch's code and returns its exports. `sumida` is this very copy of the DSL, so values pass
 * freely between the batch and its host, wherever the batch is deployed. `path` must be absolute.
 */
export function loadBundle(path: string, source: string = readFileSync(path, 'utf8')): Record<string, unknown> {
  const module = { exports: {} };
  const require = (name: string): unknown => (name === 'sumida' ? sumida : createRequire(path)(name));
  const parameters = ['module', 'exports', 'require', '__filename', '__dirname'];
  compileFunction(source, parameters, { filename: path })(module, module.exports, require, path, dirname(path));
  return module.exports;
}

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** A program that .ci/install-services has put in the folder of this name. */
export function toolPath(folder: string, program: string): string {
  const path = join(process.env.SUMIDA_TOOLS ?? join(homedir(), '.cache/sumida-tools'), folder, 'bin', program);
  if (existsSync(path)) return path;
  throw new Error(`There is no ${path}. Run .ci/install-services.`);
}

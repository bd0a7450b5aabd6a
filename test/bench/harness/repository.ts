import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The absolute form of a path from the repository's root. */
export const inRepository = (path: string): string => join(fileURLToPath(new URL('../../..', import.meta.url)), path);

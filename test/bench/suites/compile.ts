import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inRepository } from '../harness/repository.js';
import type { Entry } from '../harness/types.js';
import { dslcCompile } from '../peers/sumida.js';
import { largeProject } from './large-project.js';

/** Both compilers get the same folder, with the examples' settings and the built package's types. */
const againstTsc = (name: string, writeSources: (folder: string) => void): Entry => ({
  group: 'Compiling',
  name,
  prepare({ scratch, out }) {
    const folder = join(scratch, name);
    mkdirSync(folder);
    writeSources(folder);
    const compilerOptions = {
      paths: { sumida: [inRepository('dist/types/dsl/index.d.ts')] },
      typeRoots: [inRepository('node_modules/@types')],
    };
    const tsconfig = { extends: inRepository('examples/tsconfig.json'), compilerOptions, exclude: ['**/*.test.ts'] };
    writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify(tsconfig));
    writeFileSync(join(folder, 'package.json'), JSON.stringify({ type: 'module' }));
    const tsc = [process.execPath, inRepository('node_modules/typescript/bin/tsc'), '--noEmit', '-p', folder];
    // With tsc first, the ratio says how many times longer dslc takes.
    return {
      contestants: [
        { name: 'tsc', command: tsc },
        { name: 'dslc', command: dslcCompile(folder, out) },
      ],
      outputs: [],
    };
  },
});

export const compileExample = againstTsc('example', (folder) =>
  cpSync(inRepository('examples/summarize-sales'), folder, { recursive: true }),
);

export const compileLargeProject = againstTsc('500-operators', (folder) => {
  for (const [file, text] of largeProject(500)) writeFileSync(join(folder, file), text);
});

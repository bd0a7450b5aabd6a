import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as sumida from '../../dsl/index.js';
import { scratchFolder } from '../scratch.js';

const TYPES = ['Group', 'GroupView', 'In', 'List', 'Master', 'Out', 'Result', 'Source', 'View'];

/** One line that imports the whole DSL. */
export const IMPORTS = `import { ${[...Object.keys(sumida), ...TYPES.map((name) => `type ${name}`)].join(', ')} } from 'sumida';`;

/** A folder with these files, outside any package, which goes when the tests end. */
export function workspace(files: Record<string, string>): string {
  const folder = scratchFolder('compiler');
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

/** A tsconfig.json without Node's types, which take longer to read than all the rest. */
export const TSCONFIG = JSON.stringify({
  compilerOptions: { target: 'ES2023', lib: ['ES2023'], module: 'Preserve', experimentalDecorators: true },
});

export const MODELS = `${IMPORTS}
@Model export class Sale { store!: string; item!: string; units!: Int; note!: string | null }
@Model export class Store { store!: string; name!: string }
@Model export class Total { store!: string; units!: Int }
`;

export const PRELUDE = `${IMPORTS} import { Sale, Store, Total } from './models.js';`;

/** A port's decorator argument. */
export const file = (name: string, options = '') =>
  `csv({ basePath: 'data', resourcePattern: '${name}.csv', ${options} })`;

/**
 * A jobflow `Flow` that has `sales` and the ports in `ports`, and runs `body`, in which `op` has the methods given.
 * By default it has one export, `out`, of sales.
 */
export function jobflow({ methods = '', ports = `@Export(${file('out')}) out!: Out<Sale>;`, body = '' }): string {
  return `class Ops {
${methods}
}
@JobFlow({ name: 'flow' })
class Flow extends FlowDescription {
  @Import(${file('sales')}) sales!: In<Sale>;
  ${ports}
  describe(): void {
    const op = operators(Ops);
    ${body}
  }
}`;
}

export const batch = (name: string, { decorators = '', body = 'this.run(Flow).soon();' } = {}) => `
@Batch({ name: '${name}' })
${decorators}
class Main extends BatchDescription {
  describe(): void {
    ${body}
  }
}`;

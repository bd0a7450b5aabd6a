import { spawn, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { batch, jobflow, MODELS, PRELUDE, TSCONFIG, workspace } from './workspace.js';

const DSLC = fileURLToPath(new URL('../../bin/dslc.cjs', import.meta.url));
const dslc = (cwd: string, ...args: string[]) =>
  spawnSync(process.execPath, [DSLC, ...args], { cwd, encoding: 'utf8' });

const source = (body: string) =>
  `${PRELUDE}\n${jobflow({ methods: '@Update tidy(sale: Sale): void {}', body })}${batch('daily')}`;
const GOOD = source('this.out.add(op.tidy(this.sales));');
const BAD = source('op.tidy(this.sales); this.out.add(this.sales);');
const project = (main: string) => ({ 'tsconfig.json': TSCONFIG, 'models.ts': MODELS, 'main.ts': main });

describe('dslc', () => {
  it('compiles a bare folder, with Node at hand, and replaces an earlier result whole', () => {
    const folder = workspace({
      'models.ts': MODELS,
      'main.ts': `import { EOL } from 'node:os'; setInterval(() => console.log(EOL), 1e6);\n${GOOD}`,
      'build/batchapps/daily/plan.json': '{}',
      'build/batchapps/daily/stale.txt': '',
    });
    expect(dslc(folder, 'compile')).to.include({
      status: 0,
      stdout: 'Compiled daily to build/batchapps/daily\n',
      stderr: '',
    });
    expect(readdirSync(join(folder, 'build/batchapps'))).to.eql(['daily']);
    expect(readdirSync(join(folder, 'build/batchapps/daily'))).to.eql([
      'arguments.cjs',
      'batch.cjs',
      'batch.cjs.map',
      'checksum',
      'plan.json',
    ]);
  });

  it('emits the plain plan with --no-optimise', () => {
    const folder = workspace(project(GOOD));
    expect(dslc(folder, 'compile', '.', '-o', 'plain', '--no-optimise').status).to.equal(0);
    expect(JSON.parse(readFileSync(join(folder, 'plain/daily/plan.json'), 'utf8')).jobflows[0].stages).to.have.length(
      2,
    );
  });

  it('shows an error with its source and its fix, and writes nothing', () => {
    const folder = workspace(project(BAD));
    const { status, stdout, stderr } = dslc(folder, 'compile');
    expect([status, stdout, existsSync(join(folder, 'build'))]).to.eql([1, '', false]);
    expect(stderr.split('\n')).to.eql([
      "main.ts(11,8): error SU3001: The output of 'tidy' is connected to nothing, so its records would be lost.",
      '   11 |     op.tidy(this.sales); this.out.add(this.sales);',
      '      |        ~~~~',
      '  Fix: Pass it to an operator or an export, or discard it on purpose with stop().',
      '',
      'Found 1 error.',
      '',
    ]);
  });

  it('leaves alone a folder that is not a compiled batch', () => {
    const folder = workspace({ ...project(GOOD), 'daily/notes.txt': 'mine' });
    const { status, stderr } = dslc(folder, 'compile', '-o', '.');
    expect(status).to.equal(2);
    expect(stderr).to.contain('daily is not a compiled batch');
    expect(readdirSync(join(folder, 'daily'))).to.eql(['notes.txt']);
  });

  it('exits with 2 for a missing folder, and 3 for a bad command line', () => {
    const folder = workspace({});
    const statuses = [['check', 'nowhere'], ['compile', '--fast'], [], ['--help']].map(
      (args) => dslc(folder, ...args).status,
    );
    expect(statuses).to.eql([2, 3, 3, 0]);
  });

  it('checks again when a source changes', async () => {
    const folder = workspace(project(BAD));
    const child = spawn(process.execPath, [DSLC, 'check', '--watch'], { cwd: folder });
    try {
      const seen: string[] = [];
      for await (const line of createInterface(child.stderr)) {
        seen.push(line);
        if (line === 'Watching for changes.') break;
      }
      expect(seen).to.contain('Found 1 error.');
      writeFileSync(join(folder, 'main.ts'), GOOD);
      const { value } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
      expect(value).to.equal('No errors in 2 files.');
    } finally {
      child.kill();
    }
  });
});

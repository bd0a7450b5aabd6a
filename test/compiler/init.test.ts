import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { scratchFolder } from '../scratch.js';

const dslc = fileURLToPath(new URL('../../bin/dslc.cjs', import.meta.url));

describe('dslc init', () => {
  let cwd;
  beforeEach(() => (cwd = scratchFolder('init')));

  const init = (...words) => spawnSync(process.execPath, [dslc, 'init', ...words], { cwd, encoding: 'utf8' });
  const read = (name) => readFileSync(join(cwd, name), 'utf8');
  const write = (name, text) => writeFileSync(join(cwd, name), text);

  it('creates a project in a new folder, and changes nothing the second time', () => {
    expect(init('new')).to.include({ status: 0 }).and.have.property('stdout').that.contains('npm install SUMIDA');
    const manifest = JSON.parse(read('new/package.json'));
    expect(manifest.scripts).to.have.keys('check', 'build', 'start', 'test');
    expect(manifest, 'a name that a registry would resolve').to.not.have.property('dependencies');
    expect(manifest.devDependencies['@types/node']).to.equal(`^${process.versions.node.split('.')[0]}`);
    expect(manifest.devDependencies).to.have.keys('@types/node', 'tsx');
    expect(init('new').stdout)
      .to.contain('Kept')
      .and.not.match(/Created|Added/);
  });

  it("keeps a project's own settings, scripts and versions", () => {
    const own = { name: 'mine', scripts: { test: 'vitest' }, dependencies: { sumida: 'file:s.tgz', tsx: '4.0.0' } };
    write('package.json', `\uFEFF${JSON.stringify(own, null, '\t')}`);
    write('tsconfig.json', '{}');
    expect(init().stdout)
      .to.contain('Kept your script "test"')
      .and.contain('experimentalDecorators')
      .and.contain('npm install\n');
    expect(read('tsconfig.json')).to.equal('{}');
    const manifest = JSON.parse(read('package.json'));
    expect(manifest).to.deep.include({ name: 'mine', dependencies: own.dependencies });
    expect(manifest.scripts).to.include({ test: 'vitest', build: 'dslc compile src' });
    expect(manifest.devDependencies).to.have.keys('@types/node');
    expect(read('package.json')).to.contain('\n\t"name"');
  });

  for (const name of [join('src', 'models.ts'), 'package.json'])
    it(`writes nothing if ${name} is in the way`, () => {
      mkdirSync(join(cwd, 'src'));
      write(name, 'mine');
      const { status, stderr } = init();
      expect(status).to.equal(2);
      expect(stderr).to.contain(name).and.contain('Nothing was written');
      expect(readdirSync(cwd, { recursive: true })).to.have.members(['src', name]);
      expect(read(name)).to.equal('mine');
    });
});

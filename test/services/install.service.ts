import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { followTutorial, shell } from '../docs/follow.js';
import { scratchFolder } from '../scratch.js';

const checkout = fileURLToPath(new URL('../..', import.meta.url));

describe('the packed package, outside the checkout', () => {
  let top, project;
  const run = (commands) =>
    shell(project, commands, {
      SUMIDA: join(top, 'sumida.tgz'),
      npm_config_audit: 'false',
      npm_config_prefer_offline: 'true',
    });

  before('follow the tutorial word for word', () => {
    top = scratchFolder('install');
    project = join(top, 'project');
    mkdirSync(project);
    shell(checkout, 'npm pack --pack-destination "$TOP"; mv "$TOP"/*.tgz "$TOP/sumida.tgz"', { TOP: top });
    followTutorial(project, run);
  });

  it('brings no driver, cloud SDK or native build', () => {
    const { peerDependencies } = JSON.parse(readFileSync(join(checkout, 'package.json'), 'utf8'));
    const { packages } = JSON.parse(readFileSync(join(project, 'package-lock.json'), 'utf8'));
    for (const name of Object.keys(peerDependencies)) expect(packages).to.not.have.property(`node_modules/${name}`);
    const files = readdirSync(join(project, 'node_modules'), { recursive: true });
    // On macOS, tsx brings a prebuilt fsevents.
    expect(files.filter((file) => /(\.node|binding\.gyp)$/.test(file) && !file.includes('fsevents'))).to.eql([]);
  });

  it('runs and tests an ESM project, as well as the CommonJS one of npm init', () => {
    const printed = run('npm pkg set type=module\nnpm test\nnpm run build\nnpx sumida run invoices --root data');
    expect(printed).to.match(/ pass 2\n/);
  });

  for (const version of [5, 6, 7])
    it(`has types for TypeScript ${version}, in both kinds of project, and compiles beside it`, () => {
      expect(run(`npm install -D typescript@${version}\nnpx tsc --version`)).to.contain(`Version ${version}.`);
      for (const type of ['commonjs', 'module']) run(`npm pkg set type=${type}\nnpx tsc`);
      expect(run('npm run check')).to.contain('No errors');
    });
});

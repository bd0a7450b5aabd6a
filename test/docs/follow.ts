import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { type Block, checkout, read, readPage } from './pages.js';

/** Runs shell commands as a user would type them, without the settings of the npm script that runs the tests. */
export function shell(cwd, commands, variables = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => name !== 'npm_config_local_prefix');
  const env = { ...Object.fromEntries(inherited), ...variables };
  const { status, stdout, stderr } = spawnSync('sh', ['-ec', commands], { cwd, env, encoding: 'utf8' });
  expect(status, `${commands}\n${stdout}${stderr}`).to.equal(0);
  return stdout;
}

/** Stands in for `npm install`, with links to this checkout and to some of its packages. */
export function linkPackages(folder, packages: string[] = []) {
  const link = (target, name) => symlinkSync(join(checkout, target), join(folder, 'node_modules', name));
  mkdirSync(join(folder, 'node_modules/.bin'), { recursive: true });
  link('.', 'sumida');
  for (const name of ['.bin/tsx', ...packages]) link(`node_modules/${name}`, name);
  const { bin } = JSON.parse(read('package.json'));
  for (const [name, script] of Object.entries(bin)) link(script, `.bin/${name}`);
}

/** Saves the files, passes the commands to `run`, and expects each `text` block in what the last ones printed. */
export function follow(blocks: Block[], folder, run) {
  let printed = '';
  for (const { path, language, text } of blocks) {
    if (path) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), `${text}\n`);
    } else if (language === 'sh') printed = run(text);
    else if (language === 'text') expect(printed, printed).to.contain(text);
    else throw new Error(`Nothing says where to save this:\n${text}`);
  }
  return printed;
}

export function followTutorial(folder, run) {
  const printed = follow(readPage('docs/tutorial.md').blocks, folder, run);
  expect(printed, 'the last command runs both tests').to.match(/ pass 2\n/);
  expect(readFileSync(join(folder, 'data/result/rejects.csv'), 'utf8')).to.contain('3,C1,ten');
}

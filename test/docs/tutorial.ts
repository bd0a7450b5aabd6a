import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'chai';

/** Runs shell commands as a user would type them, without the settings of the npm script that runs the tests. */
export function shell(cwd, commands, variables = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => name !== 'npm_config_local_prefix');
  const env = { ...Object.fromEntries(inherited), ...variables };
  const { status, stdout, stderr } = spawnSync('sh', ['-ec', commands], { cwd, env, encoding: 'utf8' });
  expect(status, `${commands}\n${stdout}${stderr}`).to.equal(0);
  return stdout;
}

/** Saves the tutorial's files, passes its commands to `run`, and checks what it says that they print. */
export function followTutorial(folder, run) {
  const page = readFileSync(new URL('../../docs/tutorial.md', import.meta.url), 'utf8');
  let printed = '';
  for (const [, path, language, text] of page.matchAll(/(?:Save as `(\S+)`:\n\n)?^```(\w+)\n(.*?)^```/gms)) {
    if (language === 'sh') printed = run(text);
    else if (language === 'text') expect(printed).to.contain(text);
    else {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text);
    }
  }
  expect(printed, 'the last command runs both tests').to.match(/ pass 2\n/);
  expect(readFileSync(join(folder, 'data/result/rejects.csv'), 'utf8')).to.contain('3,C1,ten');
}

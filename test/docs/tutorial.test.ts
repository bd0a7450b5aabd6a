import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { followTutorial, shell } from './tutorial.js';

const checkout = fileURLToPath(new URL('../..', import.meta.url));

describe('docs/tutorial.md', () => {
  it('works as written, with links to this checkout in place of npm install', function () {
    this.timeout(180_000);
    const folder = mkdtempSync(join(tmpdir(), 'sumida-tutorial-'));
    const link = (target, name) => symlinkSync(join(checkout, target), join(folder, 'node_modules', name));
    try {
      mkdirSync(join(folder, 'node_modules/.bin'), { recursive: true });
      link('.', 'sumida');
      link('node_modules/.bin/tsx', '.bin/tsx');
      const { bin } = JSON.parse(readFileSync(join(checkout, 'package.json'), 'utf8'));
      for (const [name, script] of Object.entries(bin)) link(script, `.bin/${name}`);
      followTutorial(folder, (commands) => shell(folder, commands.replace(/^npm install.*$/gm, '')));
    } finally {
      rmSync(folder, { recursive: true });
    }
  });
});

import { workspace } from '../compiler/workspace.js';
import { followTutorial, linkPackages, shell } from './follow.js';

describe('docs/tutorial.md', () => {
  it('works as written, with links to this checkout in place of npm install', function () {
    this.timeout(180_000);
    const folder = workspace({});
    linkPackages(folder);
    followTutorial(folder, (commands) => shell(folder, commands.replace(/^npm install.*$/gm, '')));
  });
});

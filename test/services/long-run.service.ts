import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect } from 'chai';
import { batchapps, bin, items, Site, until } from '../runtime/operations/site.js';

describe('a long run', () => {
  it('keeps its heartbeat going while user code spins', async () => {
    const site = new Site();
    const holder = await site.hold('copy');
    const lock = site.path(Object.keys(site.tree('out')).find((name) => name.endsWith('.lock')));
    fs.utimesSync(lock, 0, 0);
    await until(() => fs.statSync(lock).mtimeMs > 0);
    expect((await holder.release()).code).to.equal(0);
  });

  it('shows rows, throughput and time left on a terminal, and then clears them', () => {
    const rows = Array.from({ length: 3_000_000 }, (_, index) => `item${index},1`);
    const site = new Site({ 'in/items.csv': items(rows.join('\n')) });
    const env = {
      ...process.env,
      TERM: 'xterm',
      NODE: process.execPath,
      COMMAND: bin('yaess-batch'),
      APPS: batchapps(),
    };
    const command = '"$NODE" "$COMMAND" copy -B "$APPS" --plain --threads 1';
    const screen = execFileSync('script', ['-qec', command, '/dev/null'], { cwd: site.root, env, encoding: 'utf8' });
    expect(screen).to.match(/\[main\] █+░* \d+%, [\d,]+ rows, [\d,]+\/s, [^,]+ left/);
    expect(screen.split('\x1b[J').at(-1)).to.match(/^\[main\] Committed[^]*3,000,000[^]*Finished: SUCCESS/);
  });
});

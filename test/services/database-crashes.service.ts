import { expect } from 'chai';
import { AFTER, readyToPost, stateOf } from '../runtime/database/behaviour.js';
import { DatabaseSite } from '../runtime/database/database-site.js';
import { forEachOf } from '../runtime/operations/publishing.js';

describe('a jobflow with tables and a file', () => {
  it('has each row once after kill -9 at any file-system step and a rerun', async () => {
    const newSite = async () => readyToPost(await new DatabaseSite().withTables());
    const { stdout } = await (await newSite()).run('post', 0, { fault: { kind: 'trace' } });
    const steps = stdout.split('\n').filter((line) => line.startsWith('step '));
    // Once the history says that the run succeeded, another run is a new request.
    const last = steps.findLastIndex((step) => step.includes('.jsonl'));
    expect(steps.slice(0, last).join('\n')).to.contain('committed.json');
    await forEachOf([...steps.keys()].slice(0, last + 1), async (index) => {
      const site = await newSite();
      const { signal } = await site.start('yaess-batch', 'post', { fault: { kind: 'kill', at: index + 1 } }).done;
      expect(signal, steps[index]).to.equal('SIGKILL');
      await site.run('post');
      expect(await stateOf(site), steps[index]).to.eql(AFTER);
    });
  });
});

import { expect } from 'chai';
import { Site, until } from '../runtime/operations/site.js';
import { deploy } from './deploy.js';

const linesOf = (site, file) => site.read(file).trimEnd().split('\n');

describe('scripts and routines in a run', () => {
  const { env } = deploy(new URL('project', import.meta.url));

  it('orders scripts with jobflows, and shares one sequence among stages and threads', async () => {
    const site = new Site();
    const { stderr } = await site.run('night -A rows=40000 --threads 3', 0, { env });
    expect(stderr).to.include('fetched in fetch');
    expect(linesOf(site, 'trace')[1]).to.match(/^send true/);
    const numbers = linesOf(site, 'out/all.csv')
      .slice(1)
      .map((row) => Number(row.split(',')[1]));
    expect(numbers).to.eql(Array.from({ length: 80_000 }, (_, i) => i + 1));
  });

  it('resumes after a failed script, with the same "now" everywhere', async () => {
    const site = new Site({ broken: '' });
    const { stderr } = await site.run('night', 1, { env });
    expect(stderr).to.match(/Send\.run threw Error: no line\s+at batches\.ts:\d+/);
    await site.run('night --resume', 1, { env });
    site.remove('broken');
    await site.run('night --resume', 0, { env });
    expect(linesOf(site, 'trace').map((line) => line.split(' ')[0])).to.eql([
      'fetch',
      'send',
      'send',
      'send',
      'default',
    ]);
    const instants = (site.read('trace') + site.read('out/all.csv')).match(/\d{4}-\S+Z/g);
    expect(instants).to.have.length(10);
    expect(new Set(instants).size).to.equal(1);
    expect((await site.sumida('history night', 0, { env })).stdout).to.include('succeeded');
  });

  it('shows scripts, and runs none in a dry run', async () => {
    const site = new Site();
    const say = async (line) => (await site.sumida(line, 0, { env })).stdout;
    expect(await say('list jobflow night')).to.match(/send +Send \(script\) +number/);
    expect(await say('list parameter night')).to.include('rows');
    expect(await say('explain night'))
      .to.include('Script send, after number')
      .and.include('Numeric.sequence');
    const { stdout, stderr } = await site.run('night --dry-run', 0, { env });
    expect(stdout + stderr)
      .to.match(/fetch +run +\(script\)/)
      .and.include('Unless a script makes it');
    expect(site.has('trace')).to.equal(false);
  });

  for (const [how, message] of [
    ['exit', 'never finished'],
    ['hang', 'never finished'],
    ['stray', 'not awaited'],
  ]) {
    it(`fails and retries a script that does not end well: ${how}`, async () => {
      const site = new Site();
      expect((await site.run(`act -A how=${how}`, 1, { env })).stderr).to.include(message);
      expect(site.read('trace').match(/attempt \d+/g)).to.eql(['attempt 1', 'attempt 1']);
    });
  }

  it('keeps all that a script prints, and does not wait for its timers', async () => {
    expect((await new Site().run('act -A how=print', 0, { env })).stdout.match(/^\d+$/gm)).to.have.length(5000);
    await new Site().run('act -A how=linger', 0, { env });
  });

  for (const how of ['wait', 'spin']) {
    it(`stops a script on a signal: ${how}`, async () => {
      const site = new Site();
      const { child, done } = site.start('yaess-batch', `act -A how=${how}`, { env });
      await until(() => site.has('trace'));
      child.kill('SIGTERM');
      const { code, stdout, stderr } = await done;
      expect(code, stderr).to.equal(1);
      expect(stdout + stderr).to.include('cancelled');
      expect(site.read('trace').includes('tidied')).to.equal(how === 'wait');
    });
  }
});

describe('examples/routines', () => {
  const { env } = deploy(new URL('../../examples/routines', import.meta.url));

  it('prints the title, with the library bundled', async () => {
    expect((await new Site().run('example.routines', 0, { env })).stdout).to.match(/^Mighty Critical Strike\n/);
  });
});

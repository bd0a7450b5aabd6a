import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { expect } from 'chai';
import { Distcp } from 'sumida/run';
import { toolPath } from '../bench/harness/tools.js';
import { failure, lines, mirror, randomTree, seeded, snapshot } from '../runtime/apps/trees.js';
import { Site, until } from '../runtime/operations/site.js';
import { type SeaweedFs, startSeaweedFs } from './seaweedfs.js';

const FLAGS = '-update -delete -deleteEmptyParentDirectories';
const files = (count, text) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`from/${n % 9}/${n}`, `${text} ${n}`]));
const contents = (site, folder) =>
  Object.entries(site.tree(folder)).map(([path, text]) => [path.slice(folder.length), text]);

describe('distcp on disk', () => {
  it('leaves random trees as rsync does', async () => {
    const [site, random] = [new Site(), seeded(11)];
    for (let round = 0; round < 25; round++) {
      randomTree(site.path('from'), random);
      await mirror('from', 'ours').allowEmptySource().run({ cwd: site.root });
      // Without --checksum, rsync misses the changes that keep both size and time.
      execFileSync(toolPath('rclone', 'rsync'), ['-a', '--delete', '--checksum', 'from/', 'theirs'], {
        cwd: site.root,
      });
      expect(snapshot(site.path('ours'))).to.eql(snapshot(site.path('theirs')));
      site.remove('from');
    }
  });

  it('loses nothing to kill -9, and does not copy finished files again', async () => {
    const [old, fresh] = [files(1200, 'old'), files(1200, 'new')];
    const inTarget = (name) => name.replace('from', 'to');
    const site = new Site({
      ...fresh,
      ...Object.fromEntries(Object.entries(old).map(([name, text]) => [inTarget(name), text])),
      'to/extra': '',
    });
    const inodes = new Map();
    for (const watched of ['to/0/0', 'to/3/3']) {
      const { child, done } = site.start('sumida', `run distcp ${FLAGS} from to --threads 1`);
      await until(() => site.read(watched).startsWith('new'));
      child.kill('SIGKILL');
      expect((await done).signal).to.equal('SIGKILL');
      expect(site.has('to/extra')).to.equal(true);
      for (const name of Object.keys(fresh)) {
        const [text, { ino }] = [site.read(inTarget(name)), fs.statSync(site.path(inTarget(name)))];
        expect(text).to.be.oneOf([old[name], fresh[name]]);
        if (text === fresh[name] && !inodes.has(name)) inodes.set(name, ino);
      }
    }
    expect((await site.json('history'))[0].status).to.equal('interrupted');
    await site.sumida(`run distcp ${FLAGS} from to`);
    expect(contents(site, 'to')).to.eql(contents(site, 'from'));
    for (const [name, inode] of inodes) expect(fs.statSync(site.path(inTarget(name))).ino).to.equal(inode);
  });
});

describe('distcp with S3', () => {
  let server: SeaweedFs;
  let site: Site;
  const url = (key) => `s3://${server.bucket}/${key}`;
  const at = (key) => ({ bucket: server.bucket, key });
  const run = (app) => app.run({ cwd: site.root, env: server.env });
  before(async () => void (server = await startSeaweedFs()));
  beforeEach(() => void (site = new Site()));
  after(() => server?.stop());

  it('takes over a thousand files up, across and down, and then only the changes', async () => {
    site.write({
      ...files(1010, 'one'),
      'from/売上 a+b%20?#.csv': 'odd',
      'from/empty': '',
      'from/large': randomBytes(9e6).toString('hex'),
    });
    await server.s3.put(at('up-neighbour/x'), 'theirs');
    const hops = [
      ['from', url('up')],
      [url('up/'), url('across')],
      [url('across'), 'to'],
    ];
    for (const [from, to] of hops) await site.sumida(`run distcp ${from} ${to}`, 0, { env: server.env });
    expect(contents(site, 'to')).to.eql(contents(site, 'from'));
    expect((await run(new Distcp('from', url('up')))).jobflows[0].stages[0].records).to.equal(0);

    site.write({ 'from/0/0': 'two 0', 'from/large': `${site.read('from/large').slice(0, -1)}!` });
    fs.utimesSync(site.path('from/0/0'), 1, 1);
    site.remove('from/1/1');
    site.remove('.sumida');
    for (const [from, to] of hops) {
      const sync = () => new Distcp(from, to).update().delete();
      expect((await failure(run(new Distcp(from, to)))).message).to.include('- 0/0');
      const simulated = lines(await run(sync().simulate()));
      expect(simulated).to.have.members(['update 0/0', 'update large', 'delete 1/1']);
      expect(lines(await run(sync()))).to.eql(simulated);
    }
    expect(contents(site, 'to')).to.eql(contents(site, 'from'));
    expect(await server.s3.head(at('up-neighbour/x'))).to.include({ size: 6 });
  });

  it('follows a file that becomes a folder, and back', async () => {
    for (const tree of [{ 'from/a': '1' }, { 'from/a/b': '2' }, { 'from/a': '3' }]) {
      site.write(tree);
      await run(mirror('from', url('swap')));
      await run(mirror(url('swap'), 'to'));
      expect(contents(site, 'to')).to.eql(contents(site, 'from'));
      site.remove('from');
    }
  });

  it('refuses links, a missing source and a target inside its source', async () => {
    site.write({ 'from/a': '1' });
    fs.symlinkSync('a', site.path('from/link'));
    expect((await failure(run(new Distcp('from', url('links'))))).message).to.include('- link');
    expect(lines(await run(new Distcp('from', url('links')).skipLinks()))).to.eql(['copy a']);
    expect((await failure(run(mirror(url('nothing'), 'from')))).exitCode).to.equal(2);
    expect((await failure(run(mirror(url('links'), url('links/in'))))).exitCode).to.equal(2);
  });

  it('aborts the upload that a killed run left open, and no other', async () => {
    site.write({ 'from/large': 'x'.repeat(40e6) });
    const theirs = await server.s3.startUpload(at('killed/theirs'));
    const { child, done } = site.start('sumida', `run distcp from ${url('killed')}`, { env: server.env });
    await until(
      () =>
        site.has('.sumida/distcp') &&
        fs
          .readdirSync(site.path('.sumida/distcp'))
          .some((name) => name.endsWith('.json') && site.read(`.sumida/distcp/${name}`)),
    );
    child.kill('SIGKILL');
    await done;
    expect(await server.s3.head(at('killed/large'))).to.equal(undefined);
    await run(new Distcp('from', url('killed')));
    expect(await server.s3.listUploads(at('killed/'))).to.eql([theirs]);
  });
});

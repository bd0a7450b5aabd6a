import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect } from 'chai';
import { INPUT, OLD } from '../runtime/operations/publishing.js';
import { items } from '../runtime/operations/site.js';
import { S3Site, sharedServer } from './s3-site.js';

describe('S3 mounts', () => {
  before(sharedServer);

  it('reads, and deletes, more keys than a page holds', async () => {
    const numbers = Array.from({ length: 1050 }, (_, index) => String(index).padStart(4, '0'));
    const files = Object.fromEntries(numbers.map((number) => [`in/item${number}.csv`, items(`n${number},1`)]));
    const site = await S3Site.open(['in', 'work'], { ...files, 'in/other.csv': 'no', 'in/items/deeper.csv': 'no' });
    await site.run('pair --flow first');
    expect(await site.files('work')).to.deep.equal({ 'work/first.csv': items(...numbers.map((n) => `n${n},1`)) });

    const old = Object.fromEntries(numbers.map((number) => [`a/archive/${number[3]}/${number}`, '']));
    const swept = await S3Site.open(['a'], { ...old, 'a/archives': 'stays', 'in/items.csv': INPUT });
    await swept.run('publish');
    expect(await swept.files('a')).to.have.all.keys('a/archives', 'a/items.csv', 'a/part-00000.csv');
  });

  it('reads and writes a file of several parts', async () => {
    const text = items(Array.from({ length: 200_000 }, (_, index) => `${'x'.repeat(90)},${index}`).join('\n'));
    const site = await S3Site.open(['in', 'out'], { 'in/items.csv': text });
    await site.run('copy');
    expect((await site.files('out'))['out/items.csv'] === text).to.equal(true);
    expect((await (await sharedServer()).s3.head(site.at('out/items.csv'))).etag).to.match(/-3$/);
    expect(site.scratch()).to.deep.equal([]);
  });

  it('takes odd characters in names as they are', async () => {
    const name = 'a b+c%2F?#&<売>';
    const site = await S3Site.open(['in', 'out'], { [`in/${name}.csv`]: INPUT });
    await site.run(['copy', '-A', `file=${name}`, '-A', `as=${name}`]);
    expect(await site.files('out')).to.deep.equal({ [`out/${name}.csv`]: INPUT });
  });

  it('unpacks by the name of a key, and gives the same @FileName as a local folder would', async () => {
    const site = await S3Site.open(['in', 'out'], {
      'in/2026/a.csv.gz': gzipSync(items('a,1')),
      'in/2026/04/b.csv': items('b,2'),
      'in/2026/empty.csv': items(),
    });
    const compiled = await site.start('dslc', ['compile', join(import.meta.dirname, 's3-project'), '-o', 'apps']).done;
    expect(compiled.code, compiled.stderr).to.equal(0);
    await site.run('sources -B apps');
    expect(await site.files('out')).to.deep.equal({
      'out/sources.csv': 'name,source\nb,in/2026/04/b.csv\na,in/2026/a.csv.gz\n',
    });
  });

  it('names the object in errors', async () => {
    const site = await S3Site.open(['in'], { 'in/items.csv': items('a,1', 'b,many') });
    const { stderr } = await site.run('copy', 1);
    expect(stderr).to.include(site.url('in/items.csv')).and.not.include('scratch');
    expect((await site.run('copy -A file=item', 1)).stderr).to.include('The nearest name there is items.csv');
    expect((await site.run('copy --mount in=s3://absent/in', 1)).stderr).to.include('there is no such bucket');
  });

  it('keeps credentials out of the log and the history', async () => {
    const { AWS_SECRET_ACCESS_KEY: secret, AWS_ACCESS_KEY_ID: id } = (await sharedServer()).env;
    const site = await S3Site.open(['in', 'out'], { 'in/items.csv': items(`say ${secret},1`) });
    const good = await site.run(`copy -V AWS_SECRET_ACCESS_KEY=${secret}`, 0, {
      env: { AWS_SECRET_ACCESS_KEY: 'stale' },
    });
    const bad = await site.run('copy', 1, { env: { AWS_SECRET_ACCESS_KEY: 'mistyped' } });
    expect(good.stderr).to.include('***');
    expect(bad.stderr).to.include('the secret key is wrong');
    expect(JSON.stringify([good, bad, site.tree('.sumida')])).not.to.match(new RegExp(`${secret}|${id}|mistyped`));
  });

  it('lists what a dry run would do, and changes nothing', async () => {
    const site = await S3Site.open(['in', 'a', 'b'], { ...OLD, 'in/items.csv': INPUT });
    const { stdout, stderr } = await site.run('publish -D dryRun', 0, { s3Fault: { kind: 'trace' } });
    expect(stdout).not.to.include('step ');
    for (const name of ['in/items.csv', 'b/total.csv', 'a/old-1.csv'])
      expect(stdout + stderr).to.include(site.url(name));
  });

  it('resumes, unless a committed output has changed', async () => {
    const site = await S3Site.open(['in', 'work', 'out'], { 'in/items.csv': INPUT });
    await site.run('three -A stamp=x', 1);
    await site.put({ 'in/second.csv': INPUT });
    await site.run('three --resume');
    expect((await site.json('history')).map(({ status }) => status)).to.deep.equal(['succeeded', 'failed']);
    expect(await site.files('out')).to.deep.equal({ 'out/third.csv': INPUT });

    await site.put({ 'in/second.csv': items('throw this,1') });
    await site.run('three -A stamp=x', 1);
    await site.put({ 'work/x.csv': INPUT.replace('2', '7') });
    expect((await site.run('three --resume', 2)).stderr).to.include(`${site.url('work/x.csv')} has changed`);
  });

  it('carries a state from one machine to the next', async () => {
    const site = await S3Site.open(['in', 'state', 'out'], { 'in/items.csv': items('a,0', 'b,0') });
    await site.run('invoice -A date=2026-04-01');
    const other = site.elsewhere();
    await other.run('invoice -A date=2026-04-02');
    expect((await site.files('out'))['out/2026-04-02.csv']).to.equal(items('a,3', 'b,4'));
    expect((await other.json('state')).map(({ status }) => status)).to.deep.equal(['ok', 'ok']);
    await other.sumida(['state', 'reset', site.url('state/last.csv.generations.json'), '--from', '2026-04-02']);
    expect(await other.json('state')).to.have.length(1);
  });
});

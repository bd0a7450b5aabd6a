import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { bin, items, Site } from '../operations/site.js';

describe('the AWS SDK', () => {
  it('is not loaded by a run that has only local paths', async () => {
    const site = new Site({ 'in/items.csv': items('a,1') });
    const { stderr } = await site.run('copy', 0, { env: { NODE_DEBUG: 'module' } });
    expect(stderr).to.include('node:fs').and.not.include('@aws-sdk');
  });

  it('is asked for by name where it is not installed', () => {
    const site = new Site();
    for (const name of ['bin', 'dist/sumida.cjs', 'package.json']) {
      fs.cpSync(join(bin('sumida'), '../..', name), site.path(name), { recursive: true });
    }
    const env = { AWS_ENDPOINT_URL_S3: 'http://127.0.0.1:1', AWS_EC2_METADATA_DISABLED: 'true' };
    const words = ['bin/sumida.cjs', 'transaction', 'list', 's3://bucket/prefix'];
    expect(() => execFileSync(process.execPath, words, { cwd: site.root, env, stdio: 'pipe' })).to.throw(
      'npm install @aws-sdk/client-s3',
    );
  });
});

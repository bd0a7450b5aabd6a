import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect } from 'chai';
import { Site } from '../operations/site.js';

// Amazon's S3 stores such keys, but servers that are built on folders do not, so a mock lists them.
describe('distcp with odd object keys', () => {
  const site = new Site({ 'empty/a': '' });
  const keys = ['../up', '/rooted', 'a/./b', 'a//b', 'both', 'both/inner'];
  const methods = new Set();
  const server = createServer((request, response) => {
    methods.add(request.method);
    const objects = keys.map((key) => `<Contents><Key>p/${key}</Key><Size>0</Size><ETag>"e"</ETag></Contents>`);
    response.end(`<ListBucketResult>${objects.join('')}</ListBucketResult>`);
  });
  const distcp = (line, code) => {
    const endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const env = {
      AWS_ENDPOINT_URL_S3: endpoint,
      AWS_ACCESS_KEY_ID: 'test-id',
      AWS_SECRET_ACCESS_KEY: 'test-secret',
      AWS_EC2_METADATA_DISABLED: 'true',
    };
    return site.sumida(`run distcp ${line}`, code, { env });
  };
  before(() => once(server.listen(0, '127.0.0.1'), 'listening'));
  after(() => server.close());

  it('names them all, and writes nothing', async () => {
    const { stderr } = await distcp('s3://bucket/p deep/to', 1);
    for (const key of keys.slice(0, -1)) expect(stderr).to.include(`- ${key}\n`);
    expect(site.has('deep')).to.equal(false);
  });

  it('would not delete by a key that a server could take for another', async () => {
    const { stdout } = await distcp('empty s3://bucket/p -delete -simulate', 0);
    expect(stdout.match(/^delete .*/gm)).to.have.members(['delete both', 'delete both/inner']);
    expect([...methods]).to.eql(['GET']);
  });
});

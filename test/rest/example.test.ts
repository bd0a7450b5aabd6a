import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect } from 'chai';
import { deploy } from '../routines/deploy.js';
import { Site } from '../runtime/operations/site.js';

describe('examples/rest-orders', () => {
  const { source, env } = deploy(new URL('../../examples/rest-orders', import.meta.url));
  let server, url;
  before(async () => {
    server = spawn(process.execPath, [`${source}/server.js`, '0'], { env: { ORDERS_TOKEN: 'let-me-in' } });
    url = String(await once(server.stdout, 'data')).trim();
  });
  after(() => server.kill());
  const run = (site, token, code) =>
    site.run('example.restOrders', code, { env: { ...env, TZ: 'UTC', ORDERS_URL: url, ORDERS_TOKEN: token } });

  it("writes today's file", async () => {
    const site = new Site();
    const { stderr } = await run(site, 'let-me-in', 0);
    const today = stderr.slice(0, 10).replaceAll('-', '');
    expect(site.tree('output')).to.eql({
      [`output/orders_${today}.csv`]:
        'OrderID,Customer,TotalAmount,OrderDate\n101,John Doe,250.75,2025-01-10\n102,Jane Smith,120.50,2025-01-09\n',
    });
  });

  it('writes nothing with a wrong token', async () => {
    const site = new Site();
    expect((await run(site, 'guess', 1)).stderr).to.include('401 Unauthorized');
    expect(site.tree('output')).to.eql({});
  });
});

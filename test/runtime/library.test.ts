import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { workspace } from '../compiler/workspace.js';

// The code for S3 is loaded on first use. This server refuses every request.
const SCRIPT = `import { createServer } from 'node:http';
import { Distcp } from 'sumida/run';
const server = createServer((_, response) => response.writeHead(403).end()).listen(0, '127.0.0.1', async () => {
  process.env.AWS_ENDPOINT_URL = 'http://127.0.0.1:' + server.address().port;
  await new Distcp('from', 's3://bucket/to').run().catch((error) => console.log(error.message));
  process.exit();
});`;

describe('the library under a loader', () => {
  for (const type of ['commonjs', 'module'])
    it(`knows the errors of the parts that it loads later, in a project of type ${type}`, () => {
      const cwd = workspace({ 'package.json': JSON.stringify({ type }), 'main.ts': SCRIPT, 'from/a': '' });
      mkdirSync(join(cwd, 'node_modules'));
      symlinkSync(fileURLToPath(new URL('../..', import.meta.url)), join(cwd, 'node_modules/sumida'), 'junction');
      const env = {
        HOME: cwd,
        AWS_ACCESS_KEY_ID: 'key-id',
        AWS_SECRET_ACCESS_KEY: 'secret-key',
        AWS_EC2_METADATA_DISABLED: 'true',
      };
      const printed = execFileSync(process.execPath, [createRequire(import.meta.url).resolve('tsx/cli'), 'main.ts'], {
        cwd,
        env,
        encoding: 'utf8',
      });
      expect(printed).to.match(/^Cannot write s3:.*access is denied.*\n$/);
    });
});

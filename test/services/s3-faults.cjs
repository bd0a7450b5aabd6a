// Preloaded into a command, to break its requests that change a bucket. S3_FAULT holds JSON:
//   kind    'kill' (just before the request), 'trace' (list them on stdout), 'refuse' (it and all later ones fail),
//           or 'lose' (it arrives, but its answer does not)
//   at      the number of the request, or
//   before  a pattern for it, such as 'POST .*total.csv.*uploadId'
//   host    a name for this machine
const { writeSync } = require('node:fs');
const http = require('node:http');
const os = require('node:os');

const { kind, at, before, host } = JSON.parse(process.env.S3_FAULT);
if (host) os.hostname = () => host;

const { request } = http;
let steps = 0;
let started = false;
http.request = (options, answer) => {
  if (['GET', 'HEAD'].includes(options.method)) return request(options, answer);
  const line = `${options.method} ${options.path}${options.headers['if-match'] ? ' if-match' : ''}`;
  if (kind === 'trace') writeSync(1, `step ${line}\n`);
  const first = !started && (++steps === at || (before !== undefined && new RegExp(before).test(line)));
  started ||= first;
  if (started && kind === 'kill') process.kill(process.pid, 'SIGKILL');
  if (started && kind === 'refuse') throw new Error('The network is down');
  if (!first || kind !== 'lose') return request(options, answer);
  const sent = request(options, (response) => {
    response.resume();
    sent.emit('error', Object.assign(new Error('socket hang up'), { code: 'ECONNRESET' }));
  });
  return sent;
};

// Preloaded into a command, to break its main thread's changes to the file system. FAULT holds JSON:
//   kind    'kill', 'trace' (list the steps on stdout), or an error code that every step then fails with
//   at      the number of the step at which it starts, or
//   before  a pattern for that step, such as 'rename .*total.csv$'
const fs = require('node:fs');
const { isMainThread } = require('node:worker_threads');

const { kind, at, before } = JSON.parse(process.env.FAULT);
const { writeFileSync, writeSync, openSync } = fs;
const paths = new Map();
let steps = 0;
let started = false;

function step(name, [target, second]) {
  const line = [name, paths.get(target) ?? target, ...(name === 'rename' ? [second] : [])].join(' ');
  if (kind === 'trace') return writeSync(1, `step ${line}\n`);
  started ||= ++steps === at || (before !== undefined && new RegExp(before).test(line));
  if (!started) return;
  // A full disk still lets files be removed.
  if (kind === 'ENOSPC' && ['unlink', 'rmdir'].includes(name)) return;
  if (name === 'writeFile' || name === 'appendFile')
    writeFileSync(target, second.slice(0, second.length / 2), { flag: name[0] });
  if (kind === 'kill') process.kill(process.pid, 'SIGKILL');
  throw Object.assign(new Error(`${kind}: ${line}`), { code: kind, syscall: name });
}

if (isMainThread) {
  let depth = 0;
  for (const method of [
    'mkdirSync',
    'writeFileSync',
    'appendFileSync',
    'renameSync',
    'unlinkSync',
    'rmdirSync',
    'chmodSync',
    'fsync',
  ]) {
    const original = fs[method];
    fs[method] = (...parameters) => {
      if (depth === 0) step(method.replace('Sync', ''), parameters);
      depth++;
      try {
        return original(...parameters);
      } finally {
        depth--;
      }
    };
  }
  fs.openSync = (path, ...rest) => {
    const descriptor = openSync(path, ...rest);
    paths.set(descriptor, path);
    return descriptor;
  };
}

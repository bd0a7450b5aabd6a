import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { atExit, scratchFolder } from '../../scratch.js';

export const here = dirname(fileURLToPath(import.meta.url));
export const bin = (name) => join(here, '../../../bin', `${name}.cjs`);

const scratch = scratchFolder('operations');
fs.chmodSync(scratch, 0o755);
const children = new Set<ReturnType<typeof spawn>>();
atExit(() => children.forEach((child) => child.kill('SIGKILL')));

/** The batches of project/, compiled once for all the tests. */
export function batchapps() {
  const folder = join(scratch, 'batchapps');
  if (!fs.existsSync(folder))
    execFileSync(process.execPath, [bin('dslc'), 'compile', join(here, 'project'), '-o', folder], { stdio: 'pipe' });
  return folder;
}

export const items = (...rows) => ['name,amount', ...rows, ''].join('\n');

export async function until(condition, seconds = 30) {
  for (const deadline = Date.now() + 1000 * seconds; !condition(); await sleep(5)) {
    if (Date.now() > deadline) throw new Error(`Never came true: ${condition}`);
  }
}

/** A working directory in which the real commands run. */
export class Site {
  readonly root = fs.mkdtempSync(join(scratch, 'site-'));

  constructor(files: Record<string, string> = {}) {
    this.write(files);
  }

  path = (name) => join(this.root, name);
  has = (name) => fs.existsSync(this.path(name));
  read = (name) => fs.readFileSync(this.path(name), 'utf8');
  remove = (name) => fs.rmSync(this.path(name), { recursive: true });

  write(files: Record<string, string>) {
    for (const [name, text] of Object.entries(files)) {
      fs.mkdirSync(dirname(this.path(name)), { recursive: true });
      fs.writeFileSync(this.path(name), text);
    }
  }

  /** Every file's text, and every empty folder, below these folders. Work folders are included. */
  tree(...folders) {
    const entries = (name) => {
      if (!fs.lstatSync(this.path(name)).isDirectory()) return [[name, this.read(name)]];
      const names = fs.readdirSync(this.path(name));
      return names.length === 0 ? [[name, null]] : names.flatMap((child) => entries(`${name}/${child}`));
    };
    return Object.fromEntries(folders.filter(this.has).flatMap(entries));
  }

  /** `line` is split at spaces, unless it is a list. `fault` is described in faults.cjs. */
  start(command, line, { env = {}, fault = undefined, cwd = '.' } = {}) {
    const preload = fault ? ['--require', join(here, 'faults.cjs')] : [];
    const words = Array.isArray(line) ? line : line.split(' ').filter(Boolean);
    const child = spawn(process.execPath, [...preload, bin(command), ...words], {
      cwd: this.path(cwd),
      env: { PATH: process.env.PATH, ASAKUSA_BATCHAPPS_HOME: batchapps(), FAULT: JSON.stringify(fault), ...env },
    });
    children.add(child);
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'])
      child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    const done = new Promise<{ code; signal; stdout; stderr }>((resolve) =>
      child.on('close', (code, signal) => {
        children.delete(child);
        resolve({ code, signal, ...output });
      }),
    );
    return { child, output, done };
  }

  /** Runs `yaess-batch`, and checks its exit code. */
  run = (line, code = 0, options = {}) => this.expectExit('yaess-batch', line, code, options);
  sumida = (line, code = 0, options = {}) => this.expectExit('sumida', line, code, options);
  json = async (line) => JSON.parse((await this.sumida(`${line} --json`)).stdout);

  /** Runs a batch that dies just before its first file-system step to match `before`. */
  async crash(line, before, options = {}) {
    const { signal, stderr } = await this.start('yaess-batch', line, { ...options, fault: { kind: 'kill', before } })
      .done;
    expect(signal, stderr).to.equal('SIGKILL');
  }

  /** Starts a batch whose first item keeps it in a loop until `release`. */
  async hold(line, options = {}) {
    this.write({ 'in/items.csv': items('meet held release,1') });
    const running = this.start('yaess-batch', line, options);
    await until(() => this.has('held'));
    return { ...running, release: () => (this.write({ release: '' }), running.done) };
  }

  private async expectExit(command, line, code, options) {
    const result = await this.start(command, line, options).done;
    expect(result.code, `${command} ${line}\n${result.stderr}`).to.equal(code);
    return result;
  }
}

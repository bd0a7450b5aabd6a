import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { Contestant } from './types.js';

export interface Measurement {
  readonly seconds: number;
  /** Of the largest single process. Null without time(1). */
  readonly peakBytes: number | null;
}

// Node cannot ask for a child's resource usage, so time(1) reports the kernel's figure, in the same way for everyone.
const TIME = '/usr/bin/time';
const meter =
  process.platform === 'darwin'
    ? { command: [TIME, '-l'], pattern: /(\d+) +maximum resident set size/, unit: 1 }
    : {
        command: [TIME, '-f', '%U user %S sys, peak resident KiB: %M'],
        pattern: /peak resident KiB: (\d+)/,
        unit: 1024,
      };

export const measuresMemory = existsSync(TIME);

/** Runs a contestant from start to exit, and throws with what it printed if it fails. */
export async function measure({ name, command, env }: Contestant, cwd: string, cpu = false): Promise<Measurement> {
  const [program, ...args] = measuresMemory ? [...meter.command, ...command] : command;
  const started = performance.now();
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
  let printed = '';
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', (text) => (printed += text));
  const [code, signal] = await once(child, 'close');
  const seconds = (performance.now() - started) / 1000;
  if (code !== 0) throw new Error(`${name} ended with ${signal ?? `exit code ${code}`}:\n${printed.slice(-4000)}`);
  const peak = meter.pattern.exec(printed);
  const used = /([\d.]+) user +([\d.]+) sys/.exec(printed);
  if (cpu && !used) throw new Error(`Processor time needs ${TIME}.`);
  return {
    seconds: cpu ? Number(used![1]) + Number(used![2]) : seconds,
    peakBytes: peak && Number(peak[1]) * meter.unit,
  };
}

import { execFileSync } from 'node:child_process';
import { createCipheriv } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inRepository } from '../harness/repository.js';
import { toolPath } from '../harness/tools.js';
import type { Bench, Contestant, Entry } from '../harness/types.js';

/** The trees have their full size at this many `--rows`, and scale with them. */
const FULL_ROWS = 10_000_000;
const FILES_PER_FOLDER = 100;

const smallFiles = (scale: number): number[] =>
  Array.from({ length: Math.ceil(20_000 * scale) }, (_, index) => 512 + ((index * 7919) % 7680));
const largeFiles = (scale: number): number[] => Array(4).fill(Math.ceil(256 * 2 ** 20 * scale));

function writeTree(root: string, sizes: readonly number[]): void {
  const noise = createCipheriv('aes-128-ctr', Buffer.alloc(16), Buffer.alloc(16));
  sizes.forEach((size, index) => {
    const folder = join(root, `folder-${Math.floor(index / FILES_PER_FOLDER)}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `file-${index}.bin`), noise.update(Buffer.alloc(size)));
  });
}

/** Both keep the files' times, delete what the source lacks, and leave new files unsynced. */
const againstRclone = (name: string, sizesAt: (scale: number) => number[], rerun = false): Entry => ({
  group: 'Copying',
  name,
  prepare({ rows, scratch, out, limits }: Bench) {
    const source = join(scratch, `${name}-source`);
    writeTree(source, sizesAt(rows / FULL_ROWS));
    const targetOf = (tool: string): string => (rerun ? join(scratch, `${name}-${tool}`) : out);
    const flags = [
      '-update',
      '-delete',
      '-deleteEmptyParentDirectories',
      '-preserve',
      ...(limits.threads ? ['--threads', String(limits.threads)] : []),
    ];
    const contestants: Contestant[] = [
      {
        name: 'Sumida',
        command: [
          process.execPath,
          inRepository('bin/sumida.cjs'),
          'run',
          'distcp',
          ...flags,
          source,
          targetOf('Sumida'),
        ],
      },
      { name: 'rclone', command: [toolPath('rclone', 'rclone'), 'sync', '--config', '', source, targetOf('rclone')] },
    ];
    for (const {
      command: [program, ...words],
    } of rerun ? contestants : [])
      execFileSync(program, words, { cwd: scratch, stdio: 'pipe' });
    // Otherwise the system would write all this back during somebody's timed run.
    execFileSync('sync');
    return {
      contestants,
      outputs: [],
      check: (tool) => void execFileSync('diff', ['-rq', source, targetOf(tool.name)], { stdio: 'inherit' }),
    };
  },
});

export const DISTCP = [
  againstRclone('small-files', smallFiles),
  againstRclone('large-files', largeFiles),
  againstRclone('no-change', smallFiles, true),
];

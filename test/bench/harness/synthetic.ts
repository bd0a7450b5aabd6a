import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { flush } from './race.js';
import { avalanche } from './records.js';

const DAY = 86_400_000;
const SYLLABLES = 'ka ki ku ke ko sa shi su se so ta chi tsu te to na ni nu ne no ma mi mu me mo ra ri ru re ro'.split(
  ' ',
);

export const pad = (n: number, width: number): string => String(n).padStart(width, '0');

/** `fixed(-1205, 2)` is `-12.05`. */
export const fixed = (units: number, scale: number): string =>
  `${units < 0 ? '-' : ''}${Math.floor(Math.abs(units) / 10 ** scale)}.${pad(Math.abs(units) % 10 ** scale, scale)}`;

export const money = (cents: number): string => fixed(cents, 2);

export const clock = (seconds: number): string =>
  `${pad(Math.floor(seconds / 3600), 2)}:${pad(Math.floor(seconds / 60) % 60, 2)}:${pad(seconds % 60, 2)}`;

export const daysFrom = (first: string, count: number): string[] =>
  Array.from({ length: count }, (_, i) => new Date(Date.parse(first) + i * DAY).toISOString().slice(0, 10));

export const DAYS_OF_2026 = daysFrom('2026-01-01', 365);

/** A permutation of 0 to n - 1: the multiplier is a prime that does not divide n. */
export const scrambled = (i: number, n: number): number => (i * (n % 7919 === 0 ? 7927 : 7919)) % n;

/** A count that keeps its proportion to the main table, and is at least one. */
export const share = (rows: number, divisor: number): number => Math.max(1, Math.floor(rows / divisor));

/** A pronounceable word for each number. */
export function word(n: number): string {
  let text = '';
  for (let rest = n + 1; rest > 0; rest = Math.floor(rest / SYLLABLES.length))
    text += SYLLABLES[rest % SYLLABLES.length];
  return text;
}

/** Seeded random choices, and a way to write them to a folder. */
export class Synthetic {
  private state = 1;

  constructor(private readonly folder: string) {}

  readonly random = (): number => (avalanche((this.state = (this.state + 0x9e3779b9) | 0)) >>> 0) / 2 ** 32;
  readonly below = (n: number): number => Math.floor(this.random() * n);
  /** Low numbers are much the commonest. */
  readonly skewedBelow = (n: number): number => Math.floor(this.random() ** 3 * n);
  readonly pick = <T>(list: readonly T[]): T => list[this.below(list.length)];
  readonly timestamp = (): string => `${this.pick(DAYS_OF_2026)} ${clock(this.below(86400))}`;

  /** Writes the header, unless it is empty, and `count` lines. */
  readonly write = (path: string, header: string, count: number, line: (index: number) => string): void => {
    const file = join(this.folder, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, header && `${header}\n`);
    for (let index = 0; index < count;) {
      let text = '';
      while (index < count && text.length < 1 << 20) text += `${line(index++)}\n`;
      appendFileSync(file, text);
    }
    flush(file);
  };
}

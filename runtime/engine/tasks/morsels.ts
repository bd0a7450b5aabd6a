import type { Address } from '../../kernel/kernel.js';

const NEXT = 0;
/** Morsels from this one on are not to be done: it failed, or the work was cancelled. */
const END = 1;
const DONE = 2;
const RECORDS = 3;

export const MORSELS_BYTES = 16;

/** Thrown in a task that can no longer matter. */
export class Abandoned extends Error {}

/**
 * The work of one phase is cut into numbered morsels, which its tasks take in order from a shared counter. A task only
 * ever waits for an earlier morsel, which some task is already working on, so no number of tasks can deadlock. When a
 * morsel fails, the earlier ones still finish, so that the first failure in the input is the one reported.
 */
export class Morsels {
  private readonly base: number;

  constructor(
    private readonly i32: Int32Array,
    readonly address: Address,
  ) {
    this.base = address >> 2;
  }

  start(count: number): void {
    this.i32.set([0, count, 0, 0], this.base);
  }

  /** The next morsel, if any is left. */
  take(): number | undefined {
    const morsel = Atomics.add(this.i32, this.base + NEXT, 1);
    return this.isWanted(morsel) ? morsel : undefined;
  }

  isWanted(morsel: number): boolean {
    return morsel < Atomics.load(this.i32, this.base + END);
  }

  stopAt(morsel: number): void {
    for (let end; morsel < (end = Atomics.load(this.i32, this.base + END));) {
      Atomics.compareExchange(this.i32, this.base + END, end, morsel);
    }
  }

  finish(records: number): void {
    Atomics.add(this.i32, this.base + DONE, 1);
    Atomics.add(this.i32, this.base + RECORDS, records);
  }

  get done(): number {
    return Atomics.load(this.i32, this.base + DONE);
  }

  /** The records taken in since the last call. */
  takeRecordCount(): number {
    return Atomics.exchange(this.i32, this.base + RECORDS, 0);
  }

  /** Tells later morsels a positive number, through a word that was zero, in the heap or in `words`. */
  publish(word: Address, value: number, words = this.i32): void {
    Atomics.store(words, word >> 2, value);
    Atomics.notify(words, word >> 2);
  }

  /** What has been published at `word`, or zero. */
  peek(word: Address, words = this.i32): number {
    return Atomics.load(words, word >> 2);
  }

  /** Waits for what the given morsel publishes at `word`. */
  await(word: Address, morsel: number, words = this.i32): number {
    // The answer is usually microseconds away, which is less than it takes to sleep and wake.
    for (let spins = 0; spins < 20_000 && this.peek(word, words) === 0; spins++);
    while (this.peek(word, words) === 0) {
      if (!this.isWanted(morsel)) throw new Abandoned();
      Atomics.wait(words, word >> 2, 0, 10);
    }
    return this.peek(word, words);
  }
}

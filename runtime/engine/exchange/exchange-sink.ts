import type { Address } from '../../kernel/kernel.js';
import type { ExchangeId } from '../../plan/steps.js';
import { JobError } from '../job-error.js';
import type { Layout } from '../rows/layout.js';
import { groupKey } from '../rows/row-key.js';
import type { Task } from '../tasks/task.js';
import { combinationFor } from './combinations.js';
import { Combiner } from './combiner.js';
import { exchangeLayout, keyOf } from './exchange-layout.js';
import { KEEP_ORDINALS, RunWriter } from './run-writer.js';

// A row's ordinal is its lane, its morsel, and its position within what that morsel wrote.
export const MOST_MORSELS = 2 ** 22;
export const MOST_LANES = 2 ** 10;
const MOST_POSITIONS = 2 ** 32;

/** One thread's end of one lane of an exchange. */
export class ExchangeSink {
  readonly writer: RunWriter;
  private readonly combiner: Combiner | undefined;
  private readonly write: (rows: Address, count: number, morsel: number, position: number) => void;
  private morsel = -1;
  private position = 0;

  constructor(
    private readonly task: Task,
    id: ExchangeId,
    from: Layout,
    /** Or `KEEP_ORDINALS`. */
    private readonly lane: number,
  ) {
    const { scope, heap, tuning } = task;
    const exchange = task.jobflow.exchanges[id];
    const to = exchangeLayout(task.jobflow, exchange);
    const combination = combinationFor(task, id, from, to);
    const written = combination ? to : from;
    const partitioned = 'key' in exchange;
    const { group } = keyOf(exchange);
    const key = groupKey(scope, written, group);
    const hashes = scope.list(tuning.batchRows);
    this.writer = new RunWriter(task, scope, { from: written, to, partitioned });
    this.write = (rows, count, morsel, position) => {
      if (partitioned) heap.kernel.hashRows(rows, count, key.terms, key.groupTerms, hashes);
      this.writer.add(rows, count, hashes, morsel, position);
    };
    const emit = (rows: Address, count: number): void => this.write(rows, count, 0, KEEP_ORDINALS);
    this.combiner = combination && new Combiner(task, { from, to, group, combination, emit });
  }

  add(rows: Address, count: number): void {
    if (this.lane === KEEP_ORDINALS) return this.write(rows, count, 0, KEEP_ORDINALS);
    const current = this.task.setting.rank ?? this.task.morsel;
    if (this.morsel !== current) {
      this.morsel = current;
      // From 1, so that no ordinal is zero, which marks a new entry of the combiner.
      this.position = 1;
    }
    if (this.position + count > MOST_POSITIONS) {
      throw new JobError(
        `One record or group gave more than ${MOST_POSITIONS - 1} records. Split it by a further key.`,
      );
    }
    const morsel = (this.lane * MOST_MORSELS + this.morsel) | 0;
    if (this.combiner) this.combiner.add(rows, count, morsel, this.position);
    else this.write(rows, count, morsel, this.position);
    this.position += count;
  }

  flush(): void {
    this.combiner?.flush();
    this.writer.flush();
  }
}

import {
  concat,
  defer,
  ignoreElements,
  interval,
  map,
  merge,
  of,
  Subject,
  takeUntil,
  tap,
  type Observable,
} from 'rxjs';
import type { Address } from '../../kernel/kernel.js';
import { exchangesReadBy, type Stage } from '../../plan/plan.js';
import type { ExchangeId } from '../../plan/steps.js';
import type { EngineEvent, Execution, ExecutionResult } from '../api.js';
import { MOST_LANES } from '../exchange/exchange-sink.js';
import { JobError } from '../job-error.js';
import type { Block } from '../memory/allocator.js';
import type { Scope } from '../memory/scope.js';
import { partitionedJoinOf, type PartitionedJoins } from '../partitioned-joins.js';
import { needsCounting } from '../ports/route.js';
import type { Morsels } from '../tasks/morsels.js';
import type { Feed, Setting, TaskResult } from '../tasks/protocol.js';
import { Exchanges } from './exchanges.js';
import { inTurn } from './in-turn.js';
import type { OpenFiles } from './open-files.js';
import type { Phases } from './phases.js';
import type { Ports } from './ports.js';
import { withWriteBehind } from './write-behind.js';

const PROGRESS_MILLISECONDS = 200;

type OnStart = (morsels: Morsels, count: number) => void;

/** Takes one jobflow through its stages. They run one after another, each on all threads. */
export class JobflowRun {
  private readonly exchanges: Exchanges;
  /** The stages still to run, the current one first. */
  private remaining: readonly Stage[];
  private sequences = new Map<string, number>();
  private readonly streamCounts: number[];
  private readonly plainCalls: Record<string, number> = {};

  constructor(
    private readonly execution: Execution,
    private readonly joins: PartitionedJoins,
    private readonly setting: Setting,
    private readonly scope: Scope,
    private readonly phases: Phases,
    files: OpenFiles,
    private readonly ports: Ports,
  ) {
    const { jobflow } = setting;
    this.exchanges = new Exchanges(scope.heap, setting, phases, files);
    this.remaining = jobflow.stages;
    this.streamCounts = jobflow.streams.map(() => 0);
    if (jobflow.stages.some(({ steps }) => steps.some((step) => step.kind === 'write' && step.lane >= MOST_LANES))) {
      throw new JobError(
        `More than ${MOST_LANES} sources are merged at one point. Merge them in several steps, with checkpoint().`,
      );
    }
  }

  events(): Observable<EngineEvent> {
    return concat(
      this.ports.open(),
      inTurn(this.setting.jobflow.stages.map((_, index) => defer(() => this.runStage(index)))),
      this.ports.finish(this.phases),
      defer(() => of<EngineEvent>({ kind: 'executed', result: this.result() })),
    ).pipe(takeUntil(this.ports.failures));
  }

  private runStage(index: number): Observable<EngineEvent> {
    const spilledBefore = this.phases.spilledBytes;
    const ended = new Subject<void>();
    let running: { morsels: Morsels; count: number } | undefined;
    let records = 0;
    const tally = (): number => (records += running?.morsels.takeRecordCount() ?? 0);

    const work = this.runNext((morsels, count) => (running = { morsels, count })).pipe(
      ignoreElements(),
      tap({ complete: () => ended.next() }),
    );
    const progress = interval(PROGRESS_MILLISECONDS).pipe(
      takeUntil(ended),
      map((): EngineEvent => ({
        kind: 'stageProgress',
        stage: index,
        records: tally(),
        fraction: running ? (this.ports.fractionRead ?? running.morsels.done / running.count) : 0,
      })),
    );
    return concat(
      of<EngineEvent>({ kind: 'stageStarted', stage: index }),
      merge(progress, work),
      defer(() =>
        of<EngineEvent>({
          kind: 'stageFinished',
          stage: index,
          records: tally(),
          spilledBytes: this.phases.spilledBytes - spilledBefore,
        }),
      ),
    );
  }

  /** Runs the next stage, as several if one of its masters turns out to need partitioning. */
  private runNext(onStart: OnStart): Observable<unknown> {
    return defer(() => {
      const [stage, ...later] = this.remaining;
      const parts = this.joins.split(stage, ({ master }) => this.exchanges.needsPartitioning(master));
      if (parts) {
        this.remaining = [...parts, ...later];
        return concat(...parts.map(() => this.runNext(onStart)));
      }
      const partitioned = partitionedJoinOf(this.setting.jobflow, stage)?.master;
      const unready = readBy(stage).find((id) => id !== partitioned && !this.exchanges.isReady(id));
      // Each table that is built leaves less room for the next, so the question is asked again.
      return unready === undefined
        ? concat(
            this.ports.prepare(stage),
            defer(() => this.runSteps(stage, onStart)),
          )
        : concat(this.exchanges.prepare(unready), this.runNext(onStart));
    });
  }

  private runSteps(stage: Stage, onStart: OnStart): Observable<unknown> {
    const { jobflow } = this.setting;
    this.remaining = this.remaining.slice(1);
    const isLastReader = (id: ExchangeId): boolean => !this.remaining.some((later) => readBy(later).includes(id));
    const blocks: Block[] = [];
    const cleared = (bytes: number): Address => {
      const block = this.scope.allocate(bytes);
      blocks.push(block);
      this.scope.heap.kernel.clearBytes(block.address, bytes);
      return block.address;
    };

    const [head] = stage.steps;
    const { feed, count } = this.feedOf(stage, cleared, isLastReader);
    const exportSteps = stage.steps.filter((step) => step.kind === 'export');
    const destinations = Object.fromEntries(
      exportSteps.map((step) => [step.id, this.ports.destinationOf(step, count)]),
    );
    const isCounted =
      head.kind === 'import' && needsCounting(jobflow.models[jobflow.streams[head.outputs[0].stream].model]);
    const options = {
      onOneThread: isCounted || stage.sequential !== undefined,
      onStart: (morsels: Morsels) => onStart(morsels, count),
    };

    const sequences = stage.sequential === undefined ? undefined : this.sequences;
    const work = { kind: 'stage', stage, feed, tables: this.exchanges.tables, destinations, sequences } as const;
    return withWriteBehind(this.phases.run(work, count, options), exportSteps, destinations).pipe(
      tap((results) => {
        this.exchanges.collect(results);
        this.count(results);
        this.sequences = results[0]?.sequences ?? this.sequences;
        this.ports.noteDone(stage, results);
        for (const block of blocks) this.scope.free(block);
        const consumed = feed.kind === 'exchanges' && feed.consume && head.kind === 'scan' ? head.exchange : undefined;
        for (const id of readBy(stage).filter(isLastReader)) this.exchanges.release(id, id === consumed);
      }),
    );
  }

  private feedOf(
    stage: Stage,
    cleared: (bytes: number) => Address,
    isLastReader: (id: ExchangeId) => boolean,
  ): { feed: Feed; count: number } {
    const { jobflow } = this.setting;
    const [head] = stage.steps;
    if (head.kind === 'import') return this.ports.feedOf(head, cleared);
    const ids = head.kind === 'scan' ? [head.exchange] : 'exchanges' in head ? head.exchanges : [];
    if (ids.length === 0) return { feed: { kind: 'once' }, count: 1 };
    const master = partitionedJoinOf(jobflow, stage)?.master;
    const ranges = master === undefined ? this.exchanges.rangesOf(ids) : this.exchanges.joinRangesOf(ids[0], master);
    const read = master === undefined ? ids : [...ids, master];
    const consume = jobflow.exchanges[ids[0]].kind === 'ordered' && isLastReader(ids[0]);
    return {
      feed: { kind: 'exchanges', runs: read.map((id) => this.exchanges.runsOf(id)), ranges, consume },
      count: ranges.length,
    };
  }

  private count(results: readonly TaskResult[]): void {
    for (const { streamCounts, plainCalls } of results) {
      for (const [stream, count] of Object.entries(streamCounts)) this.streamCounts[Number(stream)] += count;
      for (const [step, count] of Object.entries(plainCalls))
        this.plainCalls[step] = (this.plainCalls[step] ?? 0) + count;
    }
  }

  private result(): ExecutionResult {
    const { streamCounts, plainCalls } = this;
    return {
      ...this.ports.results(streamCounts),
      streamCounts: streamCounts.slice(0, this.execution.jobflow.streams.length),
      plainCalls,
      spilledBytes: this.phases.spilledBytes,
    };
  }
}

const readBy = ({ steps }: Stage): ExchangeId[] => [...new Set(steps.flatMap(exchangesReadBy))];

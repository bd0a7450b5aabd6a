import { tmpdir } from 'node:os';
import { defer, Observable } from 'rxjs';
import { kernelModule } from '../kernel/kernel.js';
import { isDatabasePort } from '../plan/databases.js';
import type { Engine, EngineEvent, EngineOptions, Execution } from './api.js';
import { MAX_OWNER } from './memory/allocator.js';
import { createMemory, Heap } from './memory/heap.js';
import { Scope } from './memory/scope.js';
import { PartitionedJoins } from './partitioned-joins.js';
import { inProcessExecutor, type Session } from './schedule/executor.js';
import { JobflowRun } from './schedule/jobflow-run.js';
import { OpenFiles } from './schedule/open-files.js';
import { Phases } from './schedule/phases.js';
import { bytesOf, Ports } from './schedule/ports.js';
import { MAIN_THREAD, WorkerPool } from './schedule/worker-pool.js';
import { tune } from './tuning.js';

/** Starting a thread pays only if it gets about this much to read. */
const BYTES_WORTH_A_THREAD = 1 << 20;

/** Starts the first worker at once, so that it boots while the caller gets ready. */
export function createEngine(options: EngineOptions): Engine {
  const shared = { memory: createMemory(), module: kernelModule() };
  const heap = new Heap(shared.memory, shared.module, MAIN_THREAD);
  const executor = options.inProcess
    ? inProcessExecutor(heap)
    : new WorkerPool(options.threads, shared, heap.allocator);
  const tuning = tune({ ...options, threads: executor.threads });
  const cleanUps = new Set<Promise<void>>();
  let executions = 0;
  executor.warmUp(options.tinyPages ? options.threads : 1);

  function executeScript({ jobflow, code, arguments: given, now }: Execution): Observable<EngineEvent> {
    return new Observable((subscriber) => {
      const stopping = new AbortController();
      const call = { className: jobflow.className, code, arguments: given, now };
      const report = (event: EngineEvent): void => subscriber.next(event);
      const ended = import('../script/run-script.js')
        .then(async ({ runScript }) => {
          await runScript(call, options.inProcess ?? false, stopping.signal, report);
          report({
            kind: 'executed',
            result: { inputs: {}, outputs: {}, streamCounts: [], plainCalls: {}, spilledBytes: 0 },
          });
          subscriber.complete();
        })
        .catch((error: unknown) => subscriber.error(error));
      cleanUps.add(ended);
      return () => stopping.abort();
    });
  }

  function execute(execution: Execution): Observable<EngineEvent> {
    if (execution.jobflow.script) return executeScript(execution);
    return new Observable((subscriber) => {
      const { code, inputs, plain = false } = execution;
      const joins = new PartitionedJoins(execution.jobflow);
      const { jobflow } = joins;
      const owner = (executions++ % MAX_OWNER) + 1;
      const files = new OpenFiles();
      const scope = new Scope(heap, owner);
      const session: Session = {
        setting: {
          owner,
          jobflow,
          code,
          arguments: execution.arguments,
          now: execution.now,
          plain,
          tuning,
          spillDirectory: options.spillDirectory ?? tmpdir(),
        },
        notify(notice) {
          if (notice.kind === 'report' || notice.kind === 'reached') subscriber.next(notice);
          else if (notice.kind === 'fileOpened') files.add(notice.file);
          else if (notice.kind === 'chunks') ports.receive(notice);
          else files.close(notice.file);
        },
        askForPart: (morsel) => ports.part(morsel),
      };
      const ports: Ports = new Ports(execution, session, scope, files, executor.threads);
      executor.warmUp(Math.ceil(Math.max(0, ...Object.values(inputs).map(bytesOf)) / BYTES_WORTH_A_THREAD));
      // A table's size is not known, and while the driver loads and connects, a core is free to start a thread.
      if (jobflow.imports.some(isDatabasePort)) executor.warmUp(2);
      const phases = new Phases(executor, session, scope);
      const subscription = defer(() =>
        new JobflowRun(execution, joins, session.setting, scope, phases, files, ports).events(),
      ).subscribe({
        next: (event) => subscriber.next(event),
        error: (error) => subscriber.error(error),
        complete: () => subscriber.complete(),
      });

      return () => {
        subscription.unsubscribe();
        const cleanUp = Promise.all([ports.close(), executor.end(session)]).then(() => {
          files.closeAll();
          scope.close();
          heap.allocator.freeAllOf(owner);
          cleanUps.delete(cleanUp);
        });
        cleanUps.add(cleanUp);
      };
    });
  }

  return {
    execute,
    async close() {
      await executor.close();
      await Promise.all(cleanUps);
    },
  };
}

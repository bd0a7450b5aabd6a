import { Observable } from 'rxjs';
import type { Heap } from '../memory/heap.js';
import type { Notice, Setting, TaskOutcome, TaskRequest } from '../tasks/protocol.js';

/** One jobflow execution, as an executor knows it. */
export interface Session {
  readonly setting: Setting;
  notify(notice: Notice): void;
}

/** Runs tasks somewhere. */
export interface Executor {
  readonly threads: number;
  /** Gets this many threads ready, since work for them is coming. */
  warmUp(threads: number): void;
  /**
   * Runs a task when a thread is free. If `withdrawal` emits before then, it completes with no outcome. Unsubscribing
   * stops it, by force if it does not stop soon by itself.
   */
  run(session: Session, request: TaskRequest, withdrawal: Observable<unknown>): Observable<TaskOutcome>;
  /** Resolves when none of the session's tasks is running any more. */
  end(session: Session): Promise<void>;
  close(): Promise<void>;
}

/** Runs each task on the calling thread. */
export function inProcessExecutor(heap: Heap): Executor {
  // Loaded on use, so that a command that only schedules does not pay for the engine's code.
  const engine = Promise.all([import('../tasks/run-task.js'), import('../tasks/user-classes.js')]);
  return {
    threads: 1,
    warmUp() {},
    run: ({ setting, notify }, request) =>
      new Observable((subscriber) => {
        engine
          .then(([{ runTask }, { UserClasses }]) => {
            if (!subscriber.closed)
              subscriber.next(runTask(heap, setting, new UserClasses(setting.code), request, notify));
            subscriber.complete();
          })
          .catch((error: unknown) => subscriber.error(error));
      }),
    end: async () => {},
    close: async () => {},
  };
}

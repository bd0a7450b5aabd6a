/**
 * A piece of the analysis that can be given up by itself, such as one operator. Following closures is cubic at worst,
 * so each piece may take only so many steps. They are counted, not timed, so that a project always compiles alike.
 */
export class Task {
  constructor(public stepsLeft: number) {}

  /** If so, what it found is incomplete and proves nothing. */
  get isAbandoned(): boolean {
    return this.stepsLeft < 0;
  }
}

const pending: [Task, () => void][] = [];
let running = new Task(Infinity);

export const currentTask = (): Task => running;

/** Counts steps. False means that the current task is abandoned. */
export const spend = (steps = 1): boolean => (running.stepsLeft -= steps) >= 0;

/** Puts work off until `settle`, which keeps the stack shallow however long a chain of calls is. */
export function later(work: () => void, task = running): void {
  if (spend() || task !== running) pending.push([task, work]);
}

/** Does the work, and then all that follows from it. */
export function settle(task: Task, start: () => void): void {
  const outer = running;
  pending.push([task, start]);
  try {
    while (pending.length > 0) for (const [owner, work] of pending.splice(0)) attempt(owner, work);
  } finally {
    pending.length = 0;
    running = outer;
  }
}

function attempt(task: Task, work: () => void): void {
  if (task.isAbandoned) return;
  running = task;
  try {
    work();
  } catch (error) {
    // An expression can be nested more deeply than the stack allows.
    if (!(error instanceof RangeError)) throw error;
    task.stepsLeft = -1;
  }
}

/** An ordinary operator takes about a thousand steps. */
const STEPS_A_CHARACTER = 10;
const STEPS_FOR_ANY_PROJECT = 2_000_000;
const FEWEST_STEPS = 50_000;

/** Shares out a number of steps that grows no faster than the project. */
export class Budget {
  /** Loading the modules, and whatever else all operators rely on. */
  readonly common: Task;
  private readonly tasks: Task[] = [];
  private reserve: number;

  constructor(characters: number) {
    this.reserve = STEPS_FOR_ANY_PROJECT + STEPS_A_CHARACTER * characters;
    this.common = new Task(this.reserve);
  }

  /** Whether any code was not followed to its end. */
  get isOverrun(): boolean {
    return this.common.isAbandoned || this.tasks.some(({ isAbandoned }) => isAbandoned);
  }

  /**
   * Runs a new task, and once more coarsely if that takes too long. Each try may take only a share of the reserve, so
   * that a few hard tasks leave enough for the others.
   */
  run(start: (isCoarse: boolean) => void): Task {
    const first = this.attempt(1 / 8, () => start(false));
    const task = first.isAbandoned ? this.attempt(1 / 2, () => start(true)) : first;
    this.tasks.push(task);
    return task;
  }

  private attempt(share: number, start: () => void): Task {
    const lent = Math.floor(this.reserve * share);
    const task = new Task(FEWEST_STEPS + lent);
    settle(task, start);
    this.reserve -= Math.max(0, lent - Math.max(0, task.stepsLeft));
    return task;
  }
}

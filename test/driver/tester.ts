import { AssertionError } from 'node:assert';
import { randomUUID } from 'node:crypto';
import type { CompileOptions, Exports } from '../../compiler/index.js';
import type { Scalar } from '../../dsl/index.js';
import { currentUser, withReservedArguments } from '../../runtime/arguments/reserved.js';
import type { ExecutionResult } from '../../runtime/engine/api.js';
import { JobError } from '../../runtime/engine/job-error.js';
import type { Arguments } from '../../runtime/paths/patterns.js';
import { RESERVED_ARGUMENTS } from '../../runtime/plan/argument-validator.js';
import type { Jobflow, Plan } from '../../runtime/plan/plan.js';
import { epochMillisecondsOf, periodSince, type Time } from './clock.js';
import { matchMost } from './compare/pairing.js';
import { showAddress } from './data/address.js';
import type { FlowSetup } from './flow-test.js';
import { execute, type ReportMessage } from './run/execute.js';
import { findHandOvers, handOver, type HandOver } from './run/hand-over.js';
import { PreparedFlow } from './run/prepared-flow.js';

/** The options of every tester. */
export interface TesterOptions {
  /** Runs the optimised plan with lowered methods, as a deployed batch does. Breakpoints may then be passed by. */
  readonly optimised?: boolean;
}

/** A message, or a pattern that it must match. */
export type MessagePattern = string | RegExp;

/** What a tester is to run. */
export interface Subject {
  readonly classes: Exports;
  readonly flows: readonly { readonly jobflow: Jobflow; readonly setup: FlowSetup }[];
  readonly arguments: Arguments;
  /** Only for a whole batch. */
  readonly plan?: Plan;
}

/** What the three testers share. */
export abstract class Tester {
  readonly #optimised: boolean;
  readonly #arguments = new Map<string, string>();
  #clock: { readonly now: number; readonly timeZone?: string } | undefined;
  #reports: ReportMessage[] = [];
  #expectedReports: readonly MessagePattern[] | undefined;
  #expectedFailure: MessagePattern | undefined;

  constructor({ optimised = false, ...others }: TesterOptions = {}) {
    const [unknown] = Object.keys(others);
    if (unknown) throw new Error(`A tester has no option '${unknown}'. Its only one is 'optimised'.`);
    this.#optimised = optimised;
  }

  /** Gives a batch argument, as `-A key=value` does. */
  setBatchArg(key: string, value: NonNullable<Scalar>): this {
    if (RESERVED_ARGUMENTS.includes(key)) throw new Error(`'${key}' is set by the run itself. Leave it out.`);
    this.#arguments.set(key, String(value));
    return this;
  }

  /**
   * Stops the clock that operators see, and that the `today` and `now` rules go by. `timeZone` is the zone of the
   * dates that those rules check; the default is the process's.
   */
  setClock(now: Time, timeZone?: string): this {
    this.#clock = { now: epochMillisecondsOf(now), timeZone };
    return this;
  }

  /** Expects exactly these `Report` and `@Logging` messages, in any order. */
  verifyReports(messages: readonly MessagePattern[]): this {
    this.#expectedReports = messages;
    return this;
  }

  /** Expects the job to fail with a message that holds this text or matches this pattern. */
  verifyFailure(message: MessagePattern): this {
    this.#expectedFailure = message;
    return this;
  }

  /** The messages of the last run, even if it failed. */
  get reports(): readonly ReportMessage[] {
    return this.#reports;
  }

  protected abstract compile(options: CompileOptions, given: Arguments): Subject;

  /** Compiles, reads the test data, runs and verifies. Rejects with an `AssertionError` if anything differs. */
  async runTest(): Promise<void> {
    const reports: ReportMessage[] = (this.#reports = []);
    const subject = this.compile({ optimise: this.#optimised }, Object.fromEntries(this.#arguments));
    const { classes, flows, plan } = subject;
    checkDumps(flows.map(({ setup }) => setup));
    const run = { batch: plan?.name ?? 'test', runId: randomUUID(), user: currentUser() };
    const argumentsOf = ({ id }: Jobflow): Arguments =>
      withReservedArguments(subject.arguments, { ...run, jobflow: id });
    const handOvers = plan ? await findHandOvers(plan, argumentsOf) : [];

    const prepared = new Map<Jobflow, PreparedFlow>();
    for (const { jobflow, setup } of flows) {
      checkNotOverwritten(jobflow, setup, handOvers);
      prepared.set(jobflow, await PreparedFlow.load(jobflow, classes, setup, plan ? `${jobflow.id}.` : ''));
    }

    const started = Date.now();
    const { now, timeZone } = this.#clock ?? {};
    const results = new Map<Jobflow, ExecutionResult>();
    const code = { kind: 'loaded', exports: classes } as const;
    let failure: JobError | undefined;
    for (const [jobflow, flow] of prepared) {
      for (const one of handOvers.filter(({ to }) => to.jobflow === jobflow))
        flow.feed(
          one.to.port.name,
          handOver(one, results.get(one.from.jobflow)!.outputs[one.from.port.name].collected!),
        );
      const execution = { ...flow.execution, code, arguments: argumentsOf(jobflow), plain: !this.#optimised, now };
      try {
        results.set(jobflow, await execute(execution, reports));
      } catch (error) {
        if (!(error instanceof JobError) || this.#expectedFailure === undefined) throw error;
        failure = error;
        break;
      }
      await flow.verify(results.get(jobflow)!, periodSince(started, now, timeZone));
    }

    if (this.#expectedFailure !== undefined) checkFailure(this.#expectedFailure, failure);
    if (this.#expectedReports) checkReports(this.#expectedReports, reports);
    if (!failure && !this.#expectedReports && ![...prepared.values()].some((flow) => flow.verifiesSomething))
      fail(
        'This test verifies nothing. Before runTest(), call output(…).verify(…), verifyReports() or verifyFailure().',
      );
  }
}

function fail(message: string): never {
  throw new AssertionError({ message });
}

function checkFailure(expected: MessagePattern, failure: JobError | undefined): void {
  const wanted = `The job should fail with ${typeof expected === 'string' ? `'${expected}'` : expected}`;
  if (!failure) fail(`${wanted}, but it succeeded.`);
  if (typeof expected === 'string' ? !failure.message.includes(expected) : failure.message.search(expected) < 0)
    fail(`${wanted}, but it failed with:\n${failure.message}`);
}

function checkReports(expected: readonly MessagePattern[], reports: readonly ReportMessage[]): void {
  const fits = (pattern: MessagePattern, { message }: ReportMessage): boolean =>
    typeof pattern === 'string' ? message === pattern : message.search(pattern) >= 0;
  const all = [...reports.keys()];
  const pairing = matchMost(
    expected.map(() => all),
    reports.length,
    (wanted, given) => fits(expected[wanted], reports[given]),
  );
  const paired = new Set(pairing.values());
  const lines = [
    ...expected.flatMap((pattern, position) => (pairing.has(position) ? [] : `  missing  ${pattern}`)),
    ...reports.flatMap(({ level, message }, position) =>
      paired.has(position) ? [] : `  extra    ${message} (${level})`,
    ),
  ];
  if (lines.length > 0) fail(`The reports are not as expected:\n\n${lines.join('\n')}\n`);
}

function checkNotOverwritten(jobflow: Jobflow, { inputs }: FlowSetup, handOvers: readonly HandOver[]): void {
  const lost = handOvers.find(
    ({ to, isWhole }) => to.jobflow === jobflow && isWhole && inputs.get(to.port.name)?.length,
  );
  if (!lost) return;
  throw new Error(
    `The input '${jobflow.id}.${lost.to.port.name}' cannot be prepared: it reads what ` +
      `'${lost.from.jobflow.id}.${lost.from.port.name}' writes. To give it other records, use a JobFlowTester.`,
  );
}

/** A dump over the expected data would lose it, and the next run would pass whatever the job does. */
function checkDumps(setups: readonly FlowSetup[]): void {
  const outputs = setups.flatMap(({ outputs, traces }) => [...outputs.values(), ...traces.map(({ setup }) => setup)]);
  const read = [
    ...setups.flatMap(({ inputs }) => [...inputs.values()].flat()),
    ...outputs.flatMap(({ verifications }) =>
      verifications.flatMap((one) => ('rules' in one ? [one.expected, one.sheet] : [])),
    ),
  ].flatMap((data) => (data && 'path' in data ? data.path : []));
  const clash = outputs.flatMap(({ dumps }) => dumps).find(({ path }) => read.includes(path));
  if (clash)
    throw new Error(`dumpActual() would overwrite ${showAddress(clash)}, which this test reads. Pick another file.`);
}

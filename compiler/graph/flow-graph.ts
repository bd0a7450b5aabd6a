import type { Model } from '../../runtime/plan/model.js';
import type { Exchange, ExportPort, ImportPort, Records } from '../../runtime/plan/plan.js';
import type { LoweredMethod } from '../../runtime/plan/lowered.js';
import type { Step } from '../../runtime/plan/steps.js';
import type { Operator } from '../checks/operator.js';

/**
 * A jobflow before it is cut into stages: what the passes rewrite. A pass leaves the streams and exchanges that it no
 * longer needs where they are, so that ids stay valid.
 */
export interface FlowGraph {
  readonly models: readonly Model[];
  readonly imports: readonly ImportPort[];
  readonly exports: readonly ExportPort[];
  /** Each comes after every step that writes what it reads. */
  readonly steps: readonly Step[];
  readonly streams: readonly Records[];
  readonly exchanges: readonly Exchange[];
  readonly lowered: readonly LoweredMethod[];
  /** By the id of the step that calls it. */
  readonly operators: ReadonlyMap<string, Operator>;
}

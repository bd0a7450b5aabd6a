export type { DryRunListing, LogLevel, PortCount, RunDescription, RunEvent } from './scheduler/events.js';
export type { RunOptions } from './scheduler/options.js';
export type { FlowResult, RunResult, StageResult } from './scheduler/result.js';
export { type BatchRun, runBatch, RunError } from './scheduler/run-batch.js';

import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ARGUMENT_VALIDATOR_FILE } from '../plan/argument-validator.js';
import { BUNDLE_FILE, type Plan, PLAN_FILE } from '../plan/plan.js';
import { PlanError, readPlan } from '../plan/read-plan.js';
import { suggest } from '../plan/suggest.js';
import { RefusedError } from './errors.js';

export interface CompiledBatch {
  readonly plan: Plan;
  readonly directory: string;
}

export function batchNames(batchapps: string): string[] {
  if (!existsSync(batchapps)) return [];
  return readdirSync(batchapps)
    .filter((name) => !name.startsWith('.') && existsSync(join(batchapps, name, PLAN_FILE)))
    .sort();
}

export function openBatch(batchapps: string, name: string): CompiledBatch {
  const directory = join(batchapps, name);
  if (/[/\\]/.test(name) || !existsSync(join(directory, PLAN_FILE))) {
    const known = batchNames(batchapps);
    const advice = known.length > 0 ? suggest(name, known) : "Run 'dslc compile' first, or name the folder with -B.";
    throw new RefusedError(`There is no compiled batch '${name}' in ${batchapps}. ${advice}`);
  }
  try {
    return { plan: readPlan(directory), directory };
  } catch (error) {
    throw error instanceof PlanError ? new RefusedError(error.message) : error;
  }
}

export const bundlePath = ({ directory }: CompiledBatch): string => join(directory, BUNDLE_FILE);

/** Identifies a compiled batch by its plan and its code. */
export function buildId(batch: CompiledBatch): string {
  if (!existsSync(bundlePath(batch))) {
    throw new RefusedError(`${bundlePath(batch)} is missing. Deploy the batch's whole folder, or compile it again.`);
  }
  const hash = createHash('sha256').update(readFileSync(join(batch.directory, PLAN_FILE)));
  return hash
    .update(readFileSync(bundlePath(batch)))
    .digest('hex')
    .slice(0, 16);
}

export function precompiledValidator({ directory }: CompiledBatch): string | undefined {
  const path = join(directory, ARGUMENT_VALIDATOR_FILE);
  return existsSync(path) ? readFileSync(path, 'utf8') : undefined;
}

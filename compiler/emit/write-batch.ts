import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ARGUMENT_VALIDATOR_FILE, argumentValidatorSource } from '../../runtime/plan/argument-validator.js';
import { CHECKSUM_FILE, checksumOf } from '../../runtime/plan/checksum.js';
import { BUNDLE_FILE, PLAN_FILE, type Plan } from '../../runtime/plan/plan.js';
import type { Bundle } from './bundle.js';

/** A batch, ready to be written. */
export interface CompiledBatch {
  readonly plan: Plan;
  /** The text of each file of its folder, by name. */
  readonly files: Readonly<Record<string, string>>;
}

/** A quick app, ready to be written. */
export interface CompiledApp {
  readonly name: string;
  readonly files: CompiledBatch['files'];
}

/** Everything in a compiled batch's folder. A further file is one more entry here. */
export function filesOf(plan: Plan, bundle: Bundle): CompiledBatch['files'] {
  return {
    ...describedBundle(PLAN_FILE, plan, bundle),
    [ARGUMENT_VALIDATOR_FILE]: `${argumentValidatorSource(plan)}\n`,
  };
}

/** The files that batches and apps have alike: the code, what describes it, and the checksum of both. */
export function describedBundle(file: string, description: object, bundle: Bundle): CompiledBatch['files'] {
  const text = `${JSON.stringify(description, null, 1)}\n`;
  const code = `${bundle.code}//# sourceMappingURL=${BUNDLE_FILE}.map\n`;
  return {
    [file]: text,
    [BUNDLE_FILE]: code,
    [CHECKSUM_FILE]: `${checksumOf(text, code)}\n`,
    [`${BUNDLE_FILE}.map`]: bundle.map,
  };
}

/** An output folder that is not ours to replace. */
export class OutputError extends Error {}

/**
 * Puts each batch and app in `output/<name>`. All are written in full elsewhere first, and each then takes the place of its
 * predecessor by renaming, so no folder ever holds a part of a batch, or files of two compilations.
 */
export function writeBatches(
  output: string,
  batches: readonly CompiledBatch[],
  apps: readonly CompiledApp[] = [],
): void {
  const folders = [...batches.map(({ plan, files }) => ({ name: plan.name, files })), ...apps];
  for (const { name } of folders) {
    const target = join(output, name);
    if (existsSync(target) && !isReplaceable(readdirSync(target)))
      throw new OutputError(`${target} is not a compiled batch, so it is left alone. Move it, or choose another -o.`);
  }

  mkdirSync(output, { recursive: true });
  const staging = mkdtempSync(join(output, '.dslc-'));
  try {
    for (const { name, files } of folders) {
      mkdirSync(join(staging, name));
      for (const [file, text] of Object.entries(files)) writeFileSync(join(staging, name, file), text);
    }
    for (const { name } of folders) replace(join(output, name), join(staging, name));
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

const isReplaceable = (names: readonly string[]): boolean =>
  names.length === 0 || names.includes(PLAN_FILE) || names.includes(BUNDLE_FILE);

function replace(target: string, staged: string): void {
  if (!existsSync(target)) return renameSync(staged, target);
  const old = `${staged}-old`;
  renameSync(target, old);
  try {
    renameSync(staged, target);
  } catch (error) {
    renameSync(old, target);
    throw error;
  }
}

import { counted } from '../../../compiler/diagnostics/wording.js';
import type { Model } from '../../../runtime/plan/model.js';
import type { TestData, Values } from '../data/rows.js';
import type { Comparison, Period } from './checks.js';
import { findDifferences } from './differences.js';
import { checkKeysUnique } from './pairing.js';
import { differenceTable } from './table.js';

/** Expected rows with their rules, checked for sense before anything runs. */
export class Expectation {
  constructor(
    private readonly model: Model,
    private readonly expected: TestData,
    private readonly comparison: Comparison,
  ) {
    for (const name of comparison.key) {
      const field = model.fields.find((candidate) => candidate.name === name)!;
      const lacking = expected.rows.find(({ values }) => !field.nullable && !Object.hasOwn(values, name));
      if (lacking)
        throw new Error(`${expected.origin}, ${lacking.place}: '${name}' is in the key, so give it a value.`);
    }
    checkKeysUnique(expected, comparison.key);
  }

  /** Whether any records at all would meet it. */
  get isVacuous(): boolean {
    const { key, allowExtra, allowMissing, ordered, checks } = this.comparison;
    const canDiffer = key.length > 0 && checks.size > 0;
    return allowExtra && (this.expected.rows.length === 0 || (allowMissing && !canDiffer && !ordered));
  }

  /** What is wrong with the records, if anything. `subject` starts the message. */
  failureOf(subject: string, actual: readonly Values[], period: Period): string | undefined {
    const { model, expected, comparison } = this;
    const differences = findDifferences(expected.rows, actual, comparison, period);
    if (differences.length === 0) return undefined;
    const sizes = `${expected.rows.length} expected, ${actual.length} actual`;
    return [
      `${subject} has ${counted(differences.length, 'difference')} from ${expected.isArray ? 'the expected rows' : expected.origin} (${sizes}):`,
      '',
      ...differenceTable(model, differences, comparison, period),
    ].join('\n');
  }
}

import type { TestRow, Values } from '../data/rows.js';
import type { Check, Comparison, Period } from './checks.js';
import { pairByContent, pairByKey, type Pairing } from './pairing.js';

export type Difference =
  | { readonly kind: 'missing'; readonly row: TestRow }
  | { readonly kind: 'extra' | 'repeated key'; readonly record: Values }
  /** `fields` are those that fail. */
  | { readonly kind: 'differs'; readonly row: TestRow; readonly record: Values; readonly fields: readonly string[] }
  /** `record` stands where `row` should. */
  | { readonly kind: 'out of order'; readonly row: TestRow; readonly record: Values };

/** So many unpaired rows get a search for their nearest record. More could not be shown. */
const MOST_GUESSES = 50;

/** The checks that say something about an expected row. */
export const checksFor = ({ checks }: Comparison, row: TestRow): [string, Check][] =>
  [...checks].filter(([name, check]) => !check.needsExpected || Object.hasOwn(row.values, name));

export function findDifferences(
  expected: readonly TestRow[],
  actual: readonly Values[],
  comparison: Comparison,
  period: Period,
): Difference[] {
  const { key, allowExtra, allowMissing, ordered } = comparison;
  const checks = new Map(expected.map((row) => [row, checksFor(comparison, row)]));
  const failing = (row: TestRow, record: Values): string[] =>
    checks.get(row)!.flatMap(([name, check]) => (check.passes(record[name], row, period) ? [] : name));
  const matches = (row: TestRow, record: Values): boolean => failing(row, record).length === 0;
  const exactFields = (row: TestRow): string[] =>
    checks.get(row)!.flatMap(([name, check]) => (check.byIdentity ? name : []));

  const { pairing, repeated } =
    key.length > 0
      ? pairByKey(expected, actual, key)
      : { pairing: pairByContent(expected, actual, exactFields, matches), repeated: new Set<number>() };
  const unpaired = new Set(actual.keys());
  for (const position of pairing.values()) unpaired.delete(position);

  // With no key, a wrong value leaves a row and a record over. They are shown together if at least half agrees.
  const guesses = key.length > 0 || allowMissing ? [] : [...expected.keys()].filter((row) => !pairing.has(row));
  for (const position of guesses.slice(0, MOST_GUESSES)) {
    const row = expected[position];
    let fewest = Math.floor(checks.get(row)!.length / 2) + 1;
    for (const candidate of unpaired) {
      const { length } = failing(row, actual[candidate]);
      if (length >= fewest) continue;
      fewest = length;
      pairing.set(position, candidate);
    }
    unpaired.delete(pairing.get(position)!);
  }

  const differences = expected.flatMap((row, position): Difference[] => {
    if (!pairing.has(position)) return allowMissing ? [] : [{ kind: 'missing', row }];
    const record = actual[pairing.get(position)!];
    const fields = failing(row, record);
    return fields.length > 0 ? [{ kind: 'differs', row, record, fields }] : [];
  });
  for (const position of unpaired) {
    if (repeated.has(position)) differences.push({ kind: 'repeated key', record: actual[position] });
    else if (!allowExtra) differences.push({ kind: 'extra', record: actual[position] });
  }
  if (differences.length > 0 || !ordered) return differences;
  return firstOutOfOrder(expected, actual, pairing, (row, record) =>
    key.length > 0 ? pairing.get(row) === record : matches(expected[row], actual[record]),
  );
}

/** The paired rows must fit the records one after another, whatever extra ones lie between. */
function firstOutOfOrder(
  expected: readonly TestRow[],
  actual: readonly Values[],
  pairing: Pairing,
  fits: (row: number, record: number) => boolean,
): Difference[] {
  let next = 0;
  let spare = actual.length - pairing.size;
  for (const row of expected.keys()) {
    if (!pairing.has(row)) continue;
    const record = actual[next];
    for (; !fits(row, next); next++) if (spare-- === 0) return [{ kind: 'out of order', row: expected[row], record }];
    next++;
  }
  return [];
}

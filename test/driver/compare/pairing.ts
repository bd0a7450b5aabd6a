// Finds the actual row that each expected row stands for. A pairing maps expected positions to actual ones.
import { show, type TestData, type TestRow, type Values } from '../data/rows.js';
import { expectedIn, identityOf } from './checks.js';

export type Pairing = Map<number, number>;

const actualIdentity = (record: Values, names: readonly string[]): string =>
  JSON.stringify(names.map((name) => identityOf(record[name])));

const expectedIdentity = (row: TestRow, names: readonly string[]): string =>
  JSON.stringify(names.map((name) => identityOf(expectedIn(row, name))));

function indexBy(records: readonly Values[], names: readonly string[]): Map<string, number[]> {
  const index = new Map<string, number[]>();
  records.forEach((record, position) => {
    const identity = actualIdentity(record, names);
    if (!index.get(identity)?.push(position)) index.set(identity, [position]);
  });
  return index;
}

export function checkKeysUnique({ origin, rows }: TestData, key: readonly string[]): void {
  const seen = new Map<string, TestRow>();
  for (const row of key.length > 0 ? rows : []) {
    const identity = expectedIdentity(row, key);
    const first = seen.get(identity);
    seen.set(identity, row);
    if (!first) continue;
    const values = key.map((name) => `${name} ${show(expectedIn(row, name))}`).join(', ');
    throw new Error(
      `${origin}, ${row.place}: The key (${values}) is also that of ${first.place}. ` +
        'Add a field to the key, or compare without one.',
    );
  }
}

/** Of actual rows with the same key, one is paired. The others are `repeated`. */
export function pairByKey(
  expected: readonly TestRow[],
  actual: readonly Values[],
  key: readonly string[],
): { pairing: Pairing; repeated: Set<number> } {
  const index = indexBy(actual, key);
  const pairing: Pairing = new Map();
  expected.forEach((row, position) => {
    const [first] = index.get(expectedIdentity(row, key)) ?? [];
    if (first !== undefined) pairing.set(position, first);
  });
  return { pairing, repeated: new Set([...index.values()].flatMap((positions) => positions.slice(1))) };
}

/** Pairs as many rows that match as possible. `exactFields` narrows the search. */
export function pairByContent(
  expected: readonly TestRow[],
  actual: readonly Values[],
  exactFields: (row: TestRow) => readonly string[],
  matches: (row: TestRow, record: Values) => boolean,
): Pairing {
  const indexes = new Map<string, Map<string, number[]>>();
  const candidates = expected.map((row) => {
    const names = exactFields(row);
    if (!indexes.has(String(names))) indexes.set(String(names), indexBy(actual, names));
    return indexes.get(String(names))!.get(expectedIdentity(row, names)) ?? [];
  });
  return matchMost(candidates, actual.length, (row, record) => matches(expected[row], actual[record]));
}

/**
 * The largest pairing of rows with candidates that fit. A row that leaves fields out may fit several records, and so
 * take the only one that fits a fuller row; it then moves over (an augmenting path).
 */
export function matchMost(
  candidates: readonly (readonly number[])[],
  recordCount: number,
  fits: (row: number, record: number) => boolean,
): Pairing {
  const pairing: Pairing = new Map();
  const holders = new Map<number, number>();
  const pair = (row: number, record: number): void => {
    pairing.set(row, record);
    holders.set(record, row);
  };

  // Many equal rows share one list of candidates, whose taken start is not looked at again.
  const starts = new Map<readonly number[], number>();
  candidates.forEach((list, row) => {
    let at = starts.get(list) ?? 0;
    while (holders.has(list[at])) at++;
    starts.set(list, at);
    while (at < list.length && (holders.has(list[at]) || !fits(row, list[at]))) at++;
    if (at < list.length) pair(row, list[at]);
  });

  // Records that a failed search reached lead nowhere, until the pairing changes.
  const reachedFrom = new Map<number, number>();
  const findFree = (start: number): number | undefined => {
    const queue = [start];
    for (const row of queue) {
      for (const record of candidates[row]) {
        if (reachedFrom.has(record) || !fits(row, record)) continue;
        reachedFrom.set(record, row);
        if (!holders.has(record)) return record;
        queue.push(holders.get(record)!);
      }
    }
  };
  for (let start = 0; start < candidates.length && holders.size < recordCount; start++) {
    let record = pairing.has(start) ? undefined : findFree(start);
    if (record === undefined) continue;
    while (record !== undefined) {
      const row: number = reachedFrom.get(record)!;
      const released = pairing.get(row);
      pair(row, record);
      record = released;
    }
    reachedFrom.clear();
  }
  return pairing;
}

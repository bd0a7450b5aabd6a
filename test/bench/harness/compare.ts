import { avalanche, forEachRecord } from './records.js';

const BUCKETS = 4096;
const RECORDS_IN_A_BLOCK = 4096;

/**
 * Sums of record hashes. Records fall into buckets, by position if their order counts and else by hash, so that a
 * difference can be traced by reading back one bucket rather than the whole file.
 */
export interface Digest {
  readonly path: string;
  readonly ordered: boolean;
  /** Not counting the header. */
  readonly records: number;
  /** Two for each bucket. */
  readonly sums: Int32Array;
}

/** The header has bucket 0 to itself, so it must come first even where order is free. */
function bucketOf(index: number, hash: number, ordered: boolean): number {
  if (index === 0) return 0;
  return 1 + ((ordered ? (index / RECORDS_IN_A_BLOCK) | 0 : hash >>> 20) & (BUCKETS - 1));
}

export function digestOf(path: string, ordered: boolean): Digest {
  const sums = new Int32Array(2 * (1 + BUCKETS));
  let index = 0;
  forEachRecord(path, (low, high) => {
    const at = 2 * bucketOf(index, low, ordered);
    sums[at] += ordered ? avalanche(low ^ index) : low;
    sums[at + 1] += ordered ? avalanche((high + index) | 0) : high;
    index++;
  });
  return { path, ordered, records: Math.max(0, index - 1), sums };
}

/** The records of one bucket, by their position in the file. */
function readBucket({ path, ordered }: Digest, bucket: number): Map<number, string> {
  const records = new Map<number, string>();
  let index = 0;
  forEachRecord(path, (low, _high, bytes, start, end) => {
    if (bucketOf(index, low, ordered) === bucket) records.set(index, bytes.toString('utf8', start, end - 1));
    index++;
  });
  return records;
}

const show = (record: string | undefined): string => (record === undefined ? 'nothing' : JSON.stringify(record));

function firstMisplaced(expected: Map<number, string>, actual: Map<number, string>): string {
  const index = [...expected.keys(), ...actual.keys()].find((at) => expected.get(at) !== actual.get(at)) ?? 0;
  const place = index === 0 ? 'the header' : `record ${index}`;
  return `${place} should be ${show(expected.get(index))} but is ${show(actual.get(index))}`;
}

/** A record that `records` has more often than `others`. */
function surplus(records: Map<number, string>, others: Map<number, string>): string | undefined {
  const counts = new Map<string, number>();
  for (const record of records.values()) counts.set(record, (counts.get(record) ?? 0) + 1);
  for (const record of others.values()) counts.set(record, (counts.get(record) ?? 0) - 1);
  return [...counts].find(([, count]) => count > 0)?.[0];
}

/** The record of a file that starts most like `record`: usually its counterpart, with one wrong value. */
function nearest({ path }: Digest, record: string): string | undefined {
  const wanted = Buffer.from(record);
  let best: string | undefined;
  let longest = 0;
  forEachRecord(path, (_low, _high, bytes, start, end) => {
    let shared = 0;
    while (start + shared < end && bytes[start + shared] === wanted[shared]) shared++;
    if (shared > longest) [best, longest] = [bytes.toString('utf8', start, end - 1), shared];
  });
  return best;
}

/** Shows a record in which two files differ, or returns undefined if they agree. */
export function difference(expected: Digest, actual: Digest): string | undefined {
  const at = expected.sums.findIndex((sum, index) => sum !== actual.sums[index]);
  if (at < 0) return undefined;
  const bucket = at >> 1;
  const [wanted, found] = [readBucket(expected, bucket), readBucket(actual, bucket)];
  const counts = `${actual.records} records, ${expected.records} expected`;
  if (expected.ordered || bucket === 0) return `${firstMisplaced(wanted, found)} (${counts})`;
  const extra = surplus(found, wanted);
  const [kind, record, other] =
    extra === undefined ? ['missing', surplus(wanted, found), actual] : ['extra', extra, expected];
  return `${kind} record ${show(record)}; the other file's nearest is ${show(nearest(other, record ?? ''))} (${counts})`;
}

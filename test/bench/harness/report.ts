import type { Standing } from './race.js';

export interface Result {
  readonly group: string;
  readonly name: string;
  /** Empty if the race failed. */
  readonly standings: readonly Standing[];
  readonly ratio: number | null;
  readonly remark?: string;
  readonly error?: string;
}

const fastest = (standings: readonly Standing[]): Standing | undefined =>
  standings.toSorted((a, b) => a.seconds - b.seconds)[0];

/** The fastest of the others' times, divided by the first contestant's. */
export function ratioOf([first, ...others]: readonly Standing[]): number | null {
  const rival = fastest(others);
  return rival ? rival.seconds / first.seconds : null;
}

/** Null unless every race has a ratio: leaving out a failed one would flatter the rest. */
export function geometricMean(results: readonly Result[]): number | null {
  const ratios = results.flatMap(({ ratio }) => ratio ?? []);
  if (ratios.length < results.length) return null;
  return Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
}

export function byGroup(results: readonly Result[]): [string, Result[]][] {
  const groups = new Set(results.map(({ group }) => group));
  return [...groups].map((group) => [group, results.filter((result) => result.group === group)]);
}

function markdownTable(rows: readonly (readonly string[])[]): string {
  const widths = rows[0].map((_, column) => Math.max(3, ...rows.map((row) => (row[column] ?? '').length)));
  const line = (row: readonly string[]): string =>
    `| ${widths.map((width, at) => (at === 0 ? row[at].padEnd(width) : (row[at] ?? '').padStart(width))).join(' | ')} |`;
  const rule = widths.map((width, at) => '-'.repeat(width - 1) + (at === 0 ? '-' : ':'));
  return [rows[0], rule, ...rows.slice(1)].map(line).join('\n');
}

/** One group's times, ratios and peak memory, as Markdown. */
export function formatGroup(group: string, results: readonly Result[]): string {
  const names = [...new Set(results.flatMap(({ standings }) => standings.map(({ name }) => name)))];
  const ratioTitle = names.length > 1 ? `${names.length > 2 ? 'Faster peer' : names[1]} ÷ ${names[0]}` : 'Ratio';
  const rows = results.map(({ name, standings, ratio, error }) => {
    if (error !== undefined) return [name, 'FAILED'];
    const best = names.map((column) => fastest(standings.filter((standing) => standing.name === column)));
    return [
      name,
      ...best.map((one) => (one ? `${one.variant ? `(${one.variant}) ` : ''}${one.seconds.toFixed(3)} s` : '-')),
      ratio?.toFixed(2) ?? '-',
      ...best.map((one) => (one?.peakBytes ? `${Math.round(one.peakBytes / 1e6)} MB` : '-')),
    ];
  });
  const mean = results.length > 1 ? geometricMean(results) : null;
  const footer = mean === null ? [] : [['Geometric mean', ...names.map(() => ''), mean.toFixed(2)]];
  return markdownTable([[group, ...names, ratioTitle, ...names.map((name) => `${name}, peak`)], ...rows, ...footer]);
}

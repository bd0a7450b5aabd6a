import { distance } from 'fastest-levenshtein';

/** A name without its case and word breaks: `store_code`, `storeCode` and `Store Code` are the same. */
export const plainName = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');

/** The candidate that `name` is probably a slip for. */
export function nearest(name: string, candidates: readonly string[]): string | undefined {
  const letters = (text: string): string => [...text].sort().join('');
  const slips = (candidate: string): number => {
    const [a, b] = [plainName(name), plainName(candidate)];
    // Two letters that changed places are one slip, not two.
    return distance(a, b) - (a !== b && letters(a) === letters(b) ? 1 : 0);
  };
  const allowed = Math.max(1, Math.floor(name.length / 3));
  return candidates.filter((candidate) => slips(candidate) <= allowed).sort((a, b) => slips(a) - slips(b))[0];
}

export const quoted = (names: readonly string[]): string => names.map((name) => `'${name}'`).join(', ');

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** The fix for a name that is not among the candidates. */
export function suggestion(name: string, candidates: readonly string[]): string | undefined {
  const guess = nearest(name, candidates);
  if (guess) return `Did you mean '${guess}'?`;
  return candidates.length > 0 ? `Use one of ${quoted(candidates)}.` : undefined;
}

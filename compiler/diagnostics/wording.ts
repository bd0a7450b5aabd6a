import { nearest } from '../../runtime/plan/suggest.js';

export { nearest, plainName } from '../../runtime/plan/suggest.js';

export const quoted = (names: readonly string[]): string => names.map((name) => `'${name}'`).join(', ');

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** The fix for a name that is not among the candidates. */
export function suggestion(name: string, candidates: readonly string[]): string | undefined {
  const guess = nearest(name, candidates);
  if (guess) return `Did you mean '${guess}'?`;
  return candidates.length > 0 ? `Use one of ${quoted(candidates)}.` : undefined;
}

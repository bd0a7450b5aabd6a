import { closest, distance } from 'fastest-levenshtein';

/** The known name that `name` most likely means, if any is close. */
export function nearest(name: string, known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined;
  const [wanted, lowered] = [name.toLowerCase(), known.map((candidate) => candidate.toLowerCase())];
  const best = closest(wanted, lowered);
  if (distance(wanted, best) <= Math.min(wanted.length - 1, Math.max(2, wanted.length / 3)))
    return known[lowered.indexOf(best)];
  return known.find((_, index) => lowered[index].endsWith(`.${wanted}`));
}

/** Ends a message about an unknown name: with a likely one, or else with all of them. */
export function suggest(name: string, known: readonly string[]): string {
  const likely = nearest(name, known);
  if (likely !== undefined) return `Did you mean '${likely}'?`;
  return known.length > 0 ? `Choose from: ${known.join(', ')}.` : 'There are none.';
}

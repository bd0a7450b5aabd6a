/** The result of a routine that gives null for null. */
export type NullIf<Given, Result> = Given extends null ? null : Result;

export const unlessNull = <Given, Result>(
  given: Given,
  compute: (value: NonNullable<Given>) => Result,
): NullIf<Given, Result> => (given == null ? null : compute(given)) as NullIf<Given, Result>;

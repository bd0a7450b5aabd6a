/**
 * Tests of values.
 * @category Relational
 */
export class Relational {
  /**
   * Whether a value is null or undefined. Empty text is not.
   * @example ISNULL('') // false
   */
  static ISNULL(value: unknown): value is null | undefined {
    return value == null;
  }

  /**
   * The opposite of a condition.
   * @example NOT(false) // true
   */
  static NOT(condition: boolean): boolean {
    return !condition;
  }
}

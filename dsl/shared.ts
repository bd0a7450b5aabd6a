/**
 * A value that is made on first use, such as a table read from a file. Each thread makes its own, so it must come out
 * the same each time. Give the constructor a function, or override `initialValue`.
 */
export class Shared<T> {
  #held: { readonly value: T } | undefined;
  readonly #make: (() => T) | undefined;

  constructor(make?: () => T) {
    this.#make = make;
  }

  /** Makes the value. */
  protected initialValue(): T {
    if (!this.#make) throw new Error('This Shared has no value. Pass its constructor a function that makes one.');
    return this.#make();
  }

  /** The value, made now if there is none yet. */
  get(): T {
    return (this.#held ??= { value: this.initialValue() }).value;
  }

  /** Replaces the value. An operator that calls this carries state between records. */
  set(value: T): void {
    this.#held = { value };
  }

  /** Forgets the value, so that `get` makes it again. An operator that calls this carries state between records. */
  remove(): void {
    this.#held = undefined;
  }

  /** Whether there is a value. */
  isInitialized(): boolean {
    return this.#held !== undefined;
  }
}

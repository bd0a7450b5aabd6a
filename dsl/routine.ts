/** The options of `@Routine`. */
export interface RoutineOptions {
  /** The heading under which `dslc routines` lists its methods. The default is `User Defined`. */
  readonly category?: string;
}

/**
 * Marks a class whose public static methods are shared helpers. `dslc routines` lists them and checks their examples.
 * The mark is read from the source; it changes nothing about how they are called.
 */
export const Routine: (options?: RoutineOptions) => ClassDecorator = () => () => {};

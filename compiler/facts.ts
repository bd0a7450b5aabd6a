import type { FieldType } from '../runtime/plan/model.js';
import type { Aggregate } from '../runtime/plan/steps.js';
import type { Span } from './diagnostics/diagnostic.js';

/** What the signature says about each parameter, which is all that analysis needs to know of the operator. */
export type ParameterRole = 'record' | 'list' | 'group' | 'view' | 'groupView' | 'result' | 'value';

/** What a method does, through everything that it calls. Each fact errs toward the slower, always correct side. */
export interface MethodFacts {
  /** By parameter position; undefined for a `result` or a `value`. */
  readonly parameters: readonly (ParameterFacts | undefined)[];
  /** Mutable state that outlives a call, and that the method reads or writes. `@PerThread` fields are left out. */
  readonly state: readonly StateUse[];
  /** Set if the method calls something marked `@Sequential`. */
  readonly sequentialCall?: { readonly name: string; readonly at: Span };
  /** Set if the method was too intricate to follow, so that it may have state of which nothing is known. */
  readonly unfollowed?: true;
  /** The batch arguments that it reads. */
  readonly arguments: { readonly keys: readonly { key: string; at: Span }[]; readonly computed: boolean };
}

/** A `result` parameter's position, or the method's return value. */
export type Destination = number | 'return';

export interface ParameterFacts {
  /** The fields that it reads by name, or `all` if analysis lost track of a record. */
  readonly reads: readonly string[] | 'all';
  /** The fields that it assigns, or `all` if analysis lost track of a record. */
  readonly writes: readonly FieldWrite[] | 'all';
  /** Where these records go whole or by a spread: each field that is needed there is needed here. */
  readonly forwardedTo: readonly Destination[];
  /**
   * The destinations where every record, without exception, has some fields equal to the same-named fields of one of
   * these records as it came in: `only` those, or all `except` those.
   */
  readonly preservedIn: readonly {
    readonly destination: Destination;
    readonly fields: { readonly only: readonly string[] } | { readonly except: readonly string[] };
  }[];
  /**
   * For a `list`: the `Result`s that get its records, or copies of them with the fields `except` replaced, only in the
   * list's order.
   */
  readonly orderedIn: readonly { readonly destination: Destination; readonly except: readonly string[] }[];
  /** See `RecordUse`. */
  readonly streamable: boolean;
  /** For a `group`: all that is asked of it, or undefined if that is not known or includes `countDistinct`. */
  readonly aggregates?: readonly Aggregate[];
}

export interface FieldWrite {
  readonly field: string;
  readonly at: Span;
  /** False if the write may be to something else, such as a copy. Only a certain one may cause an error. */
  readonly certain: boolean;
  /** The static type of the value assigned, where it is a field type. A TypeScript `number` is `number`. */
  readonly value?: {
    readonly type: FieldType | 'null';
    readonly nullable: boolean;
    readonly values?: readonly string[];
  };
}

export interface StateUse {
  /** An instance field belongs to one use of the operator; a module variable or static field to all of them. */
  readonly scope: 'instance' | 'module';
  readonly name: string;
  readonly declaredAt: Span;
  readonly usedAt: Span;
  readonly writes: boolean;
  /** Whether it is a write that cannot be to something else, such as a copy. Only those may cause an error. */
  readonly certain: boolean;
}

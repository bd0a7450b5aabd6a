import type ts from 'typescript';
import type { Aggregate } from '../../../runtime/plan/steps.js';
import type { Destination, FieldWrite } from '../../facts.js';
import { Cell, Value } from './heap.js';

/** What has been seen to happen to one parameter of an operator. */
export class Input {
  /** Stands for all of the parameter's records. */
  readonly record = this.part('record');
  readonly list = this.part('list');
  readonly reads = new Set<string>();
  /** `targets` is all that the object which is assigned to may be. */
  readonly writes: (Pick<FieldWrite, 'field' | 'value'> & { readonly node: ts.Node; readonly targets: Cell })[] = [];
  readonly forwardedTo = new Set<Destination>();
  readonly aggregates = new Map<string, Aggregate>();
  /** For a `Result`, what it is given. */
  readonly added = new Cell();
  readsAll = false;
  writesAll = false;
  /** Whether one record's identity is compared with another's. */
  compared = false;
  /** Whether a group is asked for something that is not an `Aggregate`. */
  needsRecords = false;

  constructor(
    readonly position: number,
    readonly recordType: ts.Type | undefined,
  ) {}

  part(kind: 'record' | 'list' | 'group' | 'groupView' | 'result'): Value {
    const value = new Value(kind);
    value.input = this;
    return value;
  }

  /** Assumes the worst. */
  lose(): void {
    this.readsAll = this.writesAll = this.compared = this.needsRecords = true;
  }
}

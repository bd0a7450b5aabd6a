import type ts from 'typescript';
import { cached, Cell, type Key, type Kind, reachable, Value } from './heap.js';
import type { World } from './world.js';

/** One starting point, such as an operator or a constant's initialiser. Calls from two contexts are kept apart. */
export class Context {
  /** By function, then by the place that calls it. */
  readonly frames = new Map<Value, Map<ts.Node, Frame>>();
  readonly thrown = new Cell();
  home?: Site;

  /**
   * `atRunTime` is false for code that runs once, before any record: loading modules and constructing operators.
   * A coarse context tells neither a function's callers nor the calls into packages apart, which takes far fewer steps.
   */
  constructor(
    readonly world: World,
    readonly atRunTime: boolean,
    readonly isCoarse = !atRunTime && world.loadsCoarsely,
  ) {}
}

export interface Access {
  readonly object: Value;
  readonly key: Key;
  readonly node: ts.Node;
  readonly writes: boolean;
  /** For a write, all that its target may be; undefined if `object` is only a guess. */
  readonly targets?: Cell;
}

/** A function or an initialiser as it runs when called from one place, with what it was seen to do. */
export class Frame {
  readonly scope: Value;
  readonly returned = new Cell();
  readonly yielded = new Cell();
  readonly callees = new Set<Frame>();
  /** Code that runs once to make a value that this frame uses. */
  readonly initialisers = new Set<Frame>();
  readonly accesses: Access[] = [];
  /** The batch arguments that it reads; `key` is undefined for a computed one. */
  readonly batchArguments: { key: string | undefined; node: ts.Node }[] = [];
  sequential?: { name: string; node: ts.Node };
  private readonly sites = new Map<ts.Node, Site>();

  /** `outer` is the frame that the code is written in, and `self` what `this` means. */
  constructor(
    readonly context: Context,
    readonly node: ts.Node,
    readonly outer?: Frame,
    readonly self: Cell = new Cell(),
  ) {
    this.scope = new Value('scope', undefined, node, this);
  }

  get world(): World {
    return this.context.world;
  }

  at(node: ts.Node): Site {
    return cached(this.sites, node, () => new Site(this, node));
  }

  /** This frame and those of the functions around it, innermost first. */
  get enclosing(): Frame[] {
    return [this, ...(this.outer?.enclosing ?? [])];
  }

  /** This frame and all that it calls, directly or not. */
  withCallees(): Set<Frame> {
    return reachable<Frame>([this], (frame) => frame.callees);
  }

  /** The batch arguments read here, in callees, and in making the values that any of them use. */
  allBatchArguments(): Frame['batchArguments'] {
    const frames = reachable<Frame>([this], (frame) => [...frame.callees, ...frame.initialisers]);
    return [...frames].flatMap((frame) => frame.batchArguments);
  }
}

/** One node in one frame. It makes each of its values and calls only once, which is why the analysis ends. */
export class Site {
  private readonly made = new Map<string, unknown>();

  constructor(
    readonly frame: Frame,
    readonly node: ts.Node,
  ) {}

  get world(): World {
    return this.frame.world;
  }

  /** `start` runs after the thing is remembered, so it may ask for the same thing again. */
  once<T>(purpose: string, create: () => T, start?: (made: T) => void): T {
    if (this.made.has(purpose)) return this.made.get(purpose) as T;
    const made = create();
    this.made.set(purpose, made);
    start?.(made);
    return made;
  }

  make(kind: Kind, purpose = '', name?: string): Value {
    const create = (): Value => new Value(kind, name, this.node, this.frame);
    return (kind === 'foreign' ? this.home : this).once(`${kind} ${purpose}`, create);
  }

  /** Where values go that are inspected or given to packages: here, or to one site for all of a coarse context. */
  get home(): Site {
    const { context } = this.frame;
    return context.isCoarse ? (context.home ??= this) : this;
  }

  /** A cell whose values are each handled once, however often they are put into it. */
  sink(purpose: string, handle: (value: Value, sink: Cell) => void): Cell {
    return this.once(
      purpose,
      () => new Cell(),
      (sink) => sink.each((value) => handle(value, sink)),
    );
  }

  noteRead(object: Value, key: Key): void {
    this.frame.accesses.push({ object, key, node: this.node, writes: false });
  }

  noteWrite(object: Value, key: Key, targets?: Cell): void {
    cached(object.changed, key, () => new Set()).add(this);
    if (this.frame.context.atRunTime) object.changedAtRunTime.add(key);
    if (object.node) this.world.changedAllocations.add(object.node);
    this.frame.accesses.push({ object, key, node: this.node, writes: true, targets });
  }
}

import ts from 'typescript';
import type { Frame } from './frames.js';
import { affects, type Cell, type Member, reachable, type Value } from './heap.js';
import type { Project } from './project.js';
import { capturedBy } from './state.js';
import { foreignDecoratorsOf } from './syntax.js';
import type { World } from './world.js';

/** A class, or an instance that is the only one its place ever holds. Its members can be looked up at compile time. */
export type Holder = Value;

/** Answers what lowering needs to know about the rest of the project: what never changes. */
export class Constants {
  readonly world: World;

  constructor(private readonly project: Project) {
    this.world = project.world;
  }

  /** The instance on which the class's operators are called. */
  instanceOf(owner: ts.ClassDeclaration): Holder {
    return this.project.instanceOf(owner);
  }

  /** Whether a top-level variable or function always has the value that its declaration gives it. */
  isConstant(declaration: ts.Node): boolean {
    const { world } = this;
    // A module is loaded before the batch's arguments are known.
    const readsArguments = !!world.initialiserOf(declaration)?.allBatchArguments().length;
    return !world.reassigned.has(declaration) && !readsArguments && isFrozen(world.modules.field(declaration));
  }

  /** The class or instance that a top-level variable always refers to. */
  holderIn(declaration: ts.Node): Holder | undefined {
    return this.world.reassigned.has(declaration) ? undefined : this.asHolder(this.world.modules.field(declaration));
  }

  /** The class or instance that a field always refers to. */
  holderInField(holder: Holder, name: string): Holder | undefined {
    const found = this.find(holder, name);
    return found && ts.isPropertyDeclaration(found.member.declaration)
      ? this.asHolder(found.home.field(name))
      : undefined;
  }

  /**
   * The method, getter or field that `holder[name]` always means, if its value never changes. With `above`, what
   * `super[name]` means inside that class.
   */
  memberOf(holder: Holder, name: string, above?: ts.Node): { declaration: ts.ClassElement; home: Holder } | undefined {
    const found = this.find(holder, name, above);
    if (!found) return undefined;
    const { home, member } = found;
    const { declaration, initialiser } = member;
    if (initialiser && !(isFrozen(home.field(name)) && this.readsOnlyEarlierFields(home, declaration, initialiser)))
      return undefined;
    return { declaration, home: initialiser ? home : holder };
  }

  /** The classes of a holder, most derived first; undefined if one of them is not known. */
  hierarchyOf(holder: Holder): ts.ClassLikeDeclaration[] | undefined {
    return this.chainOf(holder)?.flatMap((link) => this.classOf(link) ?? []);
  }

  /** Whether nothing changes the objects that this expression makes. */
  staysUnchanged(allocation: ts.Node): boolean {
    return !this.world.changedAllocations.has(allocation);
  }

  private classOf(link: Value): ts.ClassLikeDeclaration | undefined {
    return (link.kind === 'class' ? link : this.world.constructors.get(link))?.node as
      ts.ClassLikeDeclaration | undefined;
  }

  private asHolder(cell: Cell): Holder | undefined {
    const value = cell.only;
    return value &&
      (value.kind === 'class' || (value.node && ts.isNewExpression(value.node) && value.kind === 'object'))
      ? value
      : undefined;
  }

  private chainOf(holder: Holder): Value[] | undefined {
    const chain = [...reachable([holder], ({ prototype }) => prototype.values)];
    const isKnown = (link: Value): boolean => {
      const node = this.classOf(link);
      const isDecorated = node && foreignDecoratorsOf(this.world.checker, node).length > 0;
      return (
        (link === holder || !!node) &&
        !isDecorated &&
        !link.escaped &&
        link.prototype.values.size <= 1 &&
        !link.changed.has('__proto__')
      );
    };
    return chain.every(isKnown) ? chain : undefined;
  }

  private find(holder: Holder, name: string, above?: ts.Node): { home: Value; member: Member } | undefined {
    const chain = this.chainOf(holder) ?? [];
    const classes = chain.map((link) => this.classOf(link));
    for (const home of chain.slice(above ? classes.indexOf(above as ts.ClassLikeDeclaration) + 1 : 0)) {
      if (affects(home.changed, name) || [...home.members.keys()].some((key) => typeof key === 'symbol'))
        return undefined;
      const members = (home.members.get(name) ?? []).filter(({ declaration }) => !ts.isSetAccessor(declaration));
      if (!home.members.has(name)) continue;
      const depth = ({ declaration }: Member): number => classes.indexOf(declaration.parent as ts.ClassLikeDeclaration);
      const [member] = members.toSorted((a, b) => depth(a) - depth(b));
      if (!member || foreignDecoratorsOf(this.world.checker, member.declaration).length > 0) return undefined;
      // Each class has its own `#name`.
      const isAmbiguous = name.startsWith('#') && chain.flatMap((link) => link.members.get(name) ?? []).length > 1;
      return isAmbiguous ? undefined : { home, member };
    }
    return undefined;
  }

  /** A field's initialiser sees later fields as undefined, and a base class's value of one that is overridden. */
  private readsOnlyEarlierFields(home: Value, field: ts.ClassElement, initialiser: Frame): boolean {
    const classes: readonly ts.Node[] = this.hierarchyOf(home) ?? [];
    const isEarlier = ({ declaration, initialiser: isField }: Member): boolean =>
      !isField ||
      (declaration.parent === field.parent
        ? declaration.pos < field.pos
        : classes.indexOf(declaration.parent) > classes.indexOf(field.parent));
    return [...initialiser.withCallees()].every(({ accesses }) =>
      accesses.every(({ object, key }) => object !== home || (home.members.get(key) ?? []).every(isEarlier)),
    );
  }
}

/** Whether nothing that the cell leads to is ever changed, or handed to code that might change it. */
function isFrozen(cell: Cell): boolean {
  const parts = (value: Value): Value[] => [
    ...value.contents.values,
    ...value.copies.values,
    ...capturedBy(value).filter(({ kind }) => kind === 'scope'),
  ];
  return [...reachable(cell.values, parts)].every(
    (value) => value.changed.size === 0 && (!value.escaped || value.kind === 'function'),
  );
}

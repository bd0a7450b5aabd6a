import ts from 'typescript';
import type { Frame, Site } from './frames.js';
import { ANY, type Cell, type Key, type Member, NOTHING, reachable, type Value } from './heap.js';
import type { Project } from './project.js';
import { capturedBy } from './state.js';
import { findAll, foreignDecoratorsOf, functionAround, isPlainTarget, unwrap } from './syntax.js';
import type { World } from './world.js';

/** A class, or an instance that is the only one its place ever holds. Its members can be looked up at compile time. */
export type Holder = Value;

/** Answers what lowering needs to know about the rest of the project: what never changes. */
export class Constants {
  readonly world: World;
  /** If some code was not followed to its end, only what the language itself keeps from changing is constant. */
  private readonly isComplete: boolean;
  private readonly frozen = new Set<Value>();

  constructor(private readonly project: Project) {
    this.world = project.world;
    this.isComplete = !this.world.budget.isOverrun;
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
    return this.isFixed(declaration) && !readsArguments && this.isFrozen(world.modules.field(declaration));
  }

  /** The class or instance that a top-level variable always refers to. */
  holderIn(declaration: ts.Node): Holder | undefined {
    return this.isFixed(declaration) ? asHolder(this.world.modules.field(declaration).only) : undefined;
  }

  /** The class or instance that a field always refers to. */
  holderInField(holder: Holder, name: string): Holder | undefined {
    const found = this.find(holder, name);
    const value = found?.member.initialiser && sourceOf(found.home, name, found.member).value;
    if (!value || !ts.isNewExpression(unwrap(value))) return undefined;
    const [held, other] = [...found.home.field(name).values].filter((each) => each !== NOTHING);
    return other ? undefined : asHolder(held);
  }

  /**
   * The method, getter or field that `holder[name]` always means, if its value never changes. With `above`, what
   * `super[name]` means inside that class. `value` is what a field is set to.
   */
  memberOf(
    holder: Holder,
    name: string,
    above?: ts.Node,
  ): { declaration: ts.ClassElement; home: Holder; value?: ts.Expression } | undefined {
    const found = this.find(holder, name, above);
    if (!found) return undefined;
    const { home, member } = found;
    const { declaration, initialiser } = member;
    if (!initialiser) return { declaration, home: holder };
    const { value, frame } = sourceOf(home, name, member);
    const isConstant = value && this.isFrozen(home.field(name)) && this.readsOnlyEarlierFields(home, value, frame!);
    return isConstant ? { declaration, home, value } : undefined;
  }

  /** The classes of a holder, most derived first; undefined if one of them is not known. */
  hierarchyOf(holder: Holder): ts.ClassLikeDeclaration[] | undefined {
    return this.chainOf(holder)?.flatMap((link) => this.classOf(link) ?? []);
  }

  /** Whether nothing changes the objects that this expression makes. */
  staysUnchanged(allocation: ts.Node): boolean {
    return this.isComplete && !this.world.changedAllocations.has(allocation);
  }

  private isFixed(declaration: ts.Node): boolean {
    const isLet =
      !ts.isFunctionDeclaration(declaration) &&
      !ts.isClassDeclaration(declaration) &&
      !(ts.getCombinedNodeFlags(declaration) & ts.NodeFlags.Const);
    return !this.world.reassigned.has(declaration) && (this.isComplete || !isLet);
  }

  private classOf(link: Value): ts.ClassLikeDeclaration | undefined {
    return (link.kind === 'class' ? link : this.world.constructors.get(link))?.node as
      ts.ClassLikeDeclaration | undefined;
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
      const isChanged = home.changed.has(ANY) || (home.changed.has(name) && !initialisationOf(home, name));
      if (isChanged || home.members.has(ANY)) return undefined;
      const members = (home.members.get(name) ?? []).filter(({ declaration }) => !ts.isSetAccessor(declaration));
      if (!home.members.has(name)) continue;
      const depth = ({ declaration }: Member): number => classes.indexOf(declaration.parent as ts.ClassLikeDeclaration);
      const [member] = members.toSorted((a, b) => depth(a) - depth(b));
      if (!member || foreignDecoratorsOf(this.world.checker, member.declaration).length > 0) return undefined;
      // Each class has its own `#name`.
      const isAmbiguous = name.startsWith('#') && chain.flatMap((link) => link.members.get(name) ?? []).length > 1;
      return isAmbiguous || (member.initialiser && !this.isComplete) ? undefined : { home, member };
    }
    return undefined;
  }

  /** A field's value sees fields that are set later as undefined, and a base class's value of an overridden one. */
  private readsOnlyEarlierFields(home: Value, value: ts.Expression, frame: Frame): boolean {
    const classes: readonly ts.Node[] = this.hierarchyOf(home) ?? [];
    const depthOf = (node: ts.Node): number => classes.indexOf(ts.findAncestor(node.parent, ts.isClassLike)!);
    const isInConstructor = (node: ts.Node): boolean => !ts.isPropertyDeclaration(node.parent);
    const isEarlier = (other: ts.Node): boolean => {
      if (depthOf(other) !== depthOf(value)) return depthOf(other) > depthOf(value);
      return isInConstructor(other) === isInConstructor(value) ? other.pos < value.pos : isInConstructor(value);
    };
    const isSet = (key: Key): boolean =>
      (home.members.get(key) ?? []).every(
        (member) =>
          !member.initialiser ||
          isEarlier(sourceOf(home, String(key), member).value ?? (member.declaration.name as ts.Node)),
      );
    const own = frame.accesses.filter(({ node }) => value.pos <= node.pos && node.end <= value.end);
    const called = [...frame.withCallees()].flatMap((callee) => (callee === frame ? [] : callee.accesses));
    return [...own, ...called].every(({ object, key, writes }) => object !== home || writes || isSet(key));
  }

  /** Whether nothing that the cell leads to is ever changed, or handed to code that might change it. */
  private isFrozen(cell: Cell): boolean {
    const parts = (value: Value): Value[] =>
      this.frozen.has(value)
        ? []
        : [
            ...value.contents.values,
            ...value.copies.values,
            ...capturedBy(value).filter(({ kind }) => kind === 'scope'),
          ];
    const all = [...reachable(cell.values, parts)];
    const isKept = (value: Value): boolean =>
      value.kind === 'function' || value.kind === 'scope' || value.isPrimitive || (!value.escaped && this.isComplete);
    if (!all.every((value) => value.changed.size === 0 && isKept(value))) return false;
    for (const value of all) this.frozen.add(value);
    return true;
  }
}

const asHolder = (value: Value | undefined): Holder | undefined =>
  value?.kind === 'class' || (value?.kind === 'object' && value.node && ts.isNewExpression(value.node))
    ? value
    : undefined;

/** Whether it is the target of an assignment that runs exactly once in each construction. */
function isInitialisation({ parent: assignment }: ts.Node, field: ts.ClassElement): boolean {
  const statement = assignment.parent;
  const owner = statement.parent.parent;
  return (
    ts.isExpressionStatement(statement) &&
    !!owner &&
    ts.isConstructorDeclaration(owner) &&
    owner.parent === field.parent &&
    !findAll(owner, ts.isReturnStatement).some((exit) => functionAround(exit) === owner)
  );
}

/** The one place that assigns a field without an initialiser, if its class's constructor is sure to. */
function initialisationOf(home: Value, name: string): Site | undefined {
  const [site, otherSite] = home.changed.get(name) ?? [];
  const [member, otherMember] = home.members.get(name) ?? [];
  if (!site || otherSite || !member || otherMember || home.kind !== 'object') return undefined;
  const { node } = site;
  const field = member.declaration;
  const isOnThis = ts.isPropertyAccessExpression(node) && node.expression.kind === ts.SyntaxKind.ThisKeyword;
  const isBare = ts.isPropertyDeclaration(field) && !field.initializer;
  return isBare && isOnThis && isPlainTarget(node) && isInitialisation(node, field) ? site : undefined;
}

/** The expression that gives a field its last value while its object is made, and the frame that it runs in. */
function sourceOf(
  home: Value,
  name: string,
  { declaration, initialiser }: Member,
): { value?: ts.Expression; frame?: Frame } {
  const site = initialisationOf(home, name);
  return site
    ? { value: (site.node.parent as ts.BinaryExpression).right, frame: site.frame }
    : { value: (declaration as ts.PropertyDeclaration).initializer, frame: initialiser };
}

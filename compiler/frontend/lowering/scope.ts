import ts from 'typescript';
import type { Expression } from '../../../runtime/plan/lowered.js';
import type { Constants, Holder } from '../analysis/constants.js';
import { namesAssignedIn } from '../analysis/assignments.js';
import { functionAround } from '../analysis/syntax.js';
import { letIn, variable } from './build.js';

/** Cases that fall through are copied, so nested ones could multiply without end. */
const MOST_PARTS = 100_000;
/** Everything that reads lowered code is recursive. */
const DEEPEST = 200;

/** What is gathered while methods are lowered. They share it, so that each helper and table is lowered once. */
export class Output {
  readonly constants: Record<string, Expression> = {};
  /** What refers to each declaration that has been lowered as a constant, by what `this` means in it. */
  readonly references = new Map<ts.Node, Map<Holder | undefined, Expression>>();
  /** The constants that each constant mentions. */
  readonly mentions = new Map<string, string[]>();
  /** The models whose initialisers are being spelled out. */
  readonly underConstruction = new Set<ts.Node>();
  /** What each variable of the source was declared by. */
  readonly declarations = new Map<string, ts.Node>();
  private readonly names = new Map<string, number>();
  private partsLeft = 0;
  private depth = 0;

  constructor(readonly project: Constants) {}

  startMethod(): void {
    this.partsLeft = MOST_PARTS;
  }

  /** Lowers one expression or statement, unless the method has grown too large or too deep to be worth it. */
  part<T>(lower: () => T): T | undefined {
    if (--this.partsLeft < 0 || this.depth >= DEEPEST) return undefined;
    this.depth++;
    const lowered = lower();
    this.depth--;
    return lowered;
  }

  /** A name that nothing else has. */
  name(hint: string): string {
    const stem = hint.replaceAll('$', '_');
    const count = (this.names.get(stem) ?? 0) + 1;
    this.names.set(stem, count);
    return count === 1 && !(stem in Object.prototype) ? stem : `${stem}$${count}`;
  }
}

/** What the names in a block mean. */
export class Scope {
  private readonly variables = new Map<ts.Node, string>();

  /** `self` is what `this` means, where that is known. `isConstant` holds within a constant's own initialiser. */
  constructor(
    readonly output: Output,
    readonly self?: Holder,
    private readonly outer?: Scope,
    readonly isConstant = false,
  ) {}

  get project(): Constants {
    return this.output.project;
  }

  get checker(): ts.TypeChecker {
    return this.project.world.checker;
  }

  inner(): Scope {
    return new Scope(this.output, this.self, this);
  }

  /** Gives names to the variables that a declaration or its pattern brings in. */
  declare(name: ts.BindingName): void {
    if (ts.isIdentifier(name)) {
      const unique = this.output.name(name.text);
      this.variables.set(name.parent, unique);
      this.output.declarations.set(unique, name.parent);
    } else for (const element of name.elements) if (ts.isBindingElement(element)) this.declare(element.name);
  }

  nameOf(declaration: ts.Node): string | undefined {
    return this.variables.get(declaration) ?? this.outer?.nameOf(declaration);
  }

  /** Evaluates `value` once, for `use` to mention as often as it likes. */
  holding(value: Expression, use: (held: Expression) => Expression): Expression {
    if (this.isSteady(value)) return use(value);
    const name = this.output.name('t');
    return letIn(name, value, use(variable(name)));
  }

  /** Whether evaluating it again, later, gives the same value and has no effect. */
  isSteady(value: Expression): boolean {
    if (value.kind !== 'variable') return /^(literal|undefined|constant|builtin)$/.test(value.kind);
    const declaration = this.output.declarations.get(value.name);
    return !declaration || !mayBeAssigned(declaration);
  }
}

/** Goes by spelling, so it may say yes because of another variable of the same name. */
const mayBeAssigned = (declaration: ts.Node): boolean =>
  namesAssignedIn(functionAround(declaration) ?? declaration).has(
    ((declaration as ts.NamedDeclaration).name as ts.Identifier).text,
  );

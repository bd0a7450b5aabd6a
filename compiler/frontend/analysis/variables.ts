import ts from 'typescript';
import { assignmentsOf, reaching } from './assignments.js';
import type { Frame, Site } from './frames.js';
import { ANY, cached, type Cell, NOTHING, SCALAR, union, Value } from './heap.js';
import { collect } from './members.js';
import { functionAround, withoutAlias } from './syntax.js';

/** The scope that holds the variable, as seen from `frame`. All modules share one. */
function scopeOf(frame: Frame, declaration: ts.Node): Value {
  const home = functionAround(declaration);
  return (home && frame.enclosing.find(({ node }) => node === home)?.scope) ?? frame.world.modules;
}

export const variableOf = (frame: Frame, declaration: ts.Node): Cell => scopeOf(frame, declaration).field(declaration);

export function readVariable(site: Site, symbol: ts.Symbol): Cell {
  const own = readDeclared(site, symbol);
  const { world } = site;
  const canMerge = symbol.flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Function | ts.SymbolFlags.Enum);
  const merged =
    canMerge && symbol.flags & ts.SymbolFlags.ValueModule && symbol.declarations?.find(ts.isModuleDeclaration);
  if (!merged || !world.isProjectCode(merged)) return own;
  // A namespace of the same name adds members. Using the class is no use of them, unless one can be assigned to.
  const home = world.checker.getExportsOfModule(symbol).some(isAssignable)
    ? site
    : world.moduleFrame(merged.getSourceFile()).at(merged);
  return union(own, namespaceOf(home, symbol).alone);
}

const isAssignable = ({ valueDeclaration: node }: ts.Symbol): boolean =>
  node !== undefined && ts.isVariableDeclaration(node) && !(ts.getCombinedNodeFlags(node) & ts.NodeFlags.Const);

function readDeclared(site: Site, symbol: ts.Symbol): Cell {
  const { frame, world } = site;
  const declaration = symbol.valueDeclaration;
  if (!declaration || !world.isProjectCode(declaration)) {
    if (symbol.name === 'undefined') return NOTHING.alone;
    if (symbol.name !== 'arguments') return world.global(symbol).alone;
    const home = frame.enclosing.find(({ node }) => ts.isFunctionLike(node) && !ts.isArrowFunction(node));
    return home?.scope.field('arguments') ?? NOTHING.alone;
  }
  if (symbol.flags & ts.SymbolFlags.EnumMember) return SCALAR.alone;
  if (symbol.flags & ts.SymbolFlags.Enum) return collect(site, SCALAR.alone, 'object', 'enum').alone;
  if (ts.isSourceFile(declaration) || ts.isModuleDeclaration(declaration)) return namespaceOf(site, symbol).alone;
  const scope = scopeOf(frame, declaration);
  if (scope !== frame.scope) site.noteRead(scope, declaration);
  const initialiser = world.initialiserOf(declaration);
  if (initialiser) frame.initialisers.add(initialiser);
  const assignments = assignmentsOf(world.checker, declaration);
  if (assignments.length === 0) return scope.field(declaration);
  const cells = reaching(declaration, assignments, site.node).map((place) => scope.field(place));
  return cells.length === 1 ? cells[0]! : union(...cells);
}

export function writeVariable(site: Site, symbol: ts.Symbol, values: Cell): void {
  const declaration = symbol.valueDeclaration;
  const isOurs = declaration && site.world.isProjectCode(declaration);
  const [scope, key] = isOurs
    ? [scopeOf(site.frame, declaration), declaration]
    : ([site.world.global(symbol), ANY] as const);
  if (isOurs) site.world.reassigned.add(declaration);
  if (scope !== site.frame.scope) site.noteWrite(scope, key, scope.alone);
  const isApart = isOurs && assignmentsOf(site.world.checker, declaration).includes(site.node);
  scope.field(isApart ? site.node : key).include(values);
}

/** A namespace used as a value. Whoever has it may read any of its variables. */
function namespaceOf(site: Site, symbol: ts.Symbol): Value {
  const { checker } = site.world;
  const namespaces = site.once('namespaces', () => new Map<ts.Symbol, Value>());
  const isNew = !namespaces.has(symbol);
  const namespace = cached(namespaces, symbol, () => new Value('object'));
  for (const exported of isNew ? checker.getExportsOfModule(symbol) : []) {
    const variable = withoutAlias(checker, exported);
    if (variable.flags & ts.SymbolFlags.Value & ~ts.SymbolFlags.ClassMember)
      namespace.field(exported.name).include(readVariable(site, variable));
  }
  return namespace;
}

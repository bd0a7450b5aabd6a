import ts from 'typescript';
import type { MethodFacts, ParameterFacts, ParameterRole } from '../../facts.js';
import { spanOf } from '../span.js';
import type { Input } from './input.js';
import { preservedIn } from './preserved.js';
import type { Entry, Project } from './project.js';
import { findAll, nameOf, parametersOf, symbolAt } from './syntax.js';
import type { World } from './world.js';

/** Reads the facts off a method that has been run. */
export function factsOf(project: Project, entry: Entry, roles: readonly ParameterRole[]): MethodFacts {
  // This also finds the records that are kept, so it comes before the parameters.
  const state = project.owners.stateUsedBy(entry.frame);
  const sequential = [...entry.frame.withCallees()].find((frame) => frame.sequential)?.sequential;
  const read = entry.frame.allBatchArguments();
  const keys = new Map(read.toReversed().flatMap(({ key, node }) => (key === undefined ? [] : [[key, node] as const])));
  return {
    parameters: entry.inputs.map((input, position) =>
      input && roles[position] !== 'result' ? parameterFacts(project.world, entry, input, roles) : undefined,
    ),
    state,
    ...(sequential && { sequentialCall: { name: sequential.name, at: spanOf(sequential.node) } }),
    arguments: {
      keys: [...keys.keys()].sort().map((key) => ({ key, at: spanOf(keys.get(key)!) })),
      computed: read.some(({ key }) => key === undefined),
    },
  };
}

function parameterFacts(world: World, entry: Entry, input: Input, roles: readonly ParameterRole[]): ParameterFacts {
  const role = roles[input.position];
  const isUntouched = !input.writesAll && input.writes.size === 0 && !input.compared;
  return {
    reads: input.readsAll ? 'all' : [...input.reads].sort(),
    writes: input.writesAll
      ? 'all'
      : [...input.writes.values()].sort((a, b) => a.at.line - b.at.line || a.at.column - b.at.column),
    forwardedTo: [...input.forwardedTo].sort(),
    preservedIn: preservedIn(entry, input, roles),
    streamable: isUntouched || (role === 'list' && isVisitedOnce(world, entry, input.position)),
    ...(role === 'group' && !input.needsRecords && { aggregates: [...input.aggregates.values()] }),
  };
}

/** Whether, apart from asking its length, the method uses the list only for one `for...of` that runs at most once. */
function isVisitedOnce(world: World, { functions }: Entry, position: number): boolean {
  const method = functions.only?.node;
  if (!method || !ts.isMethodDeclaration(method) || world.mentionsArguments(method)) return false;
  const parameter = parametersOf(method)[position];
  if (!parameter || parameter.dotDotDotToken || !ts.isIdentifier(parameter.name)) return false;
  const [use, ...others] = findAll(method, ts.isIdentifier).filter(
    (name) =>
      name !== parameter.name &&
      name.text === nameOf(parameter.name) &&
      symbolAt(world.checker, name)?.valueDeclaration === parameter &&
      !(ts.isPropertyAccessExpression(name.parent) && name.parent.name.text === 'length'),
  );
  if (!use || others.length > 0 || !ts.isForOfStatement(use.parent) || use.parent.expression !== use) return false;
  const repeats = (node: ts.Node): boolean =>
    ts.isIterationStatement(node, false) || ts.isFunctionLike(node) || ts.isClassLike(node);
  return ts.findAncestor(use.parent.parent, repeats) === method;
}

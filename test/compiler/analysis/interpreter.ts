import * as sumida from '../../../dsl/index.js';
import type { Expression, LoweredMethod, Statement } from '../../../runtime/plan/lowered.js';

export class GaveUp extends Error {}

type Variables = { own: Map<string, unknown>; outer?: Variables };
type Ending = { exit: string } | { value: unknown } | undefined;

function holderOf(variables: Variables | undefined, name: string): Map<string, unknown> {
  if (!variables) throw new SyntaxError(`${name} is not in scope`);
  return variables.own.has(name) ? variables.own : holderOf(variables.outer, name);
}

const within = (outer?: Variables, entries: [string, unknown][] = []): Variables => ({ own: new Map(entries), outer });

/** The plainest reading of a lowered method, on real JavaScript values. */
export function interpret({ entry, constants }: LoweredMethod) {
  const made = new Map<string, unknown>();

  function evaluate(node: Expression, variables: Variables) {
    const of = (part: Expression) => evaluate(part, variables);
    switch (node.kind) {
      case 'literal':
        return node.value;
      case 'undefined':
        return undefined;
      case 'bigint':
        return BigInt(node.digits);
      case 'regexp':
        return new RegExp(node.source, node.flags);
      case 'builtin':
        return sumida[node.name] ?? globalThis[node.name];
      case 'constant':
        if (!made.has(node.name)) made.set(node.name, evaluate(constants[node.name], within()));
        return made.get(node.name);
      case 'variable':
        return holderOf(variables, node.name).get(node.name);
      case 'member':
        return of(node.object)[node.name];
      case 'index':
        return of(node.object)[of(node.index)];
      case 'function':
        return (...given) => {
          const ending = run(
            node.body,
            within(
              variables,
              node.parameters.map((name, at) => [name, given[at]]),
            ),
          );
          if (ending && 'exit' in ending) throw new SyntaxError(`no block is labelled ${ending.exit}`);
          return ending?.value;
        };
      case 'call':
        if (node.callee.kind !== 'member') return of(node.callee)(...node.arguments.map(of));
        return of(node.callee.object)[node.callee.name](...node.arguments.map(of));
      case 'unary':
        return new Function('a', `return ${node.operator}a`)(of(node.operand));
      case 'binary':
        return new Function('a', 'b', `return a ${node.operator} b`)(of(node.left), of(node.right));
      case 'logical':
        return new Function('a', 'b', `return a ${node.operator} b()`)(of(node.left), () => of(node.right));
      case 'conditional':
        return of(of(node.test) ? node.yes : node.no);
      case 'let':
        return evaluate(node.body, within(variables, [[node.name, of(node.value)]]));
      case 'assign': {
        if (node.target.kind === 'member') return (of(node.target.object)[node.target.name] = of(node.value));
        const value = of(node.value);
        holderOf(variables, node.target.name).set(node.target.name, value);
        return value;
      }
      case 'template':
        return node.parts.map((part) => `${of(part)}`).join('');
      case 'object':
        return node.properties.reduce(
          (object, property) =>
            Object.assign(
              object,
              property.kind === 'spread' ? of(property.value) : { [property.name]: of(property.value) },
            ),
          {},
        );
      case 'array':
        return node.elements.map(of);
      case 'collection':
        return node.type === 'Map' ? new Map(of(node.items)) : new Set(of(node.items));
      case 'opaque':
        throw new GaveUp(node.reason);
    }
  }

  function run(statements: readonly Statement[], outer: Variables): Ending {
    const variables = within(outer);
    for (const statement of statements) {
      const ending = step(statement, variables);
      if (ending) return ending;
    }
  }

  function step(node: Statement, variables: Variables): Ending {
    let ending: Ending;
    switch (node.kind) {
      case 'declare':
        return void variables.own.set(node.name, evaluate(node.value, variables));
      case 'evaluate':
        return void evaluate(node.value, variables);
      case 'return':
        return { value: evaluate(node.value, variables) };
      case 'if':
        return run(evaluate(node.test, variables) ? node.yes : node.no, variables);
      case 'exit':
        return { exit: node.label };
      case 'block':
        ending = run(node.body, variables);
        return ending && 'exit' in ending && ending.exit === node.label ? undefined : ending;
      case 'loop':
        while (!ending) ending = run(node.body, variables);
        return ending;
      case 'forOf':
        for (const item of evaluate(node.items, variables)) {
          if ((ending = run(node.body, within(variables, [[node.name, item]])))) return ending;
        }
    }
  }

  return evaluate(entry, within());
}

/** The name of every variable, parameter and label that the code declares. */
export function declaredIn(code): string[] {
  if (typeof code !== 'object' || code === null) return [];
  const own = {
    declare: [code.name],
    let: [code.name],
    forOf: [code.name],
    block: [code.label],
    function: code.parameters,
  };
  return [...(own[code.kind] ?? []), ...Object.values(code).flatMap(declaredIn)];
}

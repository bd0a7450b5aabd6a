import type { Field } from './fields.js';
import type { Model, Origin } from './model.js';
import type { Module } from './module.js';
import { fieldName } from './names.js';
import { docComment, indent, listed, quote } from './source-text.js';
import type { FieldsOf } from './write-model.js';

/** The functions that a joined or summarized model's operators call, in place of the bodies that Asakusa generates. */
export function writeMappings(model: Model, module: Module, fieldsOf: FieldsOf): string[][] {
  const type = module.names.type(model);
  const fieldOf = (owner: Model, name: string): Field =>
    fieldsOf(owner).find(({ property }) => property.name === name)!;
  const keyOf = ({ keys }: Origin): string =>
    `@Key(${keys.map((key) => quote(fieldName(key))).join(', ') || '{ group: [] }'})`;

  /** A `LONG` is an `Int` where it is a count, a sum of `Int`s or a line number, and may be a `bigint` elsewhere. */
  function assign(to: Field, value: string, from: Pick<Field, 'type' | 'nullable'>): string {
    if (from.type === to.type) return `${to.name}: ${value}`;
    const converted = `${to.type === 'bigint' ? 'BigInt' : 'Number'}(${value}${from.nullable && value.endsWith(')') ? '!' : ''})`;
    return `${to.name}: ${from.nullable ? `${value} === null ? null : ${converted}` : converted}`;
  }

  const define = (doc: string, verb: string, parameters: string[], result: string, body: string[]): string[] => [
    ...docComment(doc),
    ...listed(`export function ${module.names.verb(verb, model)}(`, parameters, `): ${result} {`),
    ...indent(body),
    '}',
  ];

  function summarize([origin]: readonly Origin[]): string[] {
    const entries = origin.mappings.map(({ aggregate, from, to }) => {
      const source = fieldOf(origin.model, from);
      if (aggregate === 'count') return assign(fieldOf(model, to), 'group.count()', { type: 'Int', nullable: false });
      const nullable = source.nullable && aggregate !== 'sum';
      return assign(fieldOf(model, to), `group.${aggregate}(${quote(source.name)})`, { type: source.type, nullable });
    });
    const group = `group: ${module.sumida('Group', 'type')}<${module.model(origin.model)}>`;
    return define(
      `The body of a \`@Summarize\` whose group has \`${keyOf(origin)}\`.`,
      'to',
      [group],
      type,
      listed('return {', entries, '};'),
    );
  }

  function join([left, right]: readonly Origin[]): string[] {
    const entries = fieldsOf(model).map((field) => {
      const gives = ({ to }: Origin['mappings'][number]): boolean => to === field.property.name;
      const origin = left.mappings.some(gives) ? left : right;
      const source = fieldOf(origin.model, origin.mappings.find(gives)!.from);
      return assign(field, `${origin === left ? 'left' : 'right'}.${source.name}`, source);
    });
    const options =
      fieldsOf(model).some((field) => field.nullable) && left.keys.length > 0 ? "({ nulls: 'match' })" : '';
    const doc = `The body of a \`@MasterJoin${options}\`, in which either side may be the master.\n\`left\` has \`${keyOf(left)}\`, and \`right\` has \`${keyOf(right)}\`.`;
    return define(
      doc,
      'to',
      [`left: ${module.model(left.model)}`, `right: ${module.model(right.model)}`],
      type,
      listed('return {', entries, '};'),
    );
  }

  /** There is none if a field that the join dropped cannot be null. */
  function split(origins: readonly Origin[]): string[] {
    const sides = origins.map((origin) =>
      fieldsOf(origin.model).map((field) => {
        const mapping = origin.mappings.find(({ from }) => from === field.property.name);
        if (!mapping) return field.nullable ? `${field.name}: null` : undefined;
        const source = fieldOf(model, mapping.to);
        return assign(field, `joined.${source.name}`, source);
      }),
    );
    if (!sides.every((entries) => entries.every((entry) => entry !== undefined))) return [];
    const records = sides.flatMap((entries) => listed('{', entries, '},'));
    const result = `[${origins.map((origin) => module.model(origin.model)).join(', ')}]`;
    return define('The two records for a `@Split` to add.', 'split', [`joined: ${type}`], result, [
      'return [',
      ...indent(records),
      '];',
    ]);
  }

  if (model.kind === 'summarized') return [summarize(model.origins)];
  return model.kind === 'joined' ? [join(model.origins), split(model.origins)] : [];
}

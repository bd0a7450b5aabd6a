import type { Field } from './fields.js';
import type { Model } from './model.js';
import type { Module } from './module.js';
import { fieldName } from './names.js';
import { docComment, indent, listed, paragraphs, quote } from './source-text.js';

export type FieldsOf = (model: Model) => readonly Field[];

function typeOf({ type, nullable }: Field, module: Module): string {
  return `${/^[A-Z]/.test(type) ? module.sumida(type, 'type') : type}${nullable ? ' | null' : ''}`;
}

function declaration(field: Field, module: Module): string {
  const { name, column, pseudo } = field;
  const decorator = pseudo
    ? `@${module.sumida(pseudo)} `
    : column
      ? `@${module.sumida('Column')}(${quote(column)}) `
      : '';
  return (
    decorator + (field.nullable ? `${name}: ${typeOf(field, module)} = null;` : `${name}!: ${typeOf(field, module)};`)
  );
}

function body(head: string, fields: readonly Field[], declare: (field: Field) => string): string[] {
  const members = fields.map((field) => [...docComment(field.property.description), declare(field)]);
  if (members.length === 0) return [`${head} {}`];
  return [
    `${head} {`,
    ...indent(members.some((member) => member.length > 1) ? paragraphs(members) : members.flat()),
    '}',
  ];
}

const clause = (word: string, names: readonly string[]): string =>
  names.length > 0 ? ` ${word} ${names.join(', ')}` : '';

/** A class, or an interface for a projective model. */
export function writeModel(model: Model, module: Module, fieldsOf: FieldsOf): string[] {
  const fields = fieldsOf(model);
  const name = module.names.type(model);
  const fits = (parent: Model): boolean =>
    fieldsOf(parent).every((theirs) => fields.some((ours) => ours.name === theirs.name && ours.type === theirs.type));
  const projections = [...new Set(model.parents)].filter((parent) => parent.kind === 'projective' && fits(parent));
  const interfaces = projections.map((projection) => module.model(projection));

  if (model.kind === 'projective') {
    const own = fields.filter(({ property }) => !projections.some((parent) => parent.properties.includes(property)));
    const head = `export interface ${name}${clause('extends', interfaces)}`;
    return [
      ...docComment(model.description),
      ...body(head, own, (field) => `${field.name}: ${typeOf(field, module)};`),
    ];
  }

  // A base class's columns come first, so only a leading term can be one, and only if its columns are named alike.
  const leads = (parent: Model): boolean =>
    fieldsOf(parent).every(
      ({ property, column, pseudo }, index) =>
        property === fields[index].property && column === fields[index].column && pseudo === fields[index].pseudo,
    );
  const base = model.parents.find((parent) => parent.kind !== 'projective' && leads(parent) && module.canLoad(parent));
  const head = `export class ${name}${base ? ` extends ${module.model(base, 'value')}` : ''}${clause('implements', interfaces)}`;
  const own = fields.slice(base?.properties.length ?? 0);
  return [
    ...docComment(model.description),
    `@${module.sumida('Model')}`,
    ...body(head, own, (field) => declaration(field, module)),
  ];
}

/** Each reference that a model declares, as the names of its fields: `sale[saleTaxes[0]]` reads or writes one. */
export function writeReferences(model: Model, module: Module): string[][] {
  return model.references.flatMap((reference) => {
    const { entries, shape, description } = reference;
    if (!entries || model.parents.some((parent) => parent.references.includes(reference))) return [];
    const keyOf = (key: string): string =>
      key === '__proto__' ? `[${quote(key)}]` : /^[a-z]\w*$/i.test(key) ? key : quote(key);
    const items = entries.map(
      ({ key, property }) => `${key === undefined ? '' : `${keyOf(key)}: `}${quote(fieldName(property))}`,
    );
    const [open, close] = shape === 'map' ? '{}' : '[]';
    const name = module.names.reference(model, reference);
    return [
      [
        ...docComment(description ?? `Fields of \`${module.names.type(model)}\`.`),
        ...listed(`export const ${name} = ${open}`, items, `${close} as const;`),
      ],
    ];
  });
}

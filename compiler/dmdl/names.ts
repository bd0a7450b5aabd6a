import type { Model, Reference } from './model.js';
import { camelCase, pascalCase } from './source-text.js';

/** What the generated files import from Sumida, and the globals that they or their decorators' metadata need. */
const TAKEN = [
  ...['Model', 'Column', 'FileName', 'LineNumber', 'RecordNumber', 'Group'],
  ...['Int', 'Decimal', 'PlainDate', 'PlainDateTime', 'BigInt', 'Object', 'Reflect'],
];

/** Gives every export of a conversion a name of its own: `item_1` and `item1` would otherwise both be `Item1`. */
export class Names {
  readonly #used = new Set(TAKEN);
  readonly #given = new Map<string, string>();

  #claim(owner: string, wanted: string): string {
    let name = this.#given.get(owner);
    if (name) return name;
    name = TAKEN.includes(wanted) ? `${wanted}Record` : wanted;
    for (let count = 2; this.#used.has(name); count++) name = `${wanted}_${count}`;
    this.#used.add(name);
    this.#given.set(owner, name);
    return name;
  }

  /** The class or interface. */
  type(model: Model): string {
    return this.#claim(model.name.text, pascalCase(model.name.text));
  }

  /** A function that makes or takes apart a model, such as `toSale`. */
  verb(verb: string, model: Model): string {
    return this.#claim(`${verb} ${model.name.text}`, verb + this.type(model));
  }

  /** A format, such as `saleCsv`. */
  format(model: Model, format: string, position: number): string {
    return this.#claim(`${model.name.text}@${position}`, camelCase(`${model.name.text}_${format}`));
  }

  reference(model: Model, { name }: Reference): string {
    return this.#claim(`${model.name.text}.${name.text}`, camelCase(`${model.name.text}_${name.text}`));
  }
}

/** A property's name as a field. An underscore before a digit stays, so `tax_1` and `tax1` remain two fields. */
export const fieldName = (name: string): string =>
  name === 'constructor' ? 'constructor_' : name.replace(/_([a-z])/g, (_, first: string) => first.toUpperCase());

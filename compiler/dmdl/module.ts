import { posix } from 'node:path';
import type { Model } from './model.js';
import type { Names } from './names.js';
import { listed, paragraphs, quote } from './source-text.js';

/** One TypeScript file as it is being written. Its imports follow from the names that it uses. */
export class Module {
  readonly #blocks: (readonly string[])[] = [];
  /** For each name from elsewhere, whether it is needed as a value. */
  readonly #imports = new Map<Module | 'sumida', Map<string, boolean>>([['sumida', new Map()]]);

  /** `path` is relative to the output folder, with forward slashes. */
  constructor(
    readonly path: string,
    readonly names: Names,
    private readonly moduleOf: (model: Model) => Module,
  ) {}

  #import(from: Module | 'sumida', name: string, use: 'type' | 'value'): string {
    if (from === this) return name;
    const names = this.#imports.get(from) ?? new Map<string, boolean>();
    this.#imports.set(from, names.set(name, use === 'value' || names.get(name) === true));
    return name;
  }

  sumida(name: string, use: 'type' | 'value' = 'value'): string {
    return this.#import('sumida', name, use);
  }

  model(model: Model, use: 'type' | 'value' = 'type'): string {
    return this.#import(this.moduleOf(model), this.names.type(model), use);
  }

  /** Whether a class can be imported with no cycle of imports, in which a base class might not be defined in time. */
  canLoad(model: Model): boolean {
    const owner = this.moduleOf(model);
    const reached = new Set([owner]);
    for (const module of reached)
      for (const [from, names] of module.#imports)
        if (from !== 'sumida' && [...names.values()].includes(true)) reached.add(from);
    return owner === this || !reached.has(this);
  }

  add(...blocks: (readonly string[])[]): void {
    this.#blocks.push(...blocks);
  }

  text(): string {
    const imports = [...this.#imports].flatMap(([from, names]) => {
      if (names.size === 0) return [];
      const sorted = [...names.keys()].sort((a, b) => a.localeCompare(b, 'en'));
      const values = sorted.filter((name) => names.get(name));
      const types = sorted.filter((name) => !names.get(name));
      const close = `} from ${quote(from === 'sumida' ? from : this.#specifier(from))};`;
      return values.length === 0
        ? listed('import type {', types, close)
        : listed('import {', [...values, ...types.map((name) => `type ${name}`)], close);
    });
    return `${paragraphs([imports, ...this.#blocks]).join('\n')}\n`;
  }

  #specifier(other: Module): string {
    const path = posix.relative(posix.dirname(this.path), other.path).replace(/\.ts$/, '.js');
    return path.startsWith('../') ? path : `./${path}`;
  }
}

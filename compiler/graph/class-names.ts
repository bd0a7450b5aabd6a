import type { ClassDeclaration } from '../declarations.js';

export interface NamedClass {
  readonly name: string;
  readonly owner: object;
  readonly declaration: ClassDeclaration;
}

/** The classes that one plan names. Two of the same name, from different files, are told apart by a number. */
export class ClassNames {
  readonly #classes = new Map<object, NamedClass>();

  nameOf(owner: object, declaration: ClassDeclaration): string {
    if (!this.#classes.has(owner)) {
      const taken = new Set(this.all.map(({ name }) => name));
      let name = declaration.name;
      for (let number = 2; taken.has(name); number++) name = `${declaration.name}_${number}`;
      this.#classes.set(owner, { name, owner, declaration });
    }
    return this.#classes.get(owner)!.name;
  }

  get all(): NamedClass[] {
    return [...this.#classes.values()];
  }
}

import { batch, file, jobflow } from '../workspace.js';

/** A source, and each error that it must give, as `CODE at "the text underlined": message`, with any "Did you mean". */
export type Case = [title: string, source: string, ...expected: string[]];

export const ops = (methods: string) => `class Ops {\n${methods}\n}`;
export const PASS = 'this.out.add(this.sales);';
export const STORES = `@Import(${file('stores')}) stores!: In<Store>; @Export(${file('out')}) out!: Out<Sale>;`;
export const TOTALS = `@Export(${file('totals')}) totals!: Out<Total>;`;
export const CHECK = `check(@Key('store') store: Master<Store>, @Key('store') sale: Sale): boolean { return true; }`;
export const exporting = (description: string) =>
  jobflow({ ports: `@Export(${description}) out!: Out<Sale>;`, body: PASS });
export const withParameters = (name: string, decorators: string) =>
  jobflow({ body: PASS }) + batch(name, { decorators });

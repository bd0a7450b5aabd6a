// Puts the code blocks of a page into their context. CONTRIBUTING.md describes the files in contexts/.
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect } from 'chai';
import { IMPORTS } from '../compiler/workspace.js';
import { type Block, checkout, type Page, readPage } from './pages.js';

export interface Examples {
  readonly files: Block[];
  /** The commands that run them, and what those should print. */
  readonly steps: Block[];
  /** The page's other blocks. */
  readonly rest: Block[];
}

const isTypeScript = ({ language }: Block) => ['ts', 'typescript'].includes(language);

/** A comment such as "// In describe():" starts a part that belongs somewhere else. */
const partsOf = (block: Block): Block[] => block.text.split(/\n\n\/\/ In .*:\n/).map((text) => ({ ...block, text }));

/** A statement's comment that starts with a number or a date states its result. */
const assertResults = (code: string) =>
  code.replace(
    /^(?:const (\w+) = .*|(.*)); \/\/ (-?\d[\d.-]*).*$/gm,
    (line, name, expression, result) =>
      `${line}\nprocess.getBuiltinModule('assert').equal(String(${name ?? expression}), '${result}');`,
  );

const asModule = (code: string) => `${code.includes("from 'sumida'") ? '' : IMPORTS}\n${assertResults(code)}`;

export function contextOf(page: Page): Block[] {
  const name = `test/docs/contexts/${basename(page.name)}`;
  return existsSync(join(checkout, name)) ? readPage(name).blocks : [];
}

export function examplesOf(page: Page): Examples {
  const parts = page.blocks.filter(({ unchecked }) => !unchecked).flatMap(partsOf);
  const unused = new Set(parts);

  const fill = (text: string) =>
    text.replace(/<<(.+?)>>(?=(.?))/g, (slot, start, next) => {
      const matches = parts.filter((part) => part.text.replace(/\s+/g, ' ').startsWith(start));
      expect(matches, `the blocks of ${page.name} that fit ${slot} in its context`).to.have.length(1);
      unused.delete(matches[0]);
      return next === ')' ? matches[0].text.replace(/;$/, '') : matches[0].text;
    });
  const filled = contextOf(page).map((block) => ({ ...block, text: fill(block.text) }));
  const alone = [...unused]
    .filter(isTypeScript)
    .map((block, index) => ({ ...block, path: block.path ?? `block${index}.ts` }));

  return {
    files: [...filled.filter(({ path }) => path), ...alone].map((file) =>
      isTypeScript(file) ? { ...file, text: asModule(file.text) } : file,
    ),
    steps: filled.filter(({ path }) => !path),
    rest: [...unused].filter((block) => !isTypeScript(block)),
  };
}

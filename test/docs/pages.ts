import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { marked, type Token } from 'marked';

export const checkout = fileURLToPath(new URL('../..', import.meta.url));

export interface Block {
  readonly language: string;
  readonly text: string;
  /** The file that it is to be saved as, if the paragraph before it ends with "Save as `PATH`:". */
  readonly path?: string;
  /** Whether `<!-- unchecked: REASON -->` stands before it. */
  readonly unchecked: boolean;
}

export interface Page {
  /** Its path from the top of the checkout. */
  readonly name: string;
  readonly tokens: Token[];
  readonly blocks: Block[];
}

export const read = (name: string) => readFileSync(join(checkout, name), 'utf8');

const filesIn = (folder: string, extension: string) =>
  readdirSync(join(checkout, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith(extension))
    .map((name) => `${folder}/${name}`);

export const readPage = (name: string): Page => parsePage(name, read(name));

function parsePage(name: string, markdown: string): Page {
  const tokens = marked.lexer(markdown);
  const blocks: Block[] = [];
  let before = '';
  marked.walkTokens(tokens, (token) => {
    if (token.type === 'paragraph' || token.type === 'html') before = token.raw.trim();
    if (token.type !== 'code') return;
    const path = /Save as `(\S+)`:$/.exec(before)?.[1];
    blocks.push({ language: token.lang ?? '', text: token.text, path, unchecked: /^<!-- unchecked: \w/.test(before) });
    before = '';
  });
  return { name, tokens, blocks };
}

export const pagesIn = (folder: string): Page[] => filesIn(folder, '.md').map(readPage);

/** The fenced examples in the doc comments that ship, as if they were a page. */
export function docComments(): Page {
  const examples = filesIn('dist/types', '.d.ts').flatMap((name) => read(name).match(/^ +\* ```ts$.*?```$/gms) ?? []);
  return parsePage('doc-comments.md', examples.join('\n\n').replace(/^ +\* ?/gm, ''));
}

export const manual = (): Page[] => [readPage('README.md'), ...pagesIn('docs')];

/** The tokens of one type, however deeply they are nested. */
export function tokensOf(tokens: Token[], type: string) {
  const found = [];
  marked.walkTokens(tokens, (token) => void (token.type === type && found.push(token)));
  return found;
}

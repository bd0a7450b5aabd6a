import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect } from 'chai';
import { completeManifest } from '../../compiler/init/manifest.js';
import { workspace } from '../compiler/workspace.js';
import { examplesOf } from './examples.js';
import { checkout, manual, type Page, read, readPage, tokensOf } from './pages.js';

const manifest = JSON.parse(read('package.json'));
const OTHER_PRODUCTS = /Asakusa|WindGate|Talend|Gobblin/;

const start = ([program, ...words]: string[]) =>
  spawnSync(process.execPath, [join(checkout, manifest.bin[program]), ...words], {
    cwd: workspace({}),
    encoding: 'utf8',
  });

const helps = new Map<string, { flags: string[]; subcommands: string[] }>();
function helpOf(command: string[]) {
  if (!helps.has(command.join())) {
    const [options, commands = ''] = start([...command, '-h']).stdout.split('\nCommands:\n');
    helps.set(command.join(), {
      flags: options.match(/(?<=^ {2}(?:-\w, )?)--?[\w-]+/gm) ?? [],
      subcommands: commands.match(/(?<=^ {2})[a-z]+/gm) ?? [],
    });
  }
  return helps.get(command.join())!;
}

/** The lines of commands that no test runs, and all code in the text, except where it is about another product. */
function linesOf(page: Page): string[] {
  const foreign = tokensOf(page.tokens, 'table').flatMap(({ header, rows }) =>
    rows.flatMap((row) => row.filter((_, column) => OTHER_PRODUCTS.test(header[column].text))),
  );
  const skipped = new Set(foreign.flatMap(({ tokens }) => tokensOf(tokens, 'codespan')));
  const spans = tokensOf(page.tokens, 'codespan').filter((span) => !skipped.has(span));
  const blocks = examplesOf(page).rest.filter(({ language }) => ['sh', 'console'].includes(language));
  return [...spans, ...blocks].flatMap(({ text }) => text.replace(/\\\n/g, '').split(/\n|&&/));
}

const wordsOf = (line: string) => line.replace(/^\s*(\$ )?(npx )?| #.*|[[\]]/g, '').split(/\s+/);
const flagsIn = (words: string[]) => words.flatMap((word) => /^--?[a-z][\w-]*/i.exec(word) ?? []);

/** The words that `command` does not know. `a|b` stands for either, and a word in capitals for anything. */
function unknownTo(command: string[], words: string[]): string[] {
  const { flags, subcommands } = helpOf(command);
  const [first = '', ...rest] = words;
  if (subcommands.length > 0 && /^[a-z]/.test(first))
    return first
      .split('|')
      .flatMap((name) => (subcommands.includes(name) ? unknownTo([...command, name], rest) : name));
  if (command.at(-1) === 'run' && first === 'distcp') return unknownTo([...command, first], rest);
  return flagsIn(words).filter((flag) => !flags.includes(flag));
}

describe("the manual's commands", () => {
  const lines = () =>
    [...manual(), readPage('CONTRIBUTING.md')].flatMap((page) =>
      linesOf(page).map((line) => ({ page: page.name, line, words: wordsOf(line) })),
    );

  it('exist, with the flags shown', () => {
    const commands = lines().filter(({ words }) => Object.hasOwn(manifest.bin, words[0]));
    expect(commands).to.have.length.above(50);
    const checked = commands.map(({ words: [program, ...rest], ...at }) => ({
      ...at,
      bad: unknownTo([program], rest),
    }));
    expect(checked.filter(({ bad }) => bad.length > 0)).to.eql([]);
  });

  it('have the flags that are named by themselves', () => {
    const below = (command: string[]): string[][] => [
      command,
      ...helpOf(command).subcommands.flatMap((name) => (name === 'help' ? [] : below([...command, name]))),
    ];
    const commands = [...Object.keys(manifest.bin).flatMap((name) => below([name])), ['sumida', 'run', 'distcp']];
    // distcp hides the templates that other apps have.
    const known = ['-setTemplate', ...commands.flatMap((command) => helpOf(command).flags)];
    const named = lines().filter(({ line }) => /^-(-?[a-z]{2}|[A-Z]\b)/.test(line));
    expect(named.filter(({ words }) => flagsIn(words).some((flag) => !known.includes(flag)))).to.eql([]);
  });

  it('take the definitions that follow -D', () => {
    const badCommandLine = 3;
    const accepts = (definition) => start(['yaess-batch', 'absent', '-D', definition]).status !== badCommandLine;
    const shown = lines().flatMap(({ line }) => /(?<=^(?!npm).*-D )\w+=?/.exec(line) ?? []);
    expect([...new Set(shown), 'absent'].filter((key) => !accepts(key.replace('=', '=a')))).to.eql(['absent']);
  });

  it('each tell their version', () => {
    for (const program of Object.keys(manifest.bin))
      expect(start([program, '--version']).stdout).to.equal(`${manifest.version}\n`);
  });

  it('name npm scripts that exist', () => {
    const scripts = { ...manifest.scripts, ...completeManifest({}, manifest).scripts };
    const missing = ({ words: [npm, run, name] }) => npm === 'npm' && run === 'run' && !(name in scripts);
    expect(lines().filter(missing)).to.eql([]);
  });
});

import { readdirSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { Ajv } from 'ajv';
import { expect } from 'chai';
import { workspace } from '../compiler/workspace.js';
import { contextOf, examplesOf } from './examples.js';
import { follow, linkPackages, shell } from './follow.js';
import { docComments, manual, read } from './pages.js';

describe("the manual's examples", () => {
  // The tutorial has a project of its own, and a test that follows it.
  const pages = [...manual(), docComments()].filter(({ name }) => name !== 'docs/tutorial.md');
  const folderOf = (page) => join(top, 'src', basename(page.name, '.md'));
  const run = (folder, commands) =>
    shell(folder, commands, {
      PATH: [join(top, 'node_modules/.bin'), process.env.PATH].join(delimiter),
      ASAKUSA_BATCHAPPS_HOME: join(top, 'build/batchapps'),
      SUMIDA_HOME: join(top, '.sumida'),
    });
  let top;

  before('compile, all as one project', () => {
    top = workspace({
      'package.json': '{ "type": "module" }',
      'tsconfig.json': read('compiler/init/template/tsconfig.json'),
    });
    linkPackages(top, ['@e965', '@types', 'chai', 'hyparquet', 'hyparquet-writer', 'libsql', 'title-case']);
    for (const page of pages) follow(examplesOf(page).files, folderOf(page), undefined);
    run(top, 'dslc compile src');
  });

  for (const page of pages.filter((page) => contextOf(page).some(({ language }) => language === 'sh'))) {
    it(`run as ${page.name} says`, () => {
      const compiledAlready = (commands) => commands.replace(/^npx /gm, '').replace(/^dslc compile\b.*$/gm, '');
      follow(examplesOf(page).steps, folderOf(page), (commands) => run(folderOf(page), compiledAlready(commands)));
    });
  }

  it('have no batch, app or test that was not run', () => {
    const ran = JSON.parse(run(top, 'sumida history --json -n 1000')).filter(({ status }) => status === 'succeeded');
    expect(ran.map(({ run }) => run.batch)).to.include.members(readdirSync(join(top, 'build/batchapps')));
    for (const { files, steps } of pages.map(examplesOf))
      for (const { path } of files.filter(({ text }) => text.includes("from 'sumida/testing'")))
        expect(steps.map(({ text }) => text).join(), 'the commands of its context').to.contain(path);
  });

  it('have settings that the schema accepts', () => {
    const validate = new Ajv({ allowUnionTypes: true }).compile(JSON.parse(read('dist/sumida.schema.json')));
    const settings = pages.flatMap((page) => examplesOf(page).rest).filter(({ language }) => language === 'json');
    expect(settings).to.not.be.empty;
    for (const { text } of settings) expect(validate(JSON.parse(text)) ? [] : validate.errors, text).to.eql([]);
  });

  it('are hardly ever left unchecked', () => {
    const blocks = manual().flatMap((page) => page.blocks);
    expect(blocks.filter(({ unchecked }) => unchecked)).to.have.length.below(4);
    // A block without a language would escape every check.
    const isCode = ({ text }) => /;$|\bnpx /m.test(text);
    expect(blocks.filter((block) => !['ts', 'sh', 'console'].includes(block.language) && isCode(block))).to.eql([]);
  });
});

import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import Slugger from 'github-slugger';
import { checkout, manual, pagesIn, readPage, tokensOf } from './pages.js';

function anchorsOf(name) {
  const slugger = new Slugger();
  return tokensOf(readPage(name).tokens, 'heading').map(({ text }) => slugger.slug(text));
}

const linksOf = ({ name, tokens }) =>
  [...tokensOf(tokens, 'link'), ...tokensOf(tokens, 'image')]
    .filter(({ href }) => !URL.canParse(href))
    .map(({ href }) => href.split('#'))
    .map(([path, anchor]) => ({ from: name, to: path ? join(dirname(name), path) : name, anchor }));

describe("the manual's links", () => {
  it('lead to files and headings that exist', () => {
    const pages = [...manual(), ...pagesIn('examples'), ...['CONTRIBUTING.md', 'CHANGELOG.md'].map(readPage)];
    const works = ({ to, anchor }) => existsSync(join(checkout, to)) && (!anchor || anchorsOf(to).includes(anchor));
    expect(pages.flatMap(linksOf).filter((link) => !works(link))).to.eql([]);
  });

  it('lead from the README to every page', () => {
    const [readme, ...pages] = manual();
    expect(linksOf(readme).map(({ to }) => to)).to.include.members(pages.map(({ name }) => name));
  });
});

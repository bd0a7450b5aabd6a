import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import { chromium } from 'playwright-core';
import { oldSite } from '../runtime/operations/publishing.js';
import { items } from '../runtime/operations/site.js';

const MARKUP = '</pre><img src=x><b>bold</b>';

describe('the HTML report, in Chromium', () => {
  let browser;
  before(async () => {
    const executablePath = process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
    browser = await chromium.launch({ executablePath });
  });
  after(() => browser?.close());

  async function openReport(site) {
    const url = pathToFileURL(site.path((await site.sumida('report')).stdout.trim())).href;
    const page = await browser.newPage({ viewport: { width: 420, height: 800 } });
    const requests = [];
    page.on('request', (request) => requests.push(request.url()));
    await page.goto(url);
    expect(requests).to.deep.equal([url]);
    expect(await page.locator('img, b, script').count()).to.equal(0);
    expect(await page.evaluate('document.documentElement.scrollWidth')).to.be.at.most(420);
    return page;
  }

  it('shows counts on the edges, a timeline and the change from the run before', async () => {
    const site = oldSite();
    await site.run('publish');
    site.write({ 'in/items.csv': items('a,1', 'b,1', `say ${MARKUP},1`) });
    await site.run('publish');
    const page = await openReport(site);
    const labels = await page.locator('.edge text').allTextContents();
    expect(labels.map((label) => label.trim()).sort()).to.deep.equal(['1', '3', '3', '3', '3']);
    expect(await page.locator('.bar.committed').isVisible()).to.equal(true);
    expect(await page.locator('tr', { hasText: 'copy' }).first().innerText()).to.match(/3\s+2\s+\+1 \(\+50.0%\)/);
    expect(await page.locator('.log pre').innerText()).to.equal(MARKUP);
  });

  it('shows the failure as text', async () => {
    const site = oldSite(items(`throw ${MARKUP},1`));
    await site.run(['stubborn', '-A', `${MARKUP}=${MARKUP}`], 1);
    const page = await openReport(site);
    expect(await page.locator('h1').innerText()).to.equal('stubborn failed');
    expect(await page.locator('.failure pre').innerText()).to.include(`Cannot take ${MARKUP}`);
  });
});

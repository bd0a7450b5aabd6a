// Retakes docs/report.png: the report of the sales example's second run. It needs a build, and Chromium.
import { execFileSync } from 'node:child_process';
import { appendFileSync, cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

const width = 760;
const cwd = mkdtempSync(join(tmpdir(), 'sumida-picture-'));
const run = (command, ...words) =>
  execFileSync(process.execPath, [resolve(`bin/${command}.cjs`), ...words], { cwd, encoding: 'utf8' });
const runBatch = () => run('yaess-batch', 'example.summarizeSales', '-A', 'date=2026-04-01');

const executablePath = process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
const browser = await chromium.launch({ executablePath });
try {
  cpSync('examples/summarize-sales/data', cwd, { recursive: true });
  run('dslc', 'compile', resolve('examples/summarize-sales'));
  runBatch();
  appendFileSync(join(cwd, 'sales/2026-04-01.csv'), '2026-04-01 21:05:00,0009,4900001000028,1,120,120\n'.repeat(2));
  runBatch();
  run('sumida', 'report', '-o', 'report.html');

  const page = await browser.newPage({ viewport: { width, height: 600 } });
  await page.goto(pathToFileURL(join(cwd, 'report.html')).href);
  // The first section names the user and the machine.
  await page.addStyleTag({ content: 'section:first-of-type { display: none }' });
  const { y: height } = await page.getByRole('heading', { name: 'Stages' }).boundingBox();
  await page.screenshot({ path: 'docs/report.png', fullPage: true, clip: { x: 0, y: 0, width, height } });
} finally {
  await browser.close();
  rmSync(cwd, { recursive: true });
}

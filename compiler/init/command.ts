import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { completeManifest, dependsOn, displacedScripts, type Manifest } from './manifest.js';

/** A project's own version of these will do. Its own version of a sample file would not fit the other samples. */
const SETTINGS = ['tsconfig.json', '.gitignore'];

const read = (path: string): string => readFileSync(path, 'utf8');

function templateFiles(template: string): [name: string, text: string][] {
  const names = readdirSync(template, { recursive: true, encoding: 'utf8' }).sort();
  return [
    // npm leaves a file of this name out of a package.
    ['.gitignore', 'node_modules/\nbuild/\n.sumida/\n.sumida-work/\ndata/result/\nreport-*.html\n'],
    ...names
      .filter((name) => statSync(join(template, name)).isFile())
      .map((name): [string, string] => [name, read(join(template, name))]),
  ];
}

function refuse(message: string): 'badConfiguration' {
  console.error(`dslc: ${message} Nothing was written.`);
  return 'badConfiguration';
}

/** Creates a sample project in `directory`. It replaces no file, and only adds to a package.json that is there. */
export function runInit(directory: string): 'success' | 'badConfiguration' {
  const require = createRequire(import.meta.url);
  const ownManifest = require.resolve('sumida/package.json');
  const files = templateFiles(join(dirname(ownManifest), 'compiler', 'init', 'template'));

  const clashes = files
    .filter(([name]) => !SETTINGS.includes(name))
    .map(([name, text]) => [join(directory, name), text])
    .filter(([path, text]) => existsSync(path) && read(path) !== text)
    .map(([path]) => path);
  if (clashes.length > 0)
    return refuse(`The sample would replace ${clashes.join(', ')}. Name another folder, as in: dslc init sample.`);

  const manifestPath = join(directory, 'package.json');
  const before = existsSync(manifestPath) ? new TextDecoder().decode(readFileSync(manifestPath)) : undefined;
  let project: Manifest;
  try {
    project = before === undefined ? { private: true, type: 'module' } : JSON.parse(before);
  } catch (error) {
    return refuse(`${manifestPath} is not valid JSON: ${(error as Error).message}.`);
  }

  for (const [name, text] of files) {
    const path = join(directory, name);
    const exists = existsSync(path);
    mkdirSync(dirname(path), { recursive: true });
    if (!exists) writeFileSync(path, text, { flag: 'wx' });
    console.log(`${exists ? 'Kept' : 'Created'} ${path}`);
    if (exists && name === 'tsconfig.json' && read(path) !== text)
      console.log('  For tests and editors, it must set "experimentalDecorators": true and include src.');
  }

  const completed = completeManifest(project, JSON.parse(read(ownManifest)));
  if (!isDeepStrictEqual(completed, project)) {
    const indent = before?.match(/^[ \t]+/m)?.[0] ?? 2;
    writeFileSync(manifestPath, `${JSON.stringify(completed, null, indent)}\n`);
    console.log(`${before === undefined ? 'Created' : 'Added scripts and packages to'} ${manifestPath}`);
  }
  for (const [name, command] of displacedScripts(completed))
    console.log(`Kept your script "${name}". The sample's is: ${command}`);
  const source = dependsOn(project, 'sumida') ? '' : " SUMIDA    # Sumida's tarball or git URL";
  console.log(
    `\nNext${directory === '.' ? '' : `, in ${directory}`}:\n  npm install${source}\n  npm start\n  npm test`,
  );
  return 'success';
}

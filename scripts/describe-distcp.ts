// Rewrites distcp's command line from its class, as `dslc compile` would: node --import tsx scripts/describe-distcp.ts
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Project } from '../compiler/frontend/project.js';

const folder = fileURLToPath(new URL('../runtime/apps/distcp', import.meta.url));

export function describeDistcp(): object {
  const project = new Project(folder);
  project.includeFolder();
  return project.apps()[0].description;
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  writeFileSync(`${folder}/app.json`, `${JSON.stringify(describeDistcp(), null, 2)}\n`);

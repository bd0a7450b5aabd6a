// npm runs this before it packs or links the package. `npx dslc` in the checkout links it too, and needs no new build.
import { existsSync } from 'node:fs';

if (process.env.npm_command !== 'exec' || !existsSync('dist/types')) await import('./build.js');

// Compiles and runs the sales example on its sample data, and shows the result.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

function run(command, ...args) {
  console.log(`$ ${command} ${args.join(' ')}`);
  execFileSync(process.execPath, [`bin/${command}.cjs`, ...args], { stdio: 'inherit' });
}

const example = 'examples/summarize-sales';
run('dslc', 'compile', example);
run(
  'yaess-batch',
  'example.summarizeSales',
  '-A',
  'date=2026-04-01',
  '--root',
  `${example}/data`,
  '--mount',
  'result=result',
);
for (const file of ['result/category.csv', 'result/error.csv']) console.log(`\n${file}\n${readFileSync(file, 'utf8')}`);

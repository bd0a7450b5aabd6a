#!/usr/bin/env node
if (process.argv[2] === 'run') require('./threads.cjs').startSpare();
require('./cached.cjs').run('sumida');

#!/usr/bin/env node
if (process.argv[2] === 'run') require('./threads.cjs').startSpare(process.argv[3] === 'distcp' ? 'distcp' : 'engine');
require('./cached.cjs').run('sumida');

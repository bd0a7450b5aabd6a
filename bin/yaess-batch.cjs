#!/usr/bin/env node
require('./threads.cjs').startSpare();
require('./cached.cjs').run('yaess-batch');

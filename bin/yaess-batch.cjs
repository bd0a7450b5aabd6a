#!/usr/bin/env node
require('./cached.cjs').run('yaess-batch');

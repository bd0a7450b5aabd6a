#!/usr/bin/env node
require('./cached.cjs').run('sumida');

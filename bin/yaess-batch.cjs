#!/usr/bin/env node
require('../dist/yaess-batch.cjs');

#!/usr/bin/env node
require('../dist/dslc.cjs');

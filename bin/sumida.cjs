#!/usr/bin/env node
require('../dist/sumida.cjs');

// The engine's worker threads start here.
require('./cached.cjs').run('worker');

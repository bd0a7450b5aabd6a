// Compiling a command's bundle takes a large share of a small batch's time, so the build saves V8's bytecode for it.
const { existsSync, readFileSync, writeFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { dirname, join } = require('node:path');
const { Script } = require('node:vm');

function open(name) {
  const filename = join(__dirname, '..', 'dist', `${name}.cjs`);
  const source = readFileSync(filename);
  const compile = (cachedData) =>
    new Script(`(function (require, __filename, __dirname) {${source}\n})`, { filename, cachedData });
  // Bytecode suits one build of Node only. Any other compiles the source as usual.
  const cacheFile = `${filename}.${process.version}-${process.platform}-${process.arch}.cache`;
  return { filename, source, compile, cacheFile };
}

exports.run = (name) => {
  const { filename, source, compile, cacheFile } = open(name);
  const cache = existsSync(cacheFile) ? readFileSync(cacheFile) : undefined;
  // V8 compares only the source's length, so the cache starts with the source that it was made from.
  const fresh = cache?.subarray(0, source.length).equals(source);
  const script = compile(fresh ? cache.subarray(source.length) : undefined);
  script.runInThisContext()(createRequire(filename), filename, dirname(filename));
};

exports.save = (name) => {
  const { setFlagsFromString } = require('node:v8');
  const { source, compile, cacheFile } = open(name);
  // Compiles inner functions too. The flag must be back to normal before saving, or V8 will refuse the cache.
  setFlagsFromString('--no-lazy');
  const script = compile();
  setFlagsFromString('--lazy');
  writeFileSync(cacheFile, Buffer.concat([source, script.createCachedData()]));
};

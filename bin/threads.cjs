// Starts the engine's worker threads. One takes about as long to boot as a command takes to load, so a command starts
// the first before anything else.
const { join } = require('node:path');
const { Worker } = require('node:worker_threads');

let spare;

const start = () =>
  new Worker(join(__dirname, 'worker.cjs'), {
    // Files pass between threads, so they must outlive the one that opened them.
    trackUnmanagedFds: false,
    // The host's loaders, such as a test runner's, would only slow the start.
    execArgv: process.execArgv.filter((option) => /^--(cpu|heap)-prof($|.*=)/.test(option)),
  });

exports.startSpare = () => {
  const worker = start();
  // If it fails, its replacement will fail too, and be heard.
  worker.on('error', () => {}).on('exit', () => spare === worker && (spare = undefined));
  worker.unref();
  spare = worker;
};

exports.takeWorker = () => {
  const worker = spare ?? start();
  spare = undefined;
  worker.ref();
  return worker;
};

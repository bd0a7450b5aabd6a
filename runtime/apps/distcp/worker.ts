import { parentPort } from 'node:worker_threads';
import { type SharedTask, work } from './tasks.js';

parentPort!.on('message', (shared: SharedTask) => {
  const share = work(shared);
  let step = share.next();
  while (!step.done) step = share.next();
  parentPort!.postMessage(step.value);
});

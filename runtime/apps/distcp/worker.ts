import { parentPort } from 'node:worker_threads';
import { type SharedTask, work } from './tasks.js';

parentPort!.on('message', (shared: SharedTask) => {
  try {
    for (const share = work(shared); !share.next().done;);
    parentPort!.postMessage(undefined);
  } catch (error) {
    parentPort!.postMessage((error as Error).message);
  }
});

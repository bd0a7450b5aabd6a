// Most jobflows can simply run again. One that appends rows would add them twice, and an incremental one would replace
// its output with the next increment before the rest of the batch had used it.
import { listRuns, readRuns } from '../history/history.js';
import type { FlowPaths } from '../paths/resolve.js';
import { walk } from '../paths/walk.js';
import { appendsRows } from '../plan/databases.js';
import type { Storage } from '../storage/storage.js';
import type { Footprint, RunDescription } from './events.js';
import { committedFlows } from './resume.js';

type Request = Pick<RunDescription, 'batch' | 'arguments' | 'options'>;

const keyOf = ({ arguments: given, options: { profile, config, root, mounts } }: Request): string =>
  JSON.stringify([Object.entries(given).sort(), profile, config, root, Object.entries(mounts ?? {}).sort()]);

/** Whether a jobflow that committed would now read a file that none of them read or wrote. */
async function hasNewInput(
  storage: Storage,
  flows: readonly FlowPaths[],
  committed: ReadonlyMap<string, Footprint>,
): Promise<boolean> {
  const versions = [...committed.values()].flatMap(({ read, left }) => [
    ...Object.entries(read),
    ...Object.entries(left),
  ]);
  const known = new Set(versions.map(String));
  const sets = flows
    .filter(({ jobflow, watermarks }) => committed.has(jobflow.id) && watermarks.length === 0)
    .flatMap(({ inputs }) => inputs.flatMap((input) => input.sets));
  return (await walk(storage, sets, 'read')).files.some(({ path, stamp }) => !known.has(String([path, stamp])));
}

/** Those that must not run again, since the same request has committed them and has not yet succeeded as a whole. */
export async function unrepeatableFlows(
  storage: Storage,
  { home, mask }: { readonly home: string; mask(text: string): string },
  request: Request,
  flows: readonly FlowPaths[],
  warn: (message: string) => void,
): Promise<Map<string, Footprint>> {
  const once = flows.filter(({ jobflow, watermarks }) => watermarks.length > 0 || appendsRows(jobflow));
  const skipped = new Map<string, Footprint>();
  if (once.length === 0) return skipped;

  let committed = new Map<string, Footprint>();
  for await (const earlier of readRuns(home, await listRuns(home, request.batch))) {
    if (mask(keyOf(earlier.run)) !== mask(keyOf(request))) continue;
    if (earlier.status === 'succeeded') break;
    committed = new Map([...(await committedFlows(storage, earlier)), ...committed]);
  }
  const isNew = await hasNewInput(storage, flows, committed);
  for (const { jobflow, watermarks } of once.filter((flow) => committed.has(flow.jobflow.id))) {
    const fact = `Jobflow ${jobflow.id} committed in an unfinished run with the same arguments`;
    if (isNew && watermarks.length === 0) warn(`${fact}. Input files have changed since, so it appends again.`);
    else {
      warn(`${fact}, so this run completes that one and does not repeat it.`);
      skipped.set(jobflow.id, committed.get(jobflow.id)!);
    }
  }
  return skipped;
}

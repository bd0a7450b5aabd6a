import type { Ledger } from './ledger.js';
import { type Listing, treeOf } from './list-folder.js';
import { haveSameAttributes } from './plan.js';
import { PathFinder, readRow, type Tree } from './tree.js';

/**
 * Makes the trees to plan from. Between local folders, the files that are known to need nothing are set aside first,
 * so that a rerun's time and memory go to what has changed.
 */
export function setAsideUnchanged(
  source: Listing | Tree,
  target: Listing | Tree,
  ledger: Ledger,
  preserve: boolean,
): [source: Tree, target: Tree] {
  if ('entries' in source || 'entries' in target) return [treeOf(source), treeOf(target)];
  const [inSource, inTarget] = [new Uint8Array(source.paths.length), new Uint8Array(target.paths.length)];
  const targetPaths = new PathFinder(target.paths);
  source.paths.forEach((path, index) => {
    const place = targetPaths.find(path);
    if (place === undefined) return;
    const [file, there] = [readRow(source.rows, index, path), readRow(target.rows, place, path)];
    if (file.kind !== 'file' || there.kind !== 'file' || (preserve && !haveSameAttributes(file, there))) return;
    if (!ledger.vouchesFor(file, there)) return;
    inSource[index] = inTarget[place] = 1;
  });
  const setAside = source.paths.filter((_, index) => inSource[index]);
  return [{ ...treeOf(source, inSource), setAside }, treeOf(target, inTarget)];
}

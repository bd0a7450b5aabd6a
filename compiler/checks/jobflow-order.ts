import picomatch from 'picomatch';
import type { Jobflow } from '../../runtime/plan/plan.js';
import type { Span } from '../diagnostics/diagnostic.js';
import type { Problems } from '../diagnostics/problems.js';
import { filesOf } from './ports.js';

interface Scheduled extends Pick<Jobflow, 'id' | 'blockers'> {
  readonly at: Span;
  readonly graph: Pick<Jobflow, 'imports' | 'exports'>;
}

/** Jobflows that do not wait for each other run at once, so one might read the other's file from the night before. */
export function checkJobflowOrder(problems: Problems, jobflows: readonly Scheduled[]): void {
  const awaited = new Map<string, Set<string>>();
  for (const [position, later] of jobflows.entries()) {
    const before = new Set(later.blockers.flatMap((id) => [id, ...awaited.get(id)!]));
    awaited.set(later.id, before);
    for (const earlier of jobflows.slice(0, position).filter(({ id }) => !before.has(id))) {
      const conflict = conflictBetween(earlier, later) ?? conflictBetween(later, earlier);
      if (conflict)
        problems.report({
          code: 'SU4013',
          at: later.at,
          message: `${conflict}, but neither jobflow waits for the other.`,
          fix: 'Keep what run(…).soon() returns for the one that must go first, and pass it to .after(…) for the other.',
        });
    }
  }
}

function conflictBetween(writer: Scheduled, other: Scheduled): string | undefined {
  for (const output of writer.graph.exports) {
    const written = filesOf(output, writer.id);
    if (written === undefined) continue;
    const touches = (port: Parameters<typeof filesOf>[0]): boolean =>
      port.basePath !== undefined &&
      picomatch.isMatch(written, filesOf(port, other.id)!, { dot: true, nobrace: true, noextglob: true });
    const [reads, writes] = [other.graph.imports.find(touches), other.graph.exports.find(touches)];
    const port = reads ?? writes;
    if (port)
      return `'${other.id}.${port.name}' ${reads ? 'reads' : 'also writes'} what '${writer.id}.${output.name}' writes`;
  }
}

import { realpathSync } from 'node:fs';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { Problems } from '../diagnostics/problems.js';
import { Project } from '../frontend/project.js';
import { checkExamples, type ExampleCounts } from './check-examples.js';
import { listRoutines, type ListedRoutine } from './listing.js';

export interface RoutinesOptions {
  /** Takes in those of `sumida/routines` too. */
  readonly all?: boolean;
  /** Runs the examples. Without it, none of the user's code is loaded. */
  readonly check?: boolean;
}

export interface FolderRoutines {
  readonly diagnostics: readonly Diagnostic[];
  readonly routines: readonly ListedRoutine[];
  readonly checked?: ExampleCounts;
}

/** Finds the `@Routine` classes under a folder, and in the files that it imports. */
export async function findRoutines(
  directory: string,
  { all = false, check }: RoutinesOptions = {},
): Promise<FolderRoutines> {
  const problems = new Problems();
  const project = new Project(realpathSync(directory));
  project.includeFolder();
  problems.report(...project.syntaxErrors());
  if (problems.any) return { diagnostics: problems.all, routines: [] };
  const classes = project.routines(all);
  const checked = check ? await checkExamples(problems, project, classes) : undefined;
  return { diagnostics: problems.all, routines: listRoutines(classes, project.directory), checked };
}

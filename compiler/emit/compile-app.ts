import { APP_EXPORT, APP_FILE } from '../../runtime/plan/app.js';
import type { Problems } from '../diagnostics/problems.js';
import type { DeclaredApp, Project } from '../frontend/project.js';
import { bundleClasses } from './bundle.js';
import { type CompiledApp, describedBundle } from './write-batch.js';

/** An app's folder has its command line and its code. */
export async function compileApp(
  problems: Problems,
  { directory, configuration }: Project,
  { description, declaration }: DeclaredApp,
): Promise<CompiledApp[]> {
  const bundle = await bundleClasses(problems, directory, configuration.forBundler, [
    { name: APP_EXPORT, declaration },
  ]);
  return bundle ? [{ name: description.name, files: describedBundle(APP_FILE, description, bundle) }] : [];
}

/** The parts of a package.json that a new project needs. */
export interface Manifest {
  readonly scripts?: Readonly<Record<string, string>>;
  readonly dependencies?: Readonly<Record<string, string>>;
  readonly devDependencies?: Readonly<Record<string, string>>;
}

const SCRIPTS = {
  check: 'dslc check src',
  build: 'dslc compile src',
  start: 'dslc compile src && yaess-batch sales --root data -A date=2026-04-01',
  test: 'tsx --test src/*.test.ts',
};

/** What `npm init` writes to say that there is no test script. */
const NO_TEST = 'echo "Error: no test specified" && exit 1';

export const dependsOn = (project: Manifest, name: string): boolean =>
  name in { ...project.dependencies, ...project.devDependencies };

/**
 * Adds the scripts and tools that `project` lacks. Sumida itself is never added: only the user knows where it comes
 * from, and a bare version would ask a registry for whatever has that name.
 */
export function completeManifest(project: Manifest, sumida: Manifest): Manifest {
  const ownScripts = Object.entries(project.scripts ?? {}).filter(([, command]) => command !== NO_TEST);
  // Test runners refuse types that are older than the Node that they need.
  const versions = { '@types/node': `^${parseInt(process.versions.node)}`, tsx: sumida.devDependencies!.tsx };
  const tools = Object.entries(versions).filter(([name]) => !dependsOn(project, name));
  return {
    ...project,
    scripts: { ...SCRIPTS, ...Object.fromEntries(ownScripts) },
    devDependencies: { ...project.devDependencies, ...Object.fromEntries(tools) },
  };
}

/** The sample's scripts whose names `project` uses for something else. */
export const displacedScripts = (project: Manifest): [name: string, command: string][] =>
  Object.entries(SCRIPTS).filter(([name, command]) => project.scripts?.[name] !== command);

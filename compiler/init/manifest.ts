/** The parts of a package.json that a new project needs. */
export interface Manifest {
  readonly version?: string;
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

/** Adds the scripts and packages that `project` lacks, at the versions that Sumida itself is tested with. */
export function completeManifest(project: Manifest, sumida: Manifest): Manifest {
  const ownScripts = Object.entries(project.scripts ?? {}).filter(([, command]) => command !== NO_TEST);
  const installed = { ...project.dependencies, ...project.devDependencies };
  const tested = { ...sumida.dependencies, ...sumida.devDependencies };
  const tools = ['@types/node', 'tsx'].filter((name) => !(name in installed)).map((name) => [name, tested[name]]);
  return {
    ...project,
    scripts: { ...SCRIPTS, ...Object.fromEntries(ownScripts) },
    ...(!installed.sumida && { dependencies: { ...project.dependencies, sumida: `^${sumida.version}` } }),
    devDependencies: { ...project.devDependencies, ...Object.fromEntries(tools) },
  };
}

/** The sample's scripts whose names `project` uses for something else. */
export const displacedScripts = (project: Manifest): [name: string, command: string][] =>
  Object.entries(SCRIPTS).filter(([name, command]) => project.scripts?.[name] !== command);

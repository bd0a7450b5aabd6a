import { JobError } from './engine/job-error.js';

/** Loads a library that only some jobs need, and that may not be installed. `neededFor` is such as `Excel files`. */
export async function importOptional<Module>(name: string, neededFor: string): Promise<Module> {
  try {
    return (await import(name)) as Module;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const [packageName] = /^(?:@[^/]+\/)?[^/]+/.exec(name)!;
    if (code !== 'ERR_MODULE_NOT_FOUND' || !message.includes(`'${packageName}'`)) throw error;
    throw new JobError(`The package '${packageName}' is needed for ${neededFor}. Run: npm install ${packageName}`);
  }
}

import { readFile } from 'node:fs/promises';
import { showAddress } from './address.js';

export async function readBytes(path: string): Promise<Buffer> {
  try {
    return await readFile(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    throw new Error(`There is no file ${path}. A relative path starts at the folder of the test that gives it.`);
  }
}

export async function readText(path: string): Promise<string> {
  const bytes = await readBytes(path);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${showAddress({ path })} is not UTF-8. Save it as UTF-8.`);
  }
}

import { dirname, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** A file, and perhaps a sheet within it. */
export interface Address {
  readonly path: string;
  /** A name, or `:n` for the sheet at that position, from 0. */
  readonly sheet?: string;
}

const WORKBOOK_SHEET = /^(.*\.xls[xm]?)#(.*)$/is;

export const isAddress = (source: unknown): source is string | URL =>
  typeof source === 'string' || source instanceof URL;

/** A relative path starts at the folder of the file that called `method`, so a test runs from any folder. */
export function addressOf(source: string | URL, method: (...parameters: never[]) => unknown): Address {
  const text = source instanceof URL ? fileURLToPath(source) + decodeURIComponent(source.hash) : source;
  const [, path = text, sheet] = WORKBOOK_SHEET.exec(text) ?? [];
  return { path: resolve(folderOfCallTo(method), path), ...(sheet && { sheet }) };
}

function folderOfCallTo(method: (...parameters: never[]) => unknown): string {
  const { prepareStackTrace } = Error;
  const site: { stack?: NodeJS.CallSite[] } = {};
  try {
    Error.prepareStackTrace = (_, calls) => calls;
    Error.captureStackTrace(site, method);
    const file = site.stack!.map((call) => call.getFileName()).find(Boolean) ?? '';
    return dirname(file.startsWith('file:') ? fileURLToPath(file) : file);
  } finally {
    Error.prepareStackTrace = prepareStackTrace;
  }
}

export const showAddress = ({ path, sheet }: Address): string => relative('.', path) + (sheet ? `#${sheet}` : '');

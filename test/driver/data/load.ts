import { extname } from 'node:path';
import type { Model } from '../../../runtime/plan/model.js';
import { addressOf, isAddress, showAddress, type Address } from './address.js';
import type { Purpose } from './columns.js';
import { readText } from './files.js';
import { dataFromObjects, type Row, type TestData } from './rows.js';
import { readDataSheet } from './sheet-data.js';
import { readCsv, readJson, readLines } from './text-data.js';
import { readSheet } from './workbook.js';

/**
 * Rows, or a file: `.csv`, `.tsv`, `.json`, `.jsonl`, `.txt`, or `.xlsx` or `.xls` with `#sheet`. A relative path
 * starts at the folder of the test.
 */
export type DataSource<T> = readonly Row<T>[] | string | URL;

export type Data = Address | { readonly objects: readonly unknown[] };

/** `method` is the public one that was given the source. */
export function locate<T>(source: DataSource<T>, method: (...parameters: never[]) => unknown): Data {
  if (isAddress(source)) return addressOf(source, method);
  if (Array.isArray(source)) return { objects: source.map((row) => (row instanceof Object ? { ...row } : row)) };
  throw new TypeError(`${method.name}() takes an array of records or the path of a file.`);
}

const TEXT_READERS = new Map([
  ['.csv', readCsv],
  ['.tsv', readCsv],
  ['.json', readJson],
  ['.jsonl', readJson],
  ['.txt', readLines],
]);

/** `label` stands for an array in messages. */
export async function loadData(data: Data, model: Model, purpose: Purpose, label: string): Promise<TestData> {
  if ('objects' in data) return dataFromObjects(model, data.objects, label);
  const origin = showAddress(data);
  const extension = extname(data.path).toLowerCase();
  if (/^\.xls[xm]?$/.test(extension))
    return { origin, rows: readDataSheet(await readSheet(data), model, purpose, origin) };
  const read = TEXT_READERS.get(extension);
  if (!read) throw new Error(`${origin}: Test data is one of ${[...TEXT_READERS.keys()].join(', ')}, .xlsx and .xls.`);
  return { origin, rows: await read(await readText(data.path), model, purpose, origin) };
}

import type * as SheetJs from '@e965/xlsx';
import { importOptional } from '../../../runtime/optional-package.js';
import { suggest } from '../../../runtime/plan/suggest.js';
import { showAddress, type Address } from './address.js';
import { readBytes } from './files.js';

/** A cell that is not blank. `shown` is what Excel displays, and `general` whether it chose that form itself. */
export type Cell =
  | { readonly kind: 'text' | 'error'; readonly shown: string }
  | { readonly kind: 'boolean'; readonly shown: string; readonly value: boolean }
  | { readonly kind: 'number'; readonly shown: string; readonly value: number; readonly general: boolean };

export interface Sheet {
  /** From the sheet's first row and column. Both may have holes. */
  readonly rows: readonly (readonly (Cell | undefined)[] | undefined)[];
  /** Whether dates count from 1904 rather than from 1900. */
  readonly from1904: boolean;
}

const sheetJs = (): Promise<typeof SheetJs> => importOptional('@e965/xlsx', 'test data in Excel workbooks');

export async function readSheet(address: Address): Promise<Sheet> {
  const [{ read }, bytes] = await Promise.all([sheetJs(), readBytes(address.path)]);
  const file = showAddress({ path: address.path });
  let book: SheetJs.WorkBook;
  try {
    book = read(bytes, { dense: true, raw: true, cellNF: true, sheetStubs: true, cellHTML: false });
  } catch (error) {
    throw new Error(`${file} cannot be read as a workbook: ${(error as Error).message}. Save it again from Excel.`);
  }
  const { sheet = ':0' } = address;
  const name = /^:\d+$/.test(sheet) ? book.SheetNames[Number(sheet.slice(1))] : sheet;
  if (!book.SheetNames.includes(name))
    throw new Error(`${file} has no sheet '${sheet}'. ${suggest(sheet, book.SheetNames)}`);
  const rows = (book.Sheets[name]['!data'] ?? []).map((row) => row.map(cellOf));
  return { rows, from1904: Boolean(book.Workbook?.WBProps?.date1904) };
}

function cellOf({
  t: type,
  v: value,
  w: shown = String(value),
  z: format,
  f: formula,
}: SheetJs.CellObject): Cell | undefined {
  if (type === 'z') return formula ? { kind: 'error', shown: `=${formula}` } : undefined;
  if (type === 'e') return { kind: 'error', shown };
  if (type === 'b') return { kind: 'boolean', shown, value: Boolean(value) };
  if (type === 'n')
    return { kind: 'number', shown, value: Number(value), general: (format ?? 'General') === 'General' };
  // A formula cannot give a blank, so it gives "" for one.
  return formula && value === '' ? undefined : { kind: 'text', shown: String(value) };
}

/** A workbook with one sheet. Every cell is text, so none is rounded or taken for a formula. */
export async function writeWorkbook(rows: readonly (readonly (string | null)[])[]): Promise<Buffer> {
  const { utils, write } = await sheetJs();
  return write(utils.book_new(utils.aoa_to_sheet(rows as string[][]), 'actual'), { type: 'buffer', bookType: 'xlsx' });
}

/** Such as `C4`. Both count from 0. */
export function cellName(row: number, column: number): string {
  const letters = (index: number): string =>
    index < 0 ? '' : letters(Math.floor(index / 26) - 1) + String.fromCharCode(65 + (index % 26));
  return `${letters(column)}${row + 1}`;
}

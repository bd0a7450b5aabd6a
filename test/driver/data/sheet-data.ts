import { Decimal } from '../../../dsl/index.js';
import { CellError, parseCell } from '../../../runtime/formats/cells/index.js';
import type { Field, Model } from '../../../runtime/plan/model.js';
import { blankOf, matchHeader, type Purpose } from './columns.js';
import { readingCell, type TestRow, type Value } from './rows.js';
import { cellName, type Cell, type Sheet } from './workbook.js';

const EXCEL_DIGITS = 15;
const MILLISECONDS_PER_DAY = 86_400_000;

/** Names in the first row, and a record in each later row that is not blank. */
export function readDataSheet(sheet: Sheet, model: Model, purpose: Purpose, origin: string): TestRow[] {
  const names = Array.from(sheet.rows[0] ?? [], (cell) => cell?.shown ?? '');
  const fields = matchHeader(model, names, purpose, origin);
  if (!fields.some(Boolean)) throw new Error(`${origin} has no header. Put the columns' names in its first row.`);

  return sheet.rows.flatMap((cells = [], row): TestRow[] => {
    if (row === 0 || !fields.some((field, column) => field && cells[column])) return [];
    const values: Record<string, Value> = {};
    const unscaled = new Set<string>();
    fields.forEach((field, column) => {
      if (!field) return;
      const cell = cells[column];
      if (cell) {
        const where = `${origin}, cell ${cellName(row, column)}`;
        values[field.name] = readingCell(where, field, cell.shown, () => valueOfCell(cell, field, sheet));
        if (cell.kind === 'number' && field.type === 'decimal') unscaled.add(field.name);
      } else if (purpose === 'expected') {
        // In an input, a blank is a field that is left out.
        values[field.name] = blankOf(field);
      }
    });
    return [{ place: `row ${row + 1}`, line: row + 1, values, unscaled }];
  });
}

function valueOfCell(cell: Cell, field: Field, { from1904 }: Sheet): Value {
  if (cell.kind === 'error') throw new CellError('The formula has no value. Correct it, and save the file from Excel.');
  if (cell.kind === 'boolean' && field.type === 'boolean') return cell.value;
  if (cell.kind !== 'number') return parseCell(cell.shown, field);

  const { value, general, shown } = cell;
  if (field.type === 'number') return value;
  if (['date', 'datetime', 'instant'].includes(field.type)) return parseCell(timeOfSerial(value, from1904), field);
  if (Math.abs(value) >= 10 ** EXCEL_DIGITS)
    throw new CellError(`Excel keeps only ${EXCEL_DIGITS} digits of a number. Format the cell as text, and retype it.`);
  const digits = Decimal.of(Number(value.toPrecision(EXCEL_DIGITS))).toString();
  if (field.type === 'string' && !general && shown.trim() !== digits)
    throw new CellError(
      `The field is text, but the cell holds the number ${digits}. Format it as text, and retype it.`,
    );
  return parseCell(digits, field, { decimalMark: '.' });
}

/** Excel counts a 29 February 1900, so the days before it are one out. */
function timeOfSerial(serial: number, from1904: boolean): string {
  const start = from1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, serial < 60 ? 31 : 30);
  return new Date(start + Math.round(serial * MILLISECONDS_PER_DAY)).toISOString().slice(0, -1);
}

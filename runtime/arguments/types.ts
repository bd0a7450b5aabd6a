import { CellError, parseCell } from '../formats/cells/index.js';
import type { FieldType } from '../plan/model.js';

/** Why an argument does not read as its parameter's type, if it does not. */
export function typeProblem(type: FieldType, text: string): string | undefined {
  const problem = `is ${JSON.stringify(text)}, which is not a valid ${type}.`;
  try {
    return parseCell(text, { type }) === null ? problem : undefined;
  } catch (error) {
    if (error instanceof CellError) return `${problem} ${error.message}`;
    throw error;
  }
}

import { JobError } from '../../engine/job-error.js';
import type { OrderedFile } from '../../engine/ports/ordered-file.js';
import { slotOf, type Layout } from '../../engine/rows/layout.js';
import { describeRow } from '../../engine/rows/records.js';
import type { Task } from '../../engine/tasks/task.js';
import type { Address } from '../../kernel/kernel.js';
import type { Model } from '../../plan/model.js';
import type { ExportPort } from '../../plan/plan.js';
import { COLUMN_TYPES, dialectOf, emptyMarkColumn, type Dialect } from './dialect.js';

/** What a file starts with, even if it has no records. */
export function headerText({ format, columns }: ExportPort, model: Model): string {
  if (format.kind !== 'csv' || !format.header) return '';
  const separator = format.separator ?? ',';
  const quoted = (name: string): string =>
    name.includes(separator) || /["\r\n]/.test(name) ? `"${name.replaceAll('"', '""')}"` : name;
  return `${columns.map((name) => quoted(model.fields.find((field) => field.name === name)!.column)).join(separator)}\n`;
}

/** Writes rows as CSV or as lines. */
export class DelimitedFormatter {
  private readonly columns: Address;
  private readonly dialect: Dialect;
  private readonly emptyMark: number;

  constructor(
    private readonly task: Task,
    private readonly port: ExportPort,
    private readonly layout: Layout,
  ) {
    // The port's own model says whether an empty cell will be read as null.
    const fields = port.columns.map((name) =>
      task.jobflow.models[port.model].fields.find((field) => field.name === name)!,
    );
    this.columns = task.scope.words(
      fields.flatMap(({ name, type, nullable }) => [COLUMN_TYPES[type], slotOf(layout, name).offset, Number(nullable)]),
    );
    this.dialect = dialectOf(port.format);
    this.emptyMark = port.format.kind === 'csv' ? emptyMarkColumn(fields) : -1;
  }

  write(rows: Address, count: number, file: OrderedFile): void {
    const { heap } = this.task;
    const { separator, quote } = this.dialect;
    if (file.limit === 0) file.makeRoom();
    for (let done = 0; ; file.makeRoom()) {
      const end = heap.kernel.formatRows(
        rows + done * 4,
        count - done,
        this.columns,
        this.port.columns.length,
        separator,
        quote,
        this.emptyMark,
        file.cursor,
        file.limit,
      );
      done += heap.kernel.formattedRows();
      if (end === 0) {
        throw new JobError(
          `The output '${this.port.name}' has a line for each record, but this one holds a line break: ` +
            `${describeRow(heap, this.layout, heap.item(rows, done))}. Remove the break, or export as csv.`,
        );
      }
      file.cursor = end;
      if (done === count) return;
    }
  }
}

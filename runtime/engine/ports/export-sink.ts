import { formatCell } from '../../formats/cells/index.js';
import { DelimitedFormatter } from '../../formats/delimited/formatter.js';
import type { ExportStep } from '../../plan/steps.js';
import type { TextRecord } from '../api.js';
import { findSlot, type Layout } from '../rows/layout.js';
import type { Consumer } from '../rows/row-output.js';
import type { Destination, TaskResult } from '../tasks/protocol.js';
import type { Task } from '../tasks/task.js';
import { OrderedFile } from './ordered-file.js';

export function exportSink(task: Task, step: ExportStep, layout: Layout, destination: Destination): Consumer {
  const port = task.jobflow.exports.find(({ name }) => name === step.port)!;
  const written: TaskResult['written'][string] = (task.result.written[step.id] = { bytes: 0, collected: [] });
  if (destination.kind === 'records') {
    const slots = task.jobflow.models[port.model].fields.map(({ name }) => findSlot(layout, name));
    return (rows, count) => {
      const textsOf = (row: number): TextRecord =>
        slots.map((slot) => {
          const value = slot ? task.heap.cells[slot.type].read(row + slot.offset) : null;
          return value === null ? null : formatCell(value, slot!);
        });
      written.collected.push({
        morsel: task.morsel,
        items: Array.from({ length: count }, (_, i) => textsOf(task.heap.item(rows, i))),
      });
    };
  }

  const formatter = new DelimitedFormatter(task, port, layout);
  const file = new OrderedFile(task, port.name, destination);
  task.afterEachMorsel(() => (written.bytes += file.endMorsel()));
  task.afterLastMorsel(() => file.finish());
  return (rows, count) => formatter.write(rows, count, file);
}

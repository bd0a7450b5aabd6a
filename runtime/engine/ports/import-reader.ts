import { parseCell } from '../../formats/cells/index.js';
import { DelimitedReader } from '../../formats/delimited/reader.js';
import type { ImportPort } from '../../plan/plan.js';
import type { ImportStep } from '../../plan/steps.js';
import type { Input, TextRecord } from '../api.js';
import type { Wiring } from '../operators/wiring.js';
import { layOut } from '../rows/layout.js';
import type { RowOutput } from '../rows/row-output.js';
import type { Feed } from '../tasks/protocol.js';
import type { Task } from '../tasks/task.js';
import type { Tuning } from '../tuning.js';

/** How many morsels each of an input's files is cut into. */
export function morselCounts(input: Input, { morselBytes, batchRows }: Tuning): number[] {
  if (input.kind === 'records') return [Math.ceil(input.records.length / batchRows)];
  return input.files.map(({ size }) => Math.max(1, Math.ceil(size / morselBytes)));
}

export function importReader(
  wiring: Wiring,
  step: ImportStep,
  { input, handovers }: Feed & { kind: 'import' },
): (morsel: number) => void {
  const { task } = wiring;
  const port: ImportPort = task.jobflow.imports.find(({ name }) => name === step.port)!;
  // Every field is read, since a bad value fails the job even where nothing uses it.
  const output = wiring.pass(step.outputs[0], { layout: layOut(task.jobflow.models[port.model]), owned: true });
  if (input.kind === 'records') return (morsel) => readRecords(task, input.records, morsel, output);

  const counts = morselCounts(input, task.tuning);
  const reader = new DelimitedReader(task, port.format, output);
  task.afterAll(() => reader.close());
  let file = 0;
  let firstMorsel = 0;
  return (morsel) => {
    while (morsel >= firstMorsel + counts[file]) firstMorsel += counts[file++];
    reader.read(input.files[file], morsel - firstMorsel, handovers + morsel * 4);
  };
}

function readRecords(task: Task, records: readonly TextRecord[], morsel: number, output: RowOutput): void {
  const { batchRows } = task.tuning;
  const { fields } = output.layout.model;
  for (const texts of records.slice(morsel * batchRows, (morsel + 1) * batchRows)) {
    const values = fields.map((field, i) => [
      field.name,
      texts[i] === null ? null : parseCell(texts[i], field, { strict: true }),
    ]);
    output.add(Object.fromEntries(values));
    task.recordsRead++;
  }
  output.flush();
}

// Within a batch, what one jobflow exports is what a later one imports from the same place.
import type { TextRecord } from '../../../runtime/engine/api.js';
import { parseCell } from '../../../runtime/formats/cells/index.js';
import { assertNoClashes } from '../../../runtime/paths/clashes.js';
import { onlyName, overlap, showFileSet, sortedByPath } from '../../../runtime/paths/file-set.js';
import type { Arguments } from '../../../runtime/paths/patterns.js';
import { resolvePaths } from '../../../runtime/paths/resolve.js';
import type { Model } from '../../../runtime/plan/model.js';
import type { ExportPort, ImportPort, Jobflow, Plan } from '../../../runtime/plan/plan.js';
import type { Storage } from '../../../runtime/storage/storage.js';
import { blankOf, findColumn } from '../data/columns.js';
import { readingCell, type TestData } from '../data/rows.js';

export interface HandOver {
  readonly from: { readonly jobflow: Jobflow; readonly port: ExportPort };
  readonly to: { readonly jobflow: Jobflow; readonly port: ImportPort };
  readonly path: string;
  /** The import can read nothing else. */
  readonly isWhole: boolean;
}

/** Paths are worked out as in a run, but with no disk behind them. */
const NOWHERE = { realPath: async (path: string) => path } as Storage;

export async function findHandOvers(plan: Plan, argumentsOf: (jobflow: Jobflow) => Arguments): Promise<HandOver[]> {
  const flows = await Promise.all(
    plan.jobflows.map((jobflow) =>
      resolvePaths(NOWHERE, { root: '/', mounts: {} }, jobflow, argumentsOf(jobflow), plan.parameters),
    ),
  );
  assertNoClashes(flows);
  const found = flows.flatMap((reader, position) =>
    flows.slice(0, position).flatMap((writer) =>
      reader.inputs.flatMap(({ port, sets }) =>
        writer.outputs
          .filter((output) => sets.some((set) => overlap(set, output.set)))
          .map((output): HandOver => ({
            from: { jobflow: writer.jobflow, port: writer.jobflow.exports.find(({ name }) => name === output.port)! },
            to: { jobflow: reader.jobflow, port: reader.jobflow.imports.find(({ name }) => name === port)! },
            path: showFileSet(output.set).slice(1),
            isWhole: sets.length === 1 && sets[0].segments.every(onlyName),
          })),
      ),
    ),
  );
  return sortedByPath(found);
}

/** Reads the exported records as the import would read their file: column by column, into its own model. */
export function handOver({ from, to, path }: HandOver, records: readonly TextRecord[]): TestData {
  const [source, target] = [from, to].map(({ jobflow, port }) => jobflow.models[port.model]);
  const written: Model = {
    ...source,
    fields: from.port.columns.map((name) => source.fields.find((field) => field.name === name)!),
  };
  const { format } = to.port;
  const isPositional = format.kind === 'lines' || ('header' in format && !format.header);
  const columns = target.fields
    .filter(({ pseudo }) => !pseudo)
    .map((field, position) => {
      const found = isPositional
        ? written.fields[position]
        : (findColumn(written, field.column) ?? findColumn(written, field.name));
      if (found) return { field, index: source.fields.indexOf(found) };
      throw new Error(
        `${to.jobflow.id}.${to.port.name} needs the column '${field.column}', ` +
          `which ${from.jobflow.id}.${from.port.name} does not write to ${path}.`,
      );
    });

  const rows = records.map((texts, position) => {
    const place = `record ${position + 1}`;
    const values = columns.map(({ field, index }) => {
      const text = texts[index] ?? blankOf(field);
      return [
        field.name,
        text === null ? null : readingCell(`${path}, ${place}`, field, text, () => parseCell(text, field)),
      ];
    });
    return {
      place,
      line: position + (isPositional ? 1 : 2),
      values: Object.fromEntries(values),
      unscaled: new Set<string>(),
    };
  });
  return { origin: path, rows };
}

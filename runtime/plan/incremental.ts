import type { IncrementalFiles, IncrementalRecords } from '../../dsl/io/index.js';
import type { ImportPort } from './plan.js';

export const WATERMARK_SUFFIX = '.watermark.json';

/** How far an import has read. */
export interface Watermark {
  /** The greatest value so far, as canonical text. Null if there is none yet. */
  readonly value: string | null;
  /** The keys of the records read that have that value, each as a JSON array of canonical texts. */
  readonly keys: readonly string[];
}

/** Of an importer's options. A run adds the `watermark`; without one, as in a test, all records are read. */
export interface WatermarkOptions {
  readonly incremental?: IncrementalRecords;
  readonly watermark?: Watermark;
}

export const incrementalOf = ({
  format,
}: Pick<ImportPort, 'format'>): (IncrementalFiles & Partial<IncrementalRecords>) | undefined =>
  format.options?.incremental as IncrementalFiles | undefined;

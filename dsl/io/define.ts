import type { Description, ExportOptions, FileDescription, FileOptions, ImportOptions } from './options.js';
import type { Importer, Intake, Parts, PortContext, Reading, SourceFile, SplitContext } from './reading.js';
import type { Encoding, Exporter, RecordChunk, TargetFile, Writer } from './writing.js';

/** A kind of file. It is an `Importer` and an `Exporter` for one file at a time, and may be only one of them. */
export interface FileFormat<Options, Part = undefined, Chunk = RecordChunk> extends Reading, Encoding<Options, Chunk> {
  readonly name: string;
  /** Runs on the main thread, and only a few parts ahead of `read`. The default is one part, undefined. */
  split?(file: SourceFile, context: SplitContext<Options>): Parts<Part>;
  /** Runs on any thread, for several parts at once. */
  read?(file: SourceFile, part: Part, intake: Intake, context: PortContext<Options>): void | Promise<void>;
  /** Runs once for each file. A file with a fixed name is written even if there are no records. */
  open?(file: TargetFile, context: PortContext<Options>): Writer<Chunk> | Promise<Writer<Chunk>>;
}

/** Makes a function like `csv` for a format of your own. Its options are JSON data and functions. */
export function defineFormat<Options = object, Part = undefined, Chunk = RecordChunk>(
  definition: FileFormat<Options, Part, Chunk>,
): (options: Options & FileOptions) => FileDescription {
  return (options) => ({ kind: 'files', format: definition.name, options, definition });
}

/** Makes a function whose result `@Import` takes. Its options are JSON data and functions. */
export function defineImporter<Options = object, Part = undefined>(
  definition: Importer<Options, Part>,
): (options: Options & ImportOptions) => Description<'importer', ImportOptions> {
  return (options) => ({ kind: 'importer', format: definition.name, options, definition });
}

/** Makes a function whose result `@Export` takes. Its options are JSON data and functions. */
export function defineExporter<Options = object, Chunk = RecordChunk>(
  definition: Exporter<Options, Chunk>,
): (options: Options & ExportOptions) => Description<'exporter', ExportOptions> {
  return (options) => ({ kind: 'exporter', format: definition.name, options, definition });
}

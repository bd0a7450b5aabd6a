import type { FileFormat, Intake, JsonLinesOptions, LineBlock, PortContext } from '../../../dsl/io/index.js';
import { RowIntake } from '../../engine/ports/intake.js';
import type { KernelFormat } from '../../engine/ports/kernel-format.js';
import { JsonDocument } from '../json/document.js';
import { whyNotJson } from '../json/format.js';
import { oncePerPort, readerOf } from '../json/options.js';
import { recordWriter } from '../json/record-writer.js';
import { jsonRowFormatter } from '../json/row-formatter.js';
import { JsonError } from '../json/scan.js';
import { Lines } from './lines.js';
import { TemplateReader } from './template-reader.js';

const writerOf = oncePerPort((context: PortContext<JsonLinesOptions>) => recordWriter(context, '', '\n'));
const templateReaders = new WeakMap<Intake, TemplateReader>();

export const jsonLinesFormat: FileFormat<JsonLinesOptions, LineBlock, Uint8Array> & KernelFormat<JsonLinesOptions> = {
  name: 'jsonLines',
  split: (file) => file.lineBlocks(),
  read(_file, block, intake, context) {
    const generally = (lines: LineBlock): void => readGenerally(lines, intake, context);
    if (!(intake instanceof RowIntake)) return generally(block);
    if (!templateReaders.has(intake)) templateReaders.set(intake, new TemplateReader(intake, context));
    templateReaders.get(intake)!.read(block, generally);
  },
  encode: (batch, context) => writerOf(context)(batch),
  rowFormatter: (task, layout, context) => jsonRowFormatter(task, layout, context, '', '\n'),
  open: (file) => ({ write: (chunk) => file.write(chunk) }),
};

function readGenerally(block: LineBlock, intake: Intake, context: PortContext<JsonLinesOptions>): void {
  const lines = new Lines(block);
  const { numbers } = lines;
  const readLines = (first: number, end: number): boolean => {
    if (first === end) return true;
    const parsed = lines.parse(first, end);
    if (!parsed) return false;
    readerOf(context).read(parsed.document, parsed.records, intake, (i) => ({ line: numbers[first + i] }));
    parsed.document.release();
    return true;
  };
  if (readLines(0, numbers.length)) return;

  let first = 0;
  numbers.forEach((line, index) => {
    const bytes = lines.bytesOf(index);
    const reason = faultOf(bytes);
    if (reason === undefined) return;
    readLines(first, index);
    intake.reject(reason, { line, text: () => bytes.toString() });
    first = index + 1;
  });
  readLines(first, numbers.length);
}

function faultOf(line: Buffer): string | undefined {
  // The scanner would pass over a second byte order mark, which is a fault within an array.
  if (line[0] === 0xef) return 'This is not JSON: it does not start with a value. Correct it.';
  try {
    JsonDocument.parse(line).release();
  } catch (error) {
    if (!(error instanceof JsonError)) throw error;
    return whyNotJson(error) + (error.isCutShort ? ' If records span lines, use json().' : '');
  }
}

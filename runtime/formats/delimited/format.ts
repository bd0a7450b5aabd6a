import type { CsvOptions, FileFormat } from '../../../dsl/io/index.js';
import { encodeText, whyUnwritable } from '../charset.js';
import { bomOf, headerRow, optionsOfDelimited } from './dialect.js';

/** `csv`, `tsv` and `lines`, for the files that threads cannot read or write directly, such as compressed ones. */
export function delimitedFormat(kind: string): FileFormat<CsvOptions, unknown, Uint8Array> {
  return {
    name: kind,
    split: (file, context) => context.delimited(file.stream(), optionsOfDelimited(kind, context.options)),
    delimited: (context) => optionsOfDelimited(kind, context.options),
    async open(file, context) {
      const options = optionsOfDelimited(kind, context.options);
      const head = bomOf(options) + headerRow(options, context.fields);
      const bytes = encodeText(head, options.charset);
      if (!bytes) throw new Error(`The header cannot be written. ${whyUnwritable(head, options.charset)}`);
      await file.write(bytes);
      return { write: (chunk) => file.write(chunk) };
    },
  };
}

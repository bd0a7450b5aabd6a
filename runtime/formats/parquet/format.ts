import type { FileFormat, ParquetOptions } from '../../../dsl/io/index.js';
import { encodeColumn, type PlainColumn } from './encode.js';
import { readRowGroup, rowGroupsOf, type RowGroupPart } from './read.js';
import { openParquet } from './write.js';

export const parquetFormat: FileFormat<ParquetOptions, RowGroupPart, readonly PlainColumn[]> = {
  name: 'parquet',
  skipsUnusedFields: true,
  split: (file, { fields }) => rowGroupsOf(file, fields),
  read: (file, part, intake, { fields }) => readRowGroup(file, part, intake, fields),
  encode: ({ columns }, { fields, options }) => columns.map((values, i) => encodeColumn(values, fields[i], options)),
  open: openParquet,
};

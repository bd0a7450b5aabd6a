import type { PageHeader } from 'hyparquet';
import { importOptional } from '../../optional-package.js';
import type { TextRanges } from './values.js';

type Library = typeof import('hyparquet/src/column.js') &
  Pick<typeof import('hyparquet/src/datapage.js'), 'decompressPage'> &
  Pick<typeof import('hyparquet/src/encoding.js'), 'readRleBitPackedHybrid'>;
export type Decoder = Parameters<Library['readPage']>[2];
export type { Library };

export async function loadLibrary(): Promise<Library> {
  const load = (name: string): Promise<object> => importOptional(`hyparquet/src/${name}.js`, 'reading Parquet');
  return { ...(await load('column')), ...(await load('datapage')), ...(await load('encoding')) } as Library;
}

export const isPlainText = ({ data_page_header: page }: PageHeader, { type, element }: Decoder): boolean =>
  type === 'BYTE_ARRAY' &&
  page?.encoding === 'PLAIN' &&
  (element.repetition_type === 'REQUIRED' || page.definition_level_encoding === 'RLE');

/** The commonest page of text, for each of whose values the library would make an object. */
export function readPlainText(library: Library, stored: Uint8Array, header: PageHeader, decoder: Decoder): TextRanges {
  const bytes = library.decompressPage(stored, header.uncompressed_page_size, decoder.codec, decoder.compressors);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const count = header.data_page_header!.num_values;
  const present = new Uint8Array(count);
  let at = 0;
  if (decoder.element.repetition_type === 'REQUIRED') present.fill(1);
  else {
    at = 4 + view.getUint32(0, true);
    library.readRleBitPackedHybrid({ view, offset: 4 }, 1, present, at - 4);
  }
  const [starts, ends] = [new Int32Array(count).fill(-1), new Int32Array(count)];
  for (let i = 0; i < count; i++) {
    if (present[i] === 0) continue;
    starts[i] = at + 4;
    ends[i] = at += 4 + view.getUint32(at, true);
  }
  if (at > bytes.length) throw new Error('a page is too short');
  return { bytes, starts, ends };
}

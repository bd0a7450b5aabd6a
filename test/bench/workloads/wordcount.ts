import { word } from '../harness/synthetic.js';
import type { Workload } from './workload.js';

/** Splits lines at spaces and counts the words. */
export const wordcount: Workload = {
  name: 'wordcount',
  sumida: { sources: 'examples/word-count', batch: 'WordCountBatch' },
  polars: 'test/bench/workloads/wordcount.py',
  outputs: [{ file: 'words.csv' }],

  generate(rows, { write, below, skewedBelow }) {
    write('text/input.txt', '', Math.ceil(rows / 4), () =>
      Array.from({ length: 4 + below(13) }, () => word(skewedBelow(200000))).join(' '),
    );
  },

  duckdb: ({ csv, copy }) => [
    copy(
      `select word, count(*) as count from (
         select unnest(string_split(line, ' ')) as word
         from ${csv('text/input.txt', 'line: text', { header: 'false', delim: "'\x01'", quote: "''", escape: "''" })})
       group by word`,
      'words.csv',
    ),
  ],
};

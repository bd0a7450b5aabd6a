/** Options of one of our formats. */
export type Options = Readonly<Record<string, string | boolean | null>>;

/** What an attribute's element comes to. */
export interface Translated {
  readonly options?: Options;
  /** A date pattern for the fields of one type. */
  readonly pattern?: { readonly type: 'DATE' | 'DATETIME'; readonly text: string; readonly isUsual: boolean };
  /** What is left for the user to do, as the end of a sentence about the element. */
  readonly caveat?: string;
}

/** Gives undefined for a value that no option matches. */
export type Translation = (value: string) => Translated | undefined;

/** How one of Asakusa's format attributes maps to a format of ours. */
export interface Format {
  readonly attribute: string;
  /** What its property attributes start with. */
  readonly family: string;
  /** The function that takes the options. */
  readonly function: 'csv' | 'tsv' | 'lines' | 'jsonLines' | 'parquet';
  /** Asakusa's defaults, where ours differ. */
  readonly defaults: Options;
  readonly elements: Readonly<Record<string, Translation>>;
}

const option =
  (name: string): Translation =>
  (value) => ({ options: { [name]: value } });
const among =
  (choices: Record<string, Translated>): Translation =>
  (value) =>
    Object.hasOwn(choices, value) ? choices[value] : undefined;
/** For an element of which only these values describe what happens here anyway. */
const only =
  (...values: string[]): Translation =>
  (value) =>
    values.includes(value) ? {} : undefined;

/** The letters that mean here what they do in Java. `yy` does not: there, its century depends on today's date. */
const SHARED_LETTERS = /^(yyyy|M{1,4}|dd?|E{3,4}|HH?|hh?|a|mm?|ss?|SSS)$/;

const pattern =
  (type: 'DATE' | 'DATETIME', usual: string): Translation =>
  (text) => {
    const runs = text.replace(/'[^']*'/g, ' ').match(/([a-zA-Z])\1*/g) ?? [];
    return runs.every((run) => SHARED_LETTERS.test(run))
      ? { pattern: { type, text, isUsual: text === usual } }
      : undefined;
  };
const date = pattern('DATE', 'yyyy-MM-dd');
const dateTime = pattern('DATETIME', 'yyyy-MM-dd HH:mm:ss');

const HEADER = { options: { header: true } };
const header = among({ true: HEADER, false: {} });
const gzip = { caveat: "needs no option: end the file's name in .gz" };

const TEXT: Format['elements'] = {
  charset: (value) => (/^utf-?8$/i.test(value) ? {} : { options: { charset: value } }),
  compression: among({ gzip, 'org.apache.hadoop.io.compress.GzipCodec': gzip }),
};

const DELIMITED = { ...TEXT, allow_linefeed: only('true', 'false') };

const CSV = {
  ...DELIMITED,
  has_header: header,
  force_header: header,
  true: only('true'),
  false: only('false'),
  date,
  datetime: dateTime,
  quote: only('default', 'needed'),
};

const FORMATTED = {
  ...DELIMITED,
  header: among({
    nothing: {},
    force: HEADER,
    auto: HEADER,
    skip: { ...HEADER, caveat: 'holds for reading only: give an export header: false' },
  }),
  field_separator: option('separator'),
  line_separator: among({ unix: { options: { lineEnd: '\n' } }, windows: { options: { lineEnd: '\r\n' } } }),
  null_format: option('nullText'),
  date_format: date,
  datetime_format: dateTime,
  true_format: only('true'),
  false_format: only('false'),
  decimal_output_style: only('plain'),
  trim_input: only('false'),
  skip_empty_input: only('false'),
  escape_line_separator: only('false'),
  quote_character: option('quote'),
  quote_style: only('default', 'needed'),
  header_quote_style: only('default', 'needed'),
  on_malformed_input: only('error'),
  on_less_input: only('error'),
  on_more_input: only('error'),
  on_unmappable_output: only('error'),
};

const JSON_LINES: Format['elements'] = {
  charset: only('UTF-8', 'utf-8'),
  compression: TEXT.compression,
  format: among({ jsonl: {}, json: { caveat: 'reads a record from each line: use json() for an array' } }),
  line_separator: only('unix'),
  null_style: only('value'),
  date_format: date,
  datetime_format: dateTime,
  on_malformed_input: only('error'),
  on_unknown_input: only('ignore'),
  on_missing_input: only('ignore'),
};

const PARQUET: Format['elements'] = {
  compression: among({
    snappy: {},
    gzip: { options: { compression: 'gzip' } },
    uncompressed: { options: { compression: 'none' } },
  }),
};

const WINDOWS = { header: false, lineEnd: '\r\n' };

export const FORMATS: readonly Format[] = [
  { attribute: 'directio.csv', family: 'directio.csv', function: 'csv', defaults: WINDOWS, elements: CSV },
  { attribute: 'windgate.csv', family: 'windgate.csv', function: 'csv', defaults: WINDOWS, elements: CSV },
  { attribute: 'directio.text.csv', family: 'directio.text', function: 'csv', defaults: WINDOWS, elements: FORMATTED },
  {
    attribute: 'directio.text.tabular',
    family: 'directio.text',
    function: 'tsv',
    defaults: { header: false, quote: null },
    elements: FORMATTED,
  },
  {
    attribute: 'directio.tsv',
    family: 'directio.tsv',
    function: 'tsv',
    defaults: { header: false, escapes: 'mysql' },
    elements: { ...DELIMITED, has_header: header },
  },
  { attribute: 'directio.line', family: 'directio.line', function: 'lines', defaults: {}, elements: TEXT },
  { attribute: 'directio.json', family: 'directio.json', function: 'jsonLines', defaults: {}, elements: JSON_LINES },
  { attribute: 'directio.hive.parquet', family: 'directio.hive', function: 'parquet', defaults: {}, elements: PARQUET },
];

// How values lie in memory. Both the kernel (AssemblyScript) and the engine (TypeScript) compile this file.
//
// A row is an 8-byte header followed by cells. The header holds the row's ordinal while it crosses an exchange, and
// the number of rows with the same key at the start of each run of a lookup table.
export const HEADER_BYTES = 8;

/** 8 bytes: an `Int` or a boolean as a double. NaN is null. */
export const WHOLE = 0;
/** 8 bytes: microseconds within the hour, then the date and hour (or just the date). Zero is null. */
export const MOMENT = 1;
/** 16 bytes: up to 15 bytes of UTF-8, padded with zeros, and their count in the tag; or a reference. */
export const TEXT = 2;
/** 16 bytes: a safe coefficient as a double, and the scale in the last word; or a reference to a double and text. */
export const DECIMAL = 3;
/** 16 bytes: a double. */
export const DOUBLE = 4;
/** 16 bytes: a 64-bit integer. */
export const LONG = 5;

// The last byte of a 16-byte cell is its tag. A reference starts with the address and the length of its bytes.
export const INLINE_BYTES = 15;
export const REFERENCE_TAG = 0x80;
export const NULL_TAG = 0xff;
export const REFERENCE_WORD = REFERENCE_TAG << 24;
export const NULL_WORD = NULL_TAG << 24;

/** Powers of ten are exact doubles up to here, so a larger scale makes a decimal a reference. */
export const MAX_SCALE = 22;
/** The address of those powers. Below it memory stays zero, so that reading a cell of "no row" is harmless. */
export const POWERS_OF_TEN = 1024;
/** 16 bytes of zeros and 16 of ones, so that the vector n bytes further on has its last n set. */
export const DIGIT_MASKS = POWERS_OF_TEN + 256;
/** For each number below 10,000, its four digits as the bytes 0 to 9. */
export const FOUR_DIGITS = 4096;
/** Past the tables above. */
export const TABLES_END = FOUR_DIGITS + 10 * 4096;

// The types of a text file's columns.
export const STRING_COLUMN = 0;
export const INT_COLUMN = 1;
export const BIGINT_COLUMN = 2;
export const NUMBER_COLUMN = 3;
export const BOOLEAN_COLUMN = 4;
export const DECIMAL_COLUMN = 5;
export const DATE_COLUMN = 6;
export const DATETIME_COLUMN = 7;
export const INSTANT_COLUMN = 8;

// The kinds of single value in JSON, as bits.
export const JSON_NULL = 1;
export const JSON_BOOLEAN = 2;
export const JSON_INTEGER = 4;
export const JSON_FRACTION = 8;
export const JSON_STRING = 16;

/** As a separator or quote, this stands for none: it never occurs in UTF-8. */
export const NO_BYTE = 0xff;

// What a point in a number can mean.
export const POINT_IS_MARK = 0;
/** `1.234` might be a thousand and more. */
export const POINT_MAY_GROUP = 1;
export const POINT_GROUPS = 2;

// Flags of a sort term.
export const DESCENDING = 1;
export const NULLS_LAST = 2;

/** An exchange has this many partitions, whatever its size. Readers take as many at once as suits them. */
export const PARTITION_BITS = 10;
export const PARTITIONS = 1 << PARTITION_BITS;

/** The kernel reads and writes whole vectors, up to this far past the end of a buffer's contents. */
export const SLACK_BYTES = 128;

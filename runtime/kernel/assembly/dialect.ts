/** The bytes that give delimited text its structure. `NO_BYTE` stands for none. */
@unmanaged
export class Dialect {
  /** Its first byte is the lowest. */
  separator: u64;
  separatorBytes: usize;
  quote: i32;
  escape: i32;
  /** Whether spaces may come before a cell's opening quote. */
  isPadded: i32;
}

/** Where a column's text lies, and where its cells go. `starts` lists the byte before each cell. */
@unmanaged
export class Column {
  type: i32;
  nullable: i32;
  quote: i32;
  /** What a point in a number can mean. */
  point: i32;
  cells: usize;
  stride: usize;
  starts: usize;
  startStep: usize;
  ends: usize;
  endStep: usize;
  endExcess: usize;
}

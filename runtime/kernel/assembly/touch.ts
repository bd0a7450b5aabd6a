// Brings memory into the processor's cache before it is needed.

const LINE_BYTES: usize = 64;
let touched: u32 = 0;

// @inline
function touchPair(addresses: u64): u32 {
  return load<u32>(usize(addresses)) ^ load<u32>(usize(addresses >> 32));
}

/**
 * WebAssembly cannot prefetch, but a tight loop of independent loads has many cache misses under way at once: the
 * more, the fewer its other instructions. The last few addresses are left out.
 */
export function touch(addresses: usize, count: i32): void {
  let sum: u32 = 0;
  for (let at = addresses, end = at + (usize(count & ~7) << 2); at < end; at += 32) {
    sum ^= touchPair(load<u64>(at)) ^ touchPair(load<u64>(at, 8));
    sum ^= touchPair(load<u64>(at, 16)) ^ touchPair(load<u64>(at, 24));
  }
  touched += sum;
}

/** Also a second and a third cache line, if a key's rows reach into them, since the caller is about to read those. */
export function touchRows(rows: usize, count: i32, stride: usize, areGroups: bool, work: usize): void {
  touch(rows, count);
  if (!areGroups && LINE_BYTES % stride === 0) return;
  let out = work;
  for (const end = rows + (usize(count) << 2); rows < end; rows += 4) {
    const row = load<usize>(rows);
    const reach = (row % LINE_BYTES) + (areGroups ? load<usize>(row) * stride : stride);
    store<usize>(out, row + LINE_BYTES);
    out += usize(reach > LINE_BYTES) << 2;
    store<usize>(out, row + 2 * LINE_BYTES);
    out += usize(reach > 2 * LINE_BYTES) << 2;
  }
  touch(work, i32(out - work) >> 2);
}

/** Keeps the compiler from dropping the loads. */
export function touchedSum(): u32 {
  return touched;
}

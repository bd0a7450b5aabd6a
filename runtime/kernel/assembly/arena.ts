import { growArena } from './host';

/** An arena is two words: the next free address, and the end of the current block. */
// @inline
export function arenaTake(arena: usize, bytes: usize): usize {
  const size = (bytes + 7) & ~7;
  if (load<usize>(arena) + size > load<usize>(arena, 4)) growArena(arena, size);
  const address = load<usize>(arena);
  store<usize>(arena, address + size);
  return address;
}

// What the kernel leaves to TypeScript.
export declare function growArena(arena: usize, bytes: usize): void;
export declare function compareDecimals(a: usize, b: usize): i32;
/** Writes a double's shortest text at `out`, and returns its end. */
export declare function formatDouble(value: f64, out: usize): usize;

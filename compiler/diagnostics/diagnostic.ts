/** A stretch of a source file. `file` is absolute; lines and columns count from 1. */
export interface Span {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly length: number;
}

export interface Diagnostic {
  /** `SU` and four digits, or `TS` and TypeScript's own number. */
  readonly code: string;
  readonly at: Span;
  readonly message: string;
  /** What to change, as a sentence. */
  readonly fix?: string;
  readonly related?: readonly { readonly at: Span; readonly message: string }[];
}

import type { Diagnostic } from './diagnostic.js';
import { formatDiagnostics } from './format.js';

/** Collects diagnostics, so that one run shows them all. One that is found again and again is kept once. */
export class Problems {
  readonly #found = new Map<string, Diagnostic>();
  #reports = 0;

  report(...diagnostics: readonly Diagnostic[]): undefined {
    for (const diagnostic of diagnostics) {
      const { code, at, message } = diagnostic;
      this.#found.set(JSON.stringify([code, at, message]), diagnostic);
      this.#reports++;
    }
  }

  /** Runs `check`, and says whether it reported nothing. */
  passes(check: () => void): boolean {
    const before = this.#reports;
    check();
    return this.#reports === before;
  }

  get any(): boolean {
    return this.#reports > 0;
  }

  /** In the order of the source. */
  get all(): Diagnostic[] {
    return [...this.#found.values()].sort(
      ({ at: a }, { at: b }) => a.file.localeCompare(b.file, 'en') || a.line - b.line || a.column - b.column,
    );
  }
}

/** Thrown where a compilation has to give a result. Its message is what `dslc` would print. */
export class CompileError extends Error {
  override readonly name = 'CompileError';

  constructor(readonly diagnostics: readonly Diagnostic[]) {
    super(`The flow does not compile.\n\n${formatDiagnostics(diagnostics)}`);
  }
}

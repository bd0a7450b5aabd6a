/** One whole process to time. It writes its files into `Bench.out`, which is empty when it starts. */
export interface Contestant {
  readonly name: string;
  /** Tells apart several formulations for one engine. The table shows the fastest. */
  readonly variant?: string;
  readonly command: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  /** Replaces the race's oracle, for a contestant with inputs of its own. */
  readonly oracle?: Contestant;
}

/** A CSV file that every contestant must write. */
export interface Output {
  readonly file: string;
  /** Whether the job promises the order of its records. */
  readonly ordered?: boolean;
  /** For a file in another format: converts it, untimed, and returns the path of the CSV. The oracle writes CSV. */
  asCsv?(path: string): string;
}

export interface Race {
  /** The ratio is the time of the fastest of the others, divided by that of the first. */
  readonly contestants: readonly Contestant[];
  readonly outputs: readonly Output[];
  /** Runs once, untimed, to give the right outputs. The default is the last contestant. */
  readonly oracle?: Contestant;
  /** For results that are not CSV files: throws if the run that has just ended left the wrong ones. */
  check?(contestant: Contestant): void;
  /** A line for under the table, worked out from the contestants' median times. */
  remark?(seconds: readonly number[]): string;
  /** Comes before each run, untimed. */
  reset?(): void;
  /** Stops what `prepare` started. */
  close?(): Promise<void>;
}

/** One row of the report. */
export interface Entry {
  readonly name: string;
  /** Follows the name in the report. */
  readonly note?: string;
  /** Rows of one group share a table and a geometric mean. */
  readonly group: string;
  /** Makes the inputs and compiles what the race needs. */
  prepare(bench: Bench): Race | Promise<Race>;
}

/** Unset means each engine's own default. */
export interface Limits {
  readonly threads?: number;
  readonly memory?: string;
}

/** The settings and places of one invocation. */
export interface Bench {
  readonly rows: number;
  readonly runs: number;
  /** Whether times are the processor's rather than the clock's. */
  readonly cpu?: boolean;
  readonly limits: Limits;
  readonly peers: readonly string[];
  /** A Python that has Polars. */
  readonly python?: string;
  /** Where inputs are cached. */
  readonly data: string;
  /** Where compiled batches are kept. */
  readonly compiled: string;
  /** Whether to compile a batch that is already there. */
  readonly recompile: boolean;
  /** The contestants' working directory. */
  readonly scratch: string;
  readonly out: string;
}

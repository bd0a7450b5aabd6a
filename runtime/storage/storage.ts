export type EntryKind = 'file' | 'directory' | 'link' | 'other';

export interface Entry {
  readonly name: string;
  readonly kind: EntryKind;
}

export interface Status {
  readonly kind: EntryKind;
  readonly size: number;
  /** Milliseconds since 1970. */
  readonly modified: number;
  readonly permissions: number;
  /** A rename works only within one device. */
  readonly device: number;
}

/** Everything that a run does to the places of its inputs and outputs. Paths are absolute. */
export interface Storage {
  /** Empty if there is no such directory. */
  list(directory: string): Promise<Entry[]>;
  /** Does not follow a link. */
  status(path: string): Promise<Status | undefined>;
  /** The path without links. Its end need not exist. */
  realPath(path: string): Promise<string>;
  read(path: string): Promise<string | undefined>;
  /** A hash of a file's contents. */
  digest(path: string): Promise<string>;
  write(path: string, text: string): Promise<void>;
  /** Makes its parents too, and returns the outermost directory that was missing. */
  makeDirectory(path: string): Promise<string | undefined>;
  /** Replaces the target in one step. False if the source is gone. */
  rename(from: string, to: string): Promise<boolean>;
  /** Removes a file or link, if it is there. */
  remove(path: string): Promise<void>;
  removeTree(path: string): Promise<void>;
  /** Whether the directory is now gone. */
  removeIfEmpty(directory: string): Promise<boolean>;
  /** Makes the contents of these files and directories survive a power cut. */
  sync(paths: Iterable<string>): Promise<void>;
  touch(path: string): Promise<void>;
  setPermissions(path: string, permissions: number): Promise<void>;
  /** Throws unless files can be added to and removed from the directory. */
  assertWritable(directory: string): Promise<void>;
}

/** Tells one version of a file from another without reading it. */
export type Stamp = string;

export const stampOf = (status: Status): Stamp => `${status.size}@${status.modified}`;

export const sameSize = (a: Stamp, b: Stamp): boolean => parseInt(a) === parseInt(b);

/** Null if nothing is there. */
export async function currentStamp(storage: Storage, path: string): Promise<Stamp | null> {
  const status = await storage.status(path);
  return status ? stampOf(status) : null;
}

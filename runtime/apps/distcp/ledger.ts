/*
 * Remembers which version of a source file and which of a target file were found or made the same, so that a rerun
 * need not read them. A local version is the size, both times and the inode. No program can set the change time, so
 * any write makes a new version, unless it falls in the same tick of the clock as the last one: such versions are not
 * remembered. This is only a cache, and whatever it lacks is compared byte by byte.
 */
import fs from 'node:fs';
import { uptime } from 'node:os';
import { dirname } from 'node:path';
import { pause } from '../../commit/lock.js';
import { sha256 } from '../../plan/checksum.js';
import type { Entry } from './tree.js';

const LEDGER_FORMAT_VERSION = 1;
/** Numbers for each pair: the source's version and the target's. */
const WIDTH = 8;
const TICK_MILLISECONDS = 20;
const COARSE_TICK_MILLISECONDS = 2000;

/** The file's first line. The versions follow as doubles, in the machine's byte order. */
interface Header {
  readonly formatVersion: typeof LEDGER_FORMAT_VERSION;
  readonly written: number;
  readonly paths: readonly string[];
}

function putVersion(numbers: Float64Array, at: number, entry: Entry): void {
  const hash = entry.etag === undefined ? undefined : sha256().update(entry.etag).digest();
  numbers[at] = entry.size;
  numbers[at + 1] = hash ? hash.readUIntLE(0, 6) : entry.modified;
  numbers[at + 2] = hash ? hash.readUIntLE(6, 6) : entry.changed;
  numbers[at + 3] = hash ? hash.readUIntLE(12, 6) : entry.inode;
}

/** Some file systems keep only whole seconds, or even ones. */
const tickOf = ({ changed }: Entry): number => (changed % 1000 === 0 ? COARSE_TICK_MILLISECONDS : TICK_MILLISECONDS);

/** Whether any write after `time` is sure to have made another version. */
const isSettled = (entry: Entry, time: number): boolean =>
  entry.etag === undefined ? entry.changed + tickOf(entry) < time : entry.etag !== '';

export class Ledger {
  private paths: readonly string[] = [];
  /** A rerun mostly asks in the order of the record, and then no index need be made. */
  private next = 0;
  private index?: Map<string, number>;
  private versions = new Float64Array();
  private readonly probe = new Float64Array(WIDTH);
  private readonly sources: Entry[] = [];
  private readonly targets: Entry[] = [];
  private added = 0;
  private latestWrite = 0;

  constructor(private readonly path: string) {
    try {
      const bytes = fs.readFileSync(path);
      const end = bytes.indexOf('\n');
      const { formatVersion, written, paths }: Header = JSON.parse(bytes.toString('utf8', 0, end));
      this.versions = new Float64Array(new Uint8Array(bytes.subarray(end + 1)).buffer);
      // New files are not synced, so after a power cut one may have the version on record without the contents.
      const sinceBoot = written > Date.now() - uptime() * 1000;
      if (formatVersion === LEDGER_FORMAT_VERSION && sinceBoot && this.versions.length === paths.length * WIDTH)
        this.paths = paths;
    } catch {
      // Missing or damaged: everything is compared.
    }
  }

  /** Whether these very versions are known to be the same. If so, they stay on record. */
  vouchesFor(source: Entry, target: Entry): boolean {
    const place = this.paths[this.next] === source.path ? this.next : this.find(source.path);
    if (place === undefined) return false;
    this.next = place + 1;
    const at = place * WIDTH;
    putVersion(this.probe, 0, source);
    putVersion(this.probe, WIDTH / 2, target);
    for (let index = 0; index < WIDTH; index++) if (this.probe[index] !== this.versions[at + index]) return false;
    this.keep(source, target);
    return true;
  }

  /** Notes two files that were read and found the same. `listed` is a time before either was listed. */
  addCompared(source: Entry, target: Entry, listed: number): void {
    if (isSettled(source, listed) && isSettled(target, listed)) this.add(source, target);
  }

  /** Notes a copy that this run made. The target is locked until its tick is over: see `save`. */
  addCopied(source: Entry, target: Entry, listed: number): void {
    if (!isSettled(source, listed) || !isSettled(target, target.changed + TICK_MILLISECONDS + 1)) return;
    this.latestWrite = Math.max(this.latestWrite, target.changed);
    this.add(source, target);
  }

  async save(): Promise<void> {
    if (this.added === 0 && this.sources.length === this.paths.length) return;
    const numbers = new Float64Array(this.sources.length * WIDTH);
    const paths = this.sources.map((source, index) => {
      putVersion(numbers, index * WIDTH, source);
      putVersion(numbers, index * WIDTH + WIDTH / 2, this.targets[index]);
      return source.path;
    });
    const header: Header = { formatVersion: LEDGER_FORMAT_VERSION, written: Date.now(), paths };
    fs.mkdirSync(dirname(this.path), { recursive: true });
    fs.writeFileSync(
      this.path,
      Buffer.concat([Buffer.from(`${JSON.stringify(header)}\n`), new Uint8Array(numbers.buffer)]),
    );
    const left = this.latestWrite + TICK_MILLISECONDS - Date.now();
    if (left > 0) await pause(Math.min(left, TICK_MILLISECONDS));
  }

  private add(source: Entry, target: Entry): void {
    this.added++;
    this.keep(source, target);
  }

  private keep(source: Entry, target: Entry): void {
    this.sources.push(source);
    this.targets.push(target);
  }

  private find(path: string): number | undefined {
    return (this.index ??= new Map(this.paths.map((known, place) => [known, place]))).get(path);
  }
}

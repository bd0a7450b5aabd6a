import { readFileSync } from 'node:fs';
import { SourceMap, type SourceMapping } from 'node:module';
import { dirname, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { loadBundle } from '../../plan/load-bundle.js';
import type { SourceLocation } from '../../plan/model.js';
import type { UserCode } from '../api.js';

export type OperatorInstance = Record<string, (...args: unknown[]) => unknown>;

const FRAME = /^\s+at (?:.*? \()?(.+?):(\d+):(\d+)\)?$/;

/** The user's code, as one thread sees it. It is not even loaded while lowered methods do all the work. */
export class UserClasses {
  private loaded: Readonly<Record<string, unknown>> | undefined;

  constructor(private readonly code: UserCode) {}

  get isLoaded(): boolean {
    return this.loaded !== undefined;
  }

  get exports(): Readonly<Record<string, unknown>> {
    return (this.loaded ??= this.code.kind === 'bundle' ? loadBundle(this.code.path) : this.code.exports);
  }

  create(className: string): OperatorInstance {
    return new (this.exports[className] as new () => OperatorInstance)();
  }

  /** The places in the user's own TypeScript that an error passed through, innermost first. */
  trace(error: unknown): SourceLocation[] {
    const lines = (error instanceof Error ? (error.stack ?? '') : '').split('\n');
    const frames = lines.flatMap((line) => {
      const [, file, row, column] = FRAME.exec(line) ?? [];
      return file
        ? [{ file: file.startsWith('file:') ? fileURLToPath(file) : file, line: Number(row), column: Number(column) }]
        : [];
    });
    const mapped = this.code.kind === 'bundle' ? mapToSource(this.code.path, frames) : withoutOurs(frames);
    return mapped.filter(({ file }) => !/^node:|node_modules|<anonymous>/.test(file));
  }
}

function mapToSource(bundle: string, frames: readonly SourceLocation[]): SourceLocation[] {
  const inBundle = frames.filter(({ file }) => file === bundle);
  if (inBundle.length === 0) return [];
  const map = new SourceMap(JSON.parse(readFileSync(`${bundle}.map`, 'utf8')));
  return inBundle.flatMap(({ line, column }) => {
    const entry = map.findEntry(line - 1, column - 1) as Partial<SourceMapping>;
    return entry.originalSource
      ? [{ file: entry.originalSource, line: entry.originalLine! + 1, column: entry.originalColumn! + 1 }]
      : [];
  });
}

/** Loaded classes run under a loader that has already mapped the stack. */
function withoutOurs(frames: readonly SourceLocation[]): SourceLocation[] {
  const ours = dirname(import.meta.url.startsWith('file:') ? fileURLToPath(import.meta.url) : import.meta.url);
  const isOurs = ({ file }: SourceLocation): boolean => resolve(file).startsWith(ours);
  const first = frames.findIndex((frame) => !isOurs(frame));
  const end = frames.findIndex((frame, i) => i > first && isOurs(frame));
  return frames.slice(first, end < 0 ? undefined : end).map((frame) => ({ ...frame, file: relative('.', frame.file) }));
}

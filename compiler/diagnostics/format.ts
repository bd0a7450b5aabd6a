import { readFileSync } from 'node:fs';
import { relative } from 'node:path';
import type { Diagnostic, Span } from './diagnostic.js';

/** Each diagnostic starts with a line in `tsc`'s format, which editors and CI can read; then the source and the fix. */
export function formatDiagnostics(diagnostics: readonly Diagnostic[], directory: string = process.cwd()): string {
  const placeOf = (at: Span): string => `${relative(directory, at.file) || '.'}(${at.line},${at.column})`;
  return diagnostics
    .map(({ code, at, message, fix, related = [] }) =>
      [
        `${placeOf(at)}: error ${code}: ${message}`,
        ...excerptOf(at),
        ...related.flatMap((other) => [`  ${placeOf(other.at)}: ${other.message}`, ...excerptOf(other.at)]),
        ...(fix ? [`  Fix: ${fix}`] : []),
        '',
      ].join('\n'),
    )
    .join('\n');
}

// East Asian letters take two cells in a terminal.
const WIDE = /[\p{sc=Han}\p{sc=Hangul}\u3000-\u30ff\uff01-\uff60]/gu;
const cover = (text: string, mark: string): string => text.replace(WIDE, '..').replace(/[^\t]/gu, mark);

function excerptOf({ file, line, column, length }: Span): string[] {
  // A span of no length stands for a whole file or folder.
  if (length === 0) return [];
  const text = readFileSync(file, 'utf8')
    .replace(/^\ufeff/, '')
    .split(/\r?\n/)[line - 1];
  if (text === undefined) return [];
  const gutter = String(line).padStart(5);
  const underline = cover(text.slice(0, column - 1), ' ') + cover(text.slice(column - 1, column - 1 + length), '~');
  return [`${gutter} | ${text}`, `${cover(gutter, ' ')} | ${underline}`];
}

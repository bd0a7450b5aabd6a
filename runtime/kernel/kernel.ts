import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

/** A byte's position in the shared memory. */
export type Address = number;

/** The functions of `assembly/`, which documents them. */
export interface Kernel {
  fillTables(): void;
  arenaTake(arena: Address, bytes: number): Address;
  copyBytes(to: Address, from: Address, bytes: number): void;
  clearBytes(start: Address, bytes: number): void;

  compareCells(storage: number, a: Address, b: Address): number;
  compareRows(a: Address, termsA: Address, b: Address, termsB: Address, termCount: number): number;
  hashRows(rows: Address, count: number, terms: Address, termCount: number, hashes: Address): void;

  listRows(list: Address, first: Address, stride: number, count: number): void;
  keepReference(cell: Address, arena: Address): void;
  packedBytes(rows: Address, count: number, shape: Address, sources: Address): number;
  packRows(
    rows: Address,
    count: number,
    shape: Address,
    sources: Address,
    out: Address,
    ends: Address,
    morsel: number,
    position: number,
  ): Address;
  partitionRows(start: Address, ends: Address, hashes: Address, count: number, out: Address, index: Address): void;
  unpackRows(start: Address, end: Address, shape: Address, list: Address): number;
  gatherRows(rows: Address, count: number, shape: Address, out: Address): void;
  moveRows(rows: Address, count: number, stride: number, out: Address): void;
  leastHash(hashes: Address, count: number, flip: number): number;
  listByHash(
    rows: Address,
    hashes: Address,
    count: number,
    least: number,
    shift: number,
    pieces: number,
    out: Address,
    starts: Address,
  ): void;

  sortRows(
    rows: Address,
    count: number,
    terms: Address,
    termCount: number,
    groupTerms: number,
    hashes: Address,
    starts: Address,
    work: Address,
  ): number;
  classifyRows(
    rows: Address,
    count: number,
    terms: Address,
    hashes: Address,
    pivots: Address,
    pivotCount: number,
    pivotTerms: Address,
    pivotHashes: Address,
    termCount: number,
    byGroup: boolean,
    words: Address,
  ): void;

  findRows(
    table: Address,
    rows: Address,
    hashes: Address,
    count: number,
    terms: Address,
    found: Address,
    work: Address,
  ): void;
  findOrAddRows(
    table: Address,
    rows: Address,
    hashes: Address,
    count: number,
    terms: Address,
    found: Address,
    work: Address,
    arena: Address,
  ): number;
  listRowsBefore(
    rows: Address,
    count: number,
    rowTerms: Address,
    bound: Address,
    boundTerms: Address,
    termCount: number,
    out: Address,
  ): number;
  keepFirstRows(
    rows: Address,
    entries: Address,
    count: number,
    rowTerms: Address,
    entryTerms: Address,
    termCount: number,
    shape: Address,
    sources: Address,
    arena: Address,
    morsel: number,
    position: number,
  ): void;
  addGroups(table: Address, first: Address, starts: Address, hashes: Address, groups: number): void;
  moveSlots(table: Address, from: Address, end: Address): void;
  listEntries(from: Address, end: Address, list: Address): number;
  hasNull(rows: Address, count: number, term: Address): number;
  clearNullMatches(rows: Address, count: number, terms: Address, termCount: number, found: Address): void;

  lastRecordEnd(start: Address, end: Address, separator: number, quote: number): Address;
  findRecords(start: Address, end: Address, separator: number, quote: number, ends: Address, wanted: number): number;
  lastRecordEndSlowly(start: Address, end: Address, dialect: Address): Address;
  findRecordsSlowly(start: Address, end: Address, dialect: Address, ends: Address, wanted: number): number;
  quotedLineBreaks(): number;
  nextCrowdedRecord(ends: Address, from: number, records: number, columns: number, separator: number): number;
  regularRecords(
    ends: Address,
    records: number,
    columns: number,
    separator: number,
    shortest: number,
    contentEnds: Address,
  ): number;
  malformedQuote(): Address;
  countLines(start: Address, end: Address): number;
  decodeColumn(column: Address, count: number, arena: Address, refused: Address): Address;
  refuseOtherValues(column: Address, count: number, allowed: Address, allowedEnd: Address, refused: Address): Address;
  refuseSpecialCells(
    column: Address,
    count: number,
    nullText: Address,
    escape: number,
    padding: number,
    refused: Address,
  ): Address;
  formatRows(
    rows: Address,
    count: number,
    columns: Address,
    columnCount: number,
    dialect: Address,
    lineEnd: number,
    emptyMark: number,
    out: Address,
    limit: Address,
  ): Address;
  formattedRows(): number;
  formatJsonRows(
    rows: Address,
    count: number,
    members: Address,
    memberCount: number,
    out: Address,
    roomEnd: Address,
  ): Address;
  matchJsonLines(
    at: Address,
    blanks: Address,
    blankCount: number,
    entry: Address,
    entryBytes: number,
    most: number,
    copyShift: number,
  ): number;

  trimText(cell: Address, arena: Address, front: number, back: number): Address;
  changeCase(cell: Address, arena: Address, firstLetter: number): Address;
  sliceText(cell: Address, arena: Address, from: number, to: number): Address;
  splitText(cell: Address, arena: Address, separator: number): Address;
  textLength(cell: Address): number;
  joinText(a: Address, b: Address, arena: Address): Address;
  indexOfText(cell: Address, part: Address): number;
  asciiCodeAt(cell: Address, index: number): number;
  padText(cell: Address, arena: Address, length: number, filler: number, atEnd: number): Address;
  replaceText(cell: Address, arena: Address, part: Address, replacement: Address, every: number): Address;
  replaceCharacters(cell: Address, arena: Address, members: Address, replacement: Address, inRuns: number): Address;
  numberText(arena: Address, value: number): Address;
  decimalText(arena: Address, coefficient: number, scale: number): Address;
  momentText(arena: Address, type: number, high: number, micros: number): Address;
  parseText(type: number, cell: Address, out: Address): number;
  hasAffix(cell: Address, affix: Address, atEnd: number): number;
}

export interface KernelHost {
  growArena(arena: Address, bytes: number): void;
  compareDecimals(a: Address, b: Address): number;
  formatDouble(value: number, out: Address): Address;
}

let compiled: WebAssembly.Module | undefined;

/** Threads share the module, and with it the code that the optimising compiler makes for any of them. */
export function kernelModule(): WebAssembly.Module {
  compiled ??= new WebAssembly.Module(readFileSync(createRequire(import.meta.url).resolve('#dist/kernel.wasm')));
  return compiled;
}

export function instantiateKernel(module: WebAssembly.Module, memory: WebAssembly.Memory, host: KernelHost): Kernel {
  const { exports } = new WebAssembly.Instance(module, { env: { memory }, host: { ...host } });
  return { ...exports } as unknown as Kernel;
}

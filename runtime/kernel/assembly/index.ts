// The kernel has no static data and no allocator: every thread instantiates it over the one shared memory.
// A "list" is an array of 32-bit row addresses.
export { arenaTake } from './arena';
export { compareCells, compareRows, hashRows } from './compare';
export { decodeColumn, refuseOtherValues, refuseSpecialCells } from './decode';
export { keepFirstRows } from './first';
export { formatRows, formattedRows } from './format';
export { formatJsonRows } from './json-format';
export { matchJsonLines } from './json-match';
export {
  clearBytes,
  copyBytes,
  gatherRows,
  leastHash,
  listByHash,
  listRows,
  moveRows,
  packRows,
  packedBytes,
  partitionRows,
  unpackRows,
  keepReference,
} from './rows';
export { classifyRows, sortRows } from './sort';
export { addGroups, clearNullMatches, findOrAddRows, findRows, listEntries, moveSlots, touchedSum } from './table';
export { changeCase, containsText, hasAffix, joinText, sliceText, splitText, textLength, trimText } from './text';
export {
  countLines,
  findRecords,
  findRecordsSlowly,
  lastRecordEnd,
  lastRecordEndSlowly,
  malformedQuote,
  nextCrowdedRecord,
  quotedLineBreaks,
  regularRecords,
} from './tokenize';

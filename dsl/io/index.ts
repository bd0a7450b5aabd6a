export * from './define.js';
export * from './delimited.js';
export type * from './options.js';
export type * from './reading.js';
export type * from './writing.js';

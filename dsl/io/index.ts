export * from './console.js';
export * from './define.js';
export * from './delimited.js';
export * from './environment.js';
export * from './fixed-width.js';
export type * from './options.js';
export type * from './reading.js';
export * from './rest.js';
export type * from './writing.js';

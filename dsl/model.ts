import { register } from './metadata.js';

/** Marks a class as a kind of record. Its fields are its columns, a base class's first. It has no methods. */
export const Model: ClassDecorator = (target, ...context: unknown[]) => void register(target, ...context);

// A model that is only named in types is never loaded, so the compiler reads these four from the source.
const readFromSource: PropertyDecorator = () => {};

/** Gives a field's name in files, in place of its own name in snake_case. The name must be a constant. */
export function Column(_name: string): PropertyDecorator {
  return readFromSource;
}

/** Fills a `string` field with the path of the file that the record was read from. */
export const FileName: PropertyDecorator = readFromSource;

/** Fills an `Int` field with the line on which the record starts, counted from 1. */
export const LineNumber: PropertyDecorator = readFromSource;

/** Fills an `Int` field with the record's position in its file, counted from 1. */
export const RecordNumber: PropertyDecorator = readFromSource;

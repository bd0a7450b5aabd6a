/*
 * An executor's process and its Python worker take turns. Each frame from the worker has a 4-byte length:
 *
 *   [job, broadcast page…]  empty  task  page…  empty        the job is left out if it is the last task's
 *
 * Each frame in answer has a 4-byte partition before its length: some pages, and then the report or a fault.
 */
export const REPORT = -1;
/** Text that says what went wrong with this machine or its network. Spark then tries the task again. */
export const FAULT = -2;

/** Both calls block, which they may since no task is running meanwhile. */
export interface Channel {
  /** Fills all of `bytes`. */
  read(bytes: Uint8Array): void;
  write(bytes: Uint8Array): void;
}

export function readWords(channel: Channel, count: number): Int32Array {
  const words = new Int32Array(count);
  channel.read(new Uint8Array(words.buffer));
  return words;
}

export function writeWords(channel: Channel, words: readonly number[]): void {
  channel.write(new Uint8Array(Int32Array.from(words).buffer));
}

export function writeFrame(channel: Channel, partition: number, bytes: Uint8Array): void {
  writeWords(channel, [partition, bytes.length]);
  channel.write(bytes);
}

export function readFrame(channel: Channel): Uint8Array {
  const bytes = new Uint8Array(readWords(channel, 1)[0]);
  channel.read(bytes);
  return bytes;
}

import { Readable } from 'node:stream';
import type { Connection, Submittable } from 'pg';

const COPY_DATA = 'd'.charCodeAt(0);
/** A message's type, and its length, which counts itself. */
const HEADER_BYTES = 5;

/**
 * A `COPY … TO STDOUT`, for `client.query`. The server sends each row as a message, and pg and pg-copy-streams make a
 * buffer of each, which takes longer than all the rest of an import. This closes the gaps between the rows in place,
 * and leaves every other message to the driver.
 */
export class CopyOut extends Readable implements Submittable {
  private socket?: Connection['stream'];
  private giveBack?: () => void;
  private partialHeader: Buffer = Buffer.alloc(0);
  /** Of the message that is being received. */
  private bytesLeft = 0;
  private isRow = false;

  constructor(private readonly statement: string) {
    super({ highWaterMark: 1 << 20 });
  }

  submit(connection: Connection): void {
    const socket = (this.socket = connection.stream);
    const [toDriver] = socket.listeners('data') as ((bytes: Buffer) => void)[];
    const receive = (bytes: Buffer): void => {
      const { rows, others } = this.separate(bytes);
      if (rows.length > 0 && !this.push(rows)) socket.pause();
      if (others.length > 0) toDriver(Buffer.concat(others));
    };
    socket.on('data', receive).off('data', toDriver);
    this.giveBack = () => {
      this.socket = this.giveBack = undefined;
      socket.on('data', toDriver).off('data', receive).resume();
      if (this.partialHeader.length > 0) process.nextTick(toDriver, this.partialHeader);
    };
    connection.query(this.statement);
  }

  override _read(): void {
    this.socket?.resume();
  }

  handleCommandComplete(): void {}

  handleReadyForQuery(): void {
    this.giveBack?.();
    this.push(null);
  }

  handleError(error: Error): void {
    this.giveBack?.();
    this.destroy(error);
  }

  private separate(received: Buffer): { rows: Buffer; others: Buffer[] } {
    const bytes = this.partialHeader.length > 0 ? Buffer.concat([this.partialHeader, received]) : received;
    const others: Buffer[] = [];
    let at = 0;
    let filled = 0;
    while (this.bytesLeft > 0 ? at < bytes.length : at + HEADER_BYTES <= bytes.length) {
      if (this.bytesLeft === 0) {
        this.isRow = bytes[at] === COPY_DATA;
        this.bytesLeft = 1 + bytes.readUInt32BE(at + 1);
        if (this.isRow) {
          at += HEADER_BYTES;
          this.bytesLeft -= HEADER_BYTES;
        }
      }
      const length = Math.min(this.bytesLeft, bytes.length - at);
      if (this.isRow) {
        bytes.copyWithin(filled, at, at + length);
        filled += length;
      } else others.push(Buffer.from(bytes.subarray(at, at + length)));
      at += length;
      this.bytesLeft -= length;
    }
    this.partialHeader = bytes.subarray(at);
    return { rows: bytes.subarray(0, filled), others };
  }
}

import { END, KIND, Kind, NEXT, NODE_WORDS, scanJson, START } from './scan.js';

/** A value within a `JsonDocument`. */
export type JsonNode = number;

export const ROOT: JsonNode = 0;
/** What a search gives if it finds nothing. */
export const MISSING: JsonNode = -1;

/** A document as plain data, which can be a part for another thread. */
export interface IndexedJson {
  readonly bytes: Uint8Array;
  readonly index: Int32Array;
}

/** Scans share it, unless they need more. */
let room: Int32Array | undefined;
const ROOM_WORDS = 1 << 20;

const asBuffer = ({ buffer, byteOffset, length }: Uint8Array): Buffer => Buffer.from(buffer, byteOffset, length);

/** JSON that stays as it was written, so that numbers keep every digit and text need not be decoded. */
export class JsonDocument implements IndexedJson {
  readonly bytes: Buffer;
  readonly index: Int32Array;

  constructor({ bytes, index }: IndexedJson) {
    this.bytes = asBuffer(bytes);
    this.index = index;
  }

  /** Throws a `JsonError`. */
  static parse(bytes: Uint8Array): JsonDocument {
    return new JsonDocument({ bytes, index: scanJson(asBuffer(bytes), (room ??= new Int32Array(ROOM_WORDS))).slice() });
  }

  kindOf(node: JsonNode): number {
    return this.index[node + KIND];
  }

  isContainer(node: JsonNode): boolean {
    return this.kindOf(node) >= Kind.array;
  }

  /** The node's JSON, as it was written. */
  sourceOf(node: JsonNode): string {
    const kind = this.kindOf(node);
    const quote = Number(kind === Kind.string || kind === Kind.escapedString);
    return this.bytes.toString('utf8', this.index[node + START] - quote, this.index[node + END] + quote);
  }

  /** A string's text, or anything else as it was written. */
  textOf(node: JsonNode): string {
    if (this.kindOf(node) === Kind.escapedString) return JSON.parse(this.sourceOf(node));
    return this.bytes.toString('utf8', this.index[node + START], this.index[node + END]);
  }

  /** The bytes from the start of one node to the end of another. */
  bytesOf(first: JsonNode, last: JsonNode = first): Buffer {
    return this.bytes.subarray(this.index[first + START], this.index[last + END]);
  }

  /** An array's items, or the values of an object's members. Anything else has none. */
  childrenOf(node: JsonNode): JsonNode[] {
    const { index } = this;
    const name = this.kindOf(node) === Kind.object ? NODE_WORDS : 0;
    const children: JsonNode[] = [];
    for (let at = node + NODE_WORDS; at < index[node + NEXT]; at = index[at + name + NEXT]) children.push(at + name);
    return children;
  }

  /** By position in an array, or by name in an object. Of two members with one name the last counts, as in JavaScript. */
  entriesOf(node: JsonNode): Map<string | number, JsonNode> {
    const isObject = this.kindOf(node) === Kind.object;
    return new Map(this.childrenOf(node).map((child, i) => [isObject ? this.textOf(child - NODE_WORDS) : i, child]));
  }
}

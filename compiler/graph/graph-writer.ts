import type { Key, Model, OrderTerm } from '../../runtime/plan/model.js';
import type { Exchange, Records } from '../../runtime/plan/plan.js';
import type { ExchangeId, Output, Step, StreamId } from '../../runtime/plan/steps.js';
import { fieldNames } from '../checks/fields.js';
import type { Operator } from '../checks/operator.js';

/** What a `Source` stands for: the records of these streams, one stream after another, as one model. */
export interface Channel {
  readonly model: Model;
  readonly streams: readonly StreamId[];
}

/** Everything of a step but what the writer gives it. */
export type StepBody = Step extends infer S ? (S extends Step ? Omit<S, 'id' | 'outputs'> : never) : never;

type Shape =
  { kind: 'ordered' } | { kind: 'sorted'; order: readonly OrderTerm[] } | { kind: 'table' | 'grouped'; key: Key };

/** Appends the steps of the unoptimised plan, in which records come to rest between any two operators. */
export class GraphWriter {
  readonly models: Model[] = [];
  readonly steps: Step[] = [];
  readonly streams: Records[] = [];
  readonly exchanges: Exchange[] = [];
  readonly operators = new Map<string, Operator>();
  /** The flow parts that are being built, outermost first. */
  within: readonly string[] = [];

  readonly #modelIds = new Map<string, number>();
  readonly #uses = new Map<string, number>();
  readonly #tables = new Map<string, ExchangeId>();
  readonly #merges = new Map<string, Channel>();

  modelId(model: Model): number {
    const key = JSON.stringify(model);
    if (!this.#modelIds.has(key)) this.#modelIds.set(key, this.models.push(model) - 1);
    return this.#modelIds.get(key)!;
  }

  /** Appends a step with a new stream for each output. Its id is `name`, numbered from its second use. */
  add(name: string, body: StepBody, ports: readonly { name: string; model: Model }[] = []): Step {
    const use = (this.#uses.get(name) ?? 0) + 1;
    this.#uses.set(name, use);
    const outputs = ports.map((port): Output => ({
      name: port.name,
      stream: this.streams.push(this.#records(port.model)) - 1,
    }));
    const id = use === 1 ? name : `${name}#${use}`;
    const step = { id, ...body, ...(this.within.length > 0 && { within: this.within }), outputs };
    this.steps.push(step);
    return step;
  }

  channelOf(stream: StreamId): Channel {
    return { model: this.models[this.streams[stream].model], streams: [stream] };
  }

  /** A stream of the channel's records, for one record-at-a-time step. */
  scan(channel: Channel, order: readonly OrderTerm[] = []): StreamId {
    if (order.length > 0) return this.#scan(channel, { kind: 'sorted', order });
    // A merge is stored once, however many steps read it.
    const identity = this.#identityOf(channel);
    const merged = this.#merges.get(identity);
    const stream = this.#scan(merged ?? channel, { kind: 'ordered' });
    if (channel.streams.length > 1 && !merged) this.#merges.set(identity, this.channelOf(stream));
    return stream;
  }

  group(channel: Channel, key: Key): ExchangeId {
    return this.#store(channel, { kind: 'grouped', key });
  }

  /** Readers of the same records by the same key share one table. */
  table(channel: Channel, key: Key): ExchangeId {
    const identity = this.#identityOf(channel) + JSON.stringify(key);
    if (!this.#tables.has(identity)) this.#tables.set(identity, this.#store(channel, { kind: 'table', key }));
    return this.#tables.get(identity)!;
  }

  /** The channel's streams, each reshaped to the channel's model unless it has it already. */
  lanes({ model, streams }: Channel): StreamId[] {
    const id = this.modelId(model);
    return streams.map((input) =>
      this.streams[input].model === id
        ? input
        : this.add('reshape', { kind: 'reshape', input }, [{ name: 'out', model }]).outputs[0].stream,
    );
  }

  #scan(channel: Channel, shape: Shape): StreamId {
    const exchange = this.#store(channel, shape);
    return this.add('scan', { kind: 'scan', exchange }, [{ name: 'out', model: channel.model }]).outputs[0].stream;
  }

  #store(channel: Channel, shape: Shape): ExchangeId {
    const exchange = this.exchanges.push({ ...shape, ...this.#records(channel.model) }) - 1;
    this.lanes(channel).forEach((input, lane) => this.add('write', { kind: 'write', input, exchange, lane }));
    return exchange;
  }

  #identityOf({ model, streams }: Channel): string {
    return `${this.modelId(model)}:${streams}`;
  }

  #records(model: Model): Records {
    return { model: this.modelId(model), fields: fieldNames(model) };
  }
}

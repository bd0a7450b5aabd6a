import type { Field } from '../../runtime/plan/model.js';
import type { ExchangeId, GroupStep, Step, StreamId } from '../../runtime/plan/steps.js';
import { fieldOf } from '../checks/fields.js';
import { groupFieldsOf } from '../checks/keys.js';
import { methodsOf } from '../checks/state.js';
import type { FlowGraph } from '../graph/flow-graph.js';
import { destinationOf, recordPositionOf } from './record-flow.js';
import { isGroupStep, Stages, writersByExchange } from './stages.js';

/**
 * group by k -> … -> group by k  =>  one stage, in which the second exchange is `local`: each of its groups is complete
 * as soon as the first step has finished with that key. Groups come in an order that depends only on their key, so
 * the result is the same.
 *
 * Only if every step between provably leaves the key as it is. Not for an empty key, whose one group exists even
 * without records; nor for several inputs or lanes, which come from elsewhere too.
 */
export function reusePartitioning(graph: FlowGraph): FlowGraph {
  const stages = new Stages(graph);
  const writers = writersByExchange(graph.steps);
  const exchanges = [...graph.exchanges];
  /** The fields that, in every record of the stream, still hold the key of the stage's current group. */
  const keys = new Map<StreamId, readonly Field[]>();

  const keyOf = (id: ExchangeId): Field[] => {
    const exchange = exchanges[id];
    return exchange.kind === 'grouped' ? groupFieldsOf({ model: graph.models[exchange.model], key: exchange.key }) : [];
  };

  const reuse = (step: GroupStep): void => {
    const [id, secondInput] = step.exchanges;
    const [write, secondLane] = writers.get(id) ?? [];
    const exchange = exchanges[id];
    if (secondInput !== undefined || !write || secondLane || exchange.kind !== 'grouped') return;
    const [held, wanted] = [keys.get(write.input), keyOf(id)];
    if (held?.length !== wanted.length || !wanted.every((field, position) => isSame(field, held[position]))) return;
    const earlier = stages.of(write.input);
    if (!earlier.sequential && stages.tryToJoin(earlier, stages.of(step.outputs[0].stream)))
      exchanges[id] = { ...exchange, local: true };
  };

  for (const step of graph.steps) {
    if (isGroupStep(step)) reuse(step);
    const inputs = isGroupStep(step) ? step.exchanges.map(keyOf) : 'input' in step ? [keys.get(step.input) ?? []] : [];
    step.outputs.forEach(({ stream }, output) => {
      const model = graph.models[graph.streams[stream].model];
      const survives = (field: Field, input: number): boolean =>
        isSame(field, fieldOf(model, field.name)) && keeps(graph, step, input, output, field.name);
      const key = inputs.find((fields, input) => fields.length > 0 && fields.every((field) => survives(field, input)));
      if (key) keys.set(stream, key);
    });
  }
  return { ...graph, exchanges };
}

const isSame = (a: Field, b: Field | undefined): boolean =>
  a.name === b?.name && a.type === b.type && a.nullable === b.nullable;

/** Whether the field of each record of the output equals that of a record of the input. */
function keeps(graph: FlowGraph, step: Step, input: number, output: number, field: string): boolean {
  const operator = graph.operators.get(step.id);
  if (!operator) return true;
  const position = recordPositionOf(step) + input;
  const leaves = (parameter: number, methods = methodsOf(operator)): boolean =>
    methods.every(({ facts, declaration }) => {
      const writes = parameter < declaration.parameters.length ? (facts.parameters[parameter]?.writes ?? 'all') : [];
      return writes !== 'all' && writes.every((write) => write.field !== field);
    });

  const destination = destinationOf(step, operator, output);
  if (destination === undefined) return leaves(position);
  const preserved = operator.method.facts.parameters[position]?.preservedIn ?? [];
  return (
    leaves(position, methodsOf(operator).slice(1)) &&
    preserved.some(
      ({ destination: to, fields }) =>
        to === destination && ('only' in fields ? fields.only.includes(field) : !fields.except.includes(field)),
    )
  );
}

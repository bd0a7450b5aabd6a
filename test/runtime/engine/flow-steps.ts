// The steps of random flows. Each says how it is wired in a flow, and what it must give.
import { checkpoint, confluent, diff, distinct, empty, extend, notNull, operators } from '../../../dsl/index.js';
import { project, restructure, top } from '../../../dsl/index.js';
import { collect, copies, firstOfEach, grouped, groupOf, matched, sameKey, withKey } from './evaluator.js';

export interface FlowStep {
  /** From three sources, of which it may ignore some, to its outputs. */
  wire(sources, key): unknown[];
  evaluate(inputs, key, arrange): unknown[][] | Promise<unknown[][]>;
}

const BRANCHES = ['low', 'high', 'none'];
const OPTIONAL = ['text', 'int', 'big', 'num', 'flag', 'dec', 'day', 'time', 'at'];
export const FIELDS = ['id', 'units', 'name', 'kind', 'amount', ...OPTIONAL];

export function flowSteps({ Row, Narrow, RecordOperators, keyedOperators }): Record<string, FlowStep> {
  const keyedClass = ({ group, order, nulls }) => keyedOperators(group, order, nulls);
  const portsOf = (ports, names?) => (names ? names.map((name) => ports[name]) : [ports].flat());

  /** `body` is given a way to call the method, a record, the second input and the `Result`s. */
  const byRecord = (name, outputs, body, trailing = (_other) => []): FlowStep => ({
    wire: ([rows, other]) =>
      portsOf(operators(RecordOperators)[name](rows, ...trailing(other)), outputs === BRANCHES && outputs),
    evaluate([rows, other]) {
      const instance = new RecordOperators();
      const call = (...given) => instance[name](...given);
      return collect(copies(rows), outputs.length ?? outputs, (row, ...results) => body(call, row, other, ...results));
    },
  });
  const update = (name, given = (_other) => [], trailing = given) =>
    byRecord(name, 1, (call, row, other, out) => (call(row, ...given(other)), out.add(row)), trailing);
  const extract = (name) => byRecord(name, 2, (call, row, _, ...results) => call(row, ...results));
  const groupView = (rows) => ({
    find: (text, dec) => withKey(rows, { group: ['text', 'dec'], order: ['num DESC'] }, { text, dec }),
  });

  /** `body` is given a way to call the method, the masters to try, the record and the `Result`s. */
  const joins = (method, outputs, body): Record<string, FlowStep> => {
    const join = (name, select): FlowStep => ({
      wire: ([rows, masters], key) => portsOf(operators(keyedClass(key))[name](masters, rows), outputs),
      evaluate([rows, masters], key) {
        const instance = new (keyedClass(key))();
        return collect(matched(masters, rows, key), outputs.length, ({ row, candidates }, ...results) => {
          const chosen = select ? [instance.select(candidates, row)].filter(Boolean) : candidates;
          body((master) => instance[name](master, row), chosen, row, ...results);
        });
      },
    });
    return { [method]: join(method, false), [`${method}Selected`]: join(`${method}Selected`, true) };
  };

  /** `ordered` says which of its inputs have the key's order. `body` is given the method, the lists and `Result`s. */
  const byGroup = (name, ordered, outputs, body = (call, lists, ...results) => call(...lists, ...results)) => ({
    wire: (sources, key) => portsOf(operators(keyedClass(key))[name](...sources.slice(0, ordered.length))),
    async evaluate(inputs, key, arrange) {
      const instance = new (keyedClass(key))();
      const orders = ordered.map((isOrdered) => (isOrdered ? key.order : []));
      const groups = await grouped(inputs.slice(0, ordered.length), orders, key.group, arrange);
      return collect(groups, outputs, (...given) => body((...args) => instance[name](...args), ...given));
    },
  });
  const summary = (name, ordered = false) =>
    byGroup(name, [ordered], 1, (call, [rows], out) => out.add(call(groupOf(rows))));

  const firsts = async (rows, count, { group, order }, arrange) => [
    (await grouped([rows], [order], group, arrange)).flatMap(([members]) => members.slice(0, count)),
  ];
  const orKind = ({ group }) => (group.length > 0 ? group : ['kind']);

  return {
    change: update('change', () => [5]),
    changeKeys: update('changeKeys'),
    number: update('number'),
    log: update('log'),
    survey: update('survey', (other) => [other]),
    lookUp: update(
      'lookUp',
      (other) => [groupView(other)],
      (other) => [other],
    ),
    convert: byRecord('convert', 1, (call, row, _, out) => out.add(call(row))),
    branch: byRecord('branch', BRANCHES, (call, row, _, ...results) => results[BRANCHES.indexOf(call(row))].add(row)),
    repeat: extract('repeat'),
    split: extract('split'),

    ...joins('check', ['found', 'missed'], (call, masters, row, found, missed) =>
      (masters.some(call) ? found : missed).add(row),
    ),
    ...joins('join', ['joined', 'missed'], (call, [master], row, joined, missed) =>
      master ? joined.add(call(master)) : missed.add(row),
    ),
    ...joins('joinUpdate', ['updated', 'missed'], (call, [master], row, updated, missed) =>
      (master ? (call(master), updated) : missed).add(row),
    ),
    ...joins('joinBranch', BRANCHES, (call, [master = null], row, ...results) =>
      results[BRANCHES.indexOf(call(master))].add(row),
    ),

    running: byGroup('running', [true], 1),
    ends: byGroup('ends', [true], 2),
    numberGroups: byGroup('numberGroups', [true], 1),
    coGroup: byGroup('coGroup', [true, false, true], 1),
    fold: byGroup('fold', [true], 1, (call, [[left, ...others]], out) => {
      for (const right of others) call(left, right);
      if (left) out.add(left);
    }),
    totals: summary('totals'),
    least: summary('least'),
    most: summary('most'),
    firsts: summary('firsts', true),
    variety: summary('variety'),

    top: {
      wire: ([rows], { group, order }) => [top(rows, 2, { group, order })],
      evaluate: ([rows], key, arrange) => firsts(rows, 2, key, arrange),
    },
    distinct: {
      wire: ([rows]) => [distinct(rows)],
      evaluate: ([rows], _, arrange) => firsts(rows, 1, { group: FIELDS, order: [] }, arrange),
    },
    diff: {
      wire([before, after], key) {
        const [old, current] = [before, after].map((rows) => distinct(rows, orKind(key)));
        const ignore = ['id', 'units'];
        return portsOf(diff(old, current, { key: orKind(key), ignore }), ['added', 'removed', 'changed', 'unchanged']);
      },
      async evaluate([before, after], key, arrange) {
        const sides = [before, after].map((rows) => firstOfEach(rows, orKind(key)));
        const pairs = await grouped(sides, [[], []], orKind(key), arrange);
        return collect(pairs, 4, ([[old], [current]], added, removed, changed, unchanged) => {
          if (!old || !current) (old ? removed : added).add(old ?? current);
          else (sameKey(FIELDS.slice(2), old, current) ? unchanged : changed).add(current);
        });
      },
    },
    notNull: {
      wire([rows]) {
        const { ok, missing } = notNull(rows, 'text', 'day');
        return [restructure(ok, Row), missing];
      },
      evaluate: ([rows]) =>
        collect(rows, 2, (row, ok, missing) => (row.text !== null && row.day !== null ? ok : missing).add(row)),
    },
    narrow: {
      wire: ([rows]) => [extend(project(rows, Narrow), Row)],
      evaluate: ([rows]) => [rows.map((row) => ({ ...row, ...Object.fromEntries(OPTIONAL.map((f) => [f, null])) }))],
    },
    merge: {
      wire: ([first, second]) => [confluent(first, empty(Row), checkpoint(second))],
      evaluate: ([first, second]) => [[...first, ...second]],
    },
  };
}

import type { OperatorKind } from '../../dsl/operators.js';
import type { ParameterDeclaration, Returned } from '../declarations.js';
import { FLAG, oneOf, TEXT, type OptionRules } from './options.js';

/** One letter for each kind of parameter, so that a signature's form is a regular expression. */
export const LETTERS: Record<ParameterDeclaration['kind'], string> = {
  record: 'r',
  master: 'm',
  list: 'l',
  iterable: 'l',
  group: 'g',
  view: 'v',
  groupView: 'v',
  result: 'o',
  value: 'x',
  unsupported: '?',
};

export interface OperatorForm {
  readonly parameters: RegExp;
  readonly returns: Returned['kind'];
  /** The positions of the inputs that need a `@Key`. */
  readonly keyed: 'none' | 'first' | 'all';
  readonly options: OptionRules;
  /** How a message shows the form. */
  readonly example: string;
}

const form = (parameters: string, returns: Returned['kind'], example: string): OperatorForm => ({
  parameters: new RegExp(`^${parameters}x*$`),
  returns,
  keyed: example.startsWith('(@Key') ? 'all' : 'none',
  options: {},
  example,
});

const join = (returns: Returned['kind'], master: string, returned: string): OperatorForm => ({
  ...form('mrv*', returns, `(@Key(…) master: ${master}, @Key(…) record: T): ${returned}`),
  options: { selection: TEXT, duplicates: oneOf('error', 'first'), nulls: oneOf('match', 'miss') },
});

export const OPERATOR_FORMS: Record<OperatorKind, OperatorForm> = {
  Update: form('rv*', 'void', '(record: T): void'),
  Convert: form('rv*', 'record', '(record: T): U'),
  Branch: form('rv*', 'names', "(record: T): 'a' | 'b'"),
  Extract: form('rv*o+', 'void', '(record: T, out: Result<U>): void'),
  Split: form('rv*oo', 'void', '(record: T, a: Result<A>, b: Result<B>): void'),
  Logging: {
    ...form('rv*', 'string', '(record: T): string'),
    options: { level: oneOf('error', 'warn', 'info', 'debug') },
  },
  MasterCheck: join('boolean', 'Master<M>', 'boolean'),
  MasterJoin: join('record', 'Master<M>', 'U'),
  MasterJoinUpdate: join('void', 'Master<M>', 'void'),
  MasterBranch: join('names', 'Master<M> | null', "'a' | 'b'"),
  GroupSort: form('lv*o+', 'void', '(@Key(…) group: List<T>, out: Result<U>): void'),
  CoGroup: form('l+v*o+', 'void', '(@Key(…) a: List<A>, @Key(…) b: List<B>, out: Result<U>): void'),
  Summarize: form('gv*', 'record', '(@Key(…) group: Group<T>): U'),
  Fold: { ...form('rrv*', 'void', '(@Key(…) left: T, right: T): void'), keyed: 'first', options: { partial: FLAG } },
  Assert: form('v+', 'void', '(a: View<A>, b: View<B>): void'),
};

// Jobflows of a few steps over one small model, all compiled at once.
import { batch, file, IMPORTS } from '../../compiler/workspace.js';
import { compileSource } from './harness.js';

export interface SmallFlow {
  /** Members of the flow's own operator class. */
  readonly methods: string;
  /** An expression for what is exported, in terms of `op`, `rows` and `masters`. */
  readonly flow?: string;
}

/** The class and the jobflow of each flow are `Ops<N>` and `flow<N>`. */
export async function compileSmallFlows(flows: readonly SmallFlow[]) {
  const classes = flows.map(
    ({ methods, flow = 'op.run(rows)' }, i) => `
class Ops${i} {
  ${methods}
}
@JobFlow({ name: 'flow${i}' })
class Flow${i} extends FlowDescription {
  @Import(${file('rows')}) rows!: In<Item>;
  @Import(${file('masters')}) masters!: In<Item>;
  @Export(${file(`out${i}`)}) out!: Out<Item>;
  describe(): void {
    const { rows, masters } = this;
    const op = operators(Ops${i});
    stop(rows, masters);
    this.out.add(${flow});
  }
}`,
  );
  const body = flows.map((_, i) => `this.run(Flow${i}).soon();`).join('\n');
  const source = `${IMPORTS}
@Model class Item { key!: string; n!: Int }
${classes.join('\n')}
${batch('small', { body })}`;
  const { jobflows, ...code } = await compileSource(source);
  return { ...code, source, jobflows: flows.map((_, i) => jobflows[`flow${i}`]) };
}

/** `'a:1 b:2'` as records. */
export const items = (text: string) =>
  text
    .split(' ')
    .filter(Boolean)
    .map((item) => item.split(':'));

export const shown = (records) => records.map((record) => record.join(':')).join(' ');

export const ALL = '@Key({ group: [] })';

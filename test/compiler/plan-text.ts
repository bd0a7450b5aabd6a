import type { Exchange, Jobflow } from '../../runtime/plan/plan.js';
import type { Step } from '../../runtime/plan/steps.js';

/** A jobflow's stages, a line for each step: `s` is a stream and `x` an exchange. */
export function planText(jobflow: Jobflow, { fields = false } = {}): string {
  const live = (records) => (fields ? `{${records.fields}}` : '');
  const exchange = (id: number) => `x${id}`;

  const stepText = (step: Step) => {
    if (step.kind === 'write') {
      const target = jobflow.exchanges[step.exchange];
      const lane = step.lane > 0 ? ` lane ${step.lane}` : '';
      return `s${step.input} -> x${step.exchange} ${exchangeText(target)}${live(target)}${lane}`;
    }
    if (step.kind === 'export') return `s${step.input} -> ${step.port}${step.lane > 0 ? ` lane ${step.lane}` : ''}`;
    const inputs = [
      ...('master' in step ? [exchange(step.master)] : []),
      ...('input' in step ? [`s${step.input}`] : []),
      ...('exchange' in step ? [exchange(step.exchange)] : []),
      ...('exchanges' in step ? step.exchanges.map(exchange) : []),
      ...('call' in step ? step.call.views.map((view) => exchange(view.exchange)) : []),
    ];
    const name = 'call' in step ? step.call.method.name : step.kind === 'import' ? `import ${step.port}` : step.kind;
    const outputs = step.outputs.map(({ stream }) => `s${stream}${live(jobflow.streams[stream])}`).join(' ');
    return `${outputs && `${outputs} = `}${name}${inputs.length > 0 ? `(${inputs.join(', ')})` : ''}`;
  };

  return jobflow.stages
    .map((stage) => `${stage.sequential ? 'sequential' : 'stage'}: ${stage.steps.map(stepText).join('; ')}`)
    .join('\n');
}

function exchangeText(exchange: Exchange) {
  const terms = (order) => order.map(({ field, descending }) => `${descending ? '-' : '+'}${field}`);
  if (exchange.kind === 'ordered') return 'ordered';
  if (exchange.kind === 'sorted') return `sorted[${terms(exchange.order)}]`;
  const how = exchange.kind === 'table' ? 'table' : exchange.local ? 'local' : exchange.partial ? 'partial' : 'grouped';
  return `${how}[${[...exchange.key.group, ...terms(exchange.key.order)]}]`;
}

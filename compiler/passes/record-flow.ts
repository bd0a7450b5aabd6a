import type { Step } from '../../runtime/plan/steps.js';
import { recordParametersOf, type Operator } from '../checks/operator.js';
import type { Destination } from '../facts.js';

/** The position of the parameter that takes the step's own records, as opposed to a master. */
export const recordPositionOf = (step: Step): number => ('master' in step ? 1 : 0);

/** Where the method puts the records of an output; undefined if the step passes its input on to it. */
export function destinationOf(step: Step, operator: Operator, output: number): Destination | undefined {
  if (step.kind === 'extract' || step.kind === 'coGroup')
    return recordParametersOf(operator.method.declaration).length + output;
  const returns = step.kind === 'convert' || step.kind === 'summarize' || (step.kind === 'masterJoin' && output === 0);
  return returns ? 'return' : undefined;
}

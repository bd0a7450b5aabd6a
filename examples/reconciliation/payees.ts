import {
  Convert,
  csv,
  diff,
  Export,
  FlowDescription,
  Import,
  JobFlow,
  operators,
  project,
  State,
  stop,
  type In,
  type Out,
} from 'sumida';
import { BankDetails, type Payee, type PayeeChange } from './models.js';

export class PayeeOperators {
  @Convert
  mark(details: BankDetails, change: PayeeChange['change']): PayeeChange {
    return { ...details, change };
  }
}

/** Lists the bank details that changed since the last run, for someone to approve before money is sent there. */
@JobFlow({ name: 'payees' })
export class Payees extends FlowDescription {
  @Import(csv({ basePath: 'payees', resourcePattern: '${date}.csv' })) payees!: In<Payee>;

  @State(csv({ basePath: 'state/payees', resourcePattern: 'payees.csv' }), { generation: '${date}' })
  known!: State<Payee>;

  @Export(csv({ basePath: 'result/${date}', resourcePattern: 'payee-changes.csv', order: ['payee'] }))
  changes!: Out<PayeeChange>;

  describe(): void {
    const differences = diff(this.known.previous, this.payees, { key: ['payee'], ignore: ['extractedAt'] });
    for (const change of ['added', 'changed', 'removed'] as const)
      this.changes.add(operators(PayeeOperators).mark(project(differences[change], BankDetails), change));
    stop(differences.unchanged);
    this.known.next.add(this.payees);
  }
}

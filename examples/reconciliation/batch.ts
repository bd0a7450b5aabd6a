import { Batch, BatchDescription, Decimal, Int, Parameter, PlainDate } from 'sumida';
import { Ageing } from './ageing.js';
import { Matching } from './matching.js';
import { Payees } from './payees.js';

@Batch({ name: 'example.reconciliation', comment: 'Matches the bank statement with the books' })
@Parameter({ key: 'date', comment: 'Statement date', type: PlainDate })
@Parameter({ key: 'tolerance', comment: 'The largest difference to write off', type: Decimal, default: '0.05' })
@Parameter({ key: 'overdueAfter', comment: 'Days until an invoice gets a reminder', type: Int, default: 30 })
export class Reconciliation extends BatchDescription {
  describe(): void {
    const matched = this.run(Matching).soon();
    this.run(Ageing).after(matched);
    this.run(Payees).soon();
  }
}

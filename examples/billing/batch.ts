import { Batch, BatchDescription, Parameter, PlainDate } from 'sumida';
import { Invoicing } from './invoicing.js';
import { Posting } from './posting.js';
import { Rating } from './rating.js';

@Batch({ name: 'example.billing', comment: 'Turns meter readings into numbered invoices and a journal' })
@Parameter({ key: 'date', comment: 'Invoice date', type: PlainDate })
export class Billing extends BatchDescription {
  describe(): void {
    const rated = this.run(Rating).soon();
    const invoiced = this.run(Invoicing).after(rated);
    this.run(Posting).after(invoiced);
  }
}

import { Batch, BatchDescription, Parameter, PlainDate } from 'sumida';
import { Costing } from './costing.js';
import { Purchasing } from './purchasing.js';
import { Requirements } from './requirements.js';

@Batch({ name: 'example.billOfMaterials', comment: 'What to buy for the production plan, and what each product costs' })
@Parameter({ key: 'date', comment: 'Planning date', type: PlainDate })
export class BillOfMaterials extends BatchDescription {
  describe(): void {
    const requirements = this.run(Requirements).soon();
    this.run(Purchasing).after(requirements);
    this.run(Costing).soon();
  }
}

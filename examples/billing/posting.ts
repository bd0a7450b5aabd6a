import {
  Assert,
  confluent,
  csv,
  Decimal,
  Export,
  FlowDescription,
  Fold,
  Import,
  JobFlow,
  Key,
  operators,
  Split,
  type In,
  type Out,
  type Result,
  type View,
} from 'sumida';
import type { Invoice, JournalLine } from './models.js';

export class PostingOperators {
  @Split
  doubleEntry(invoice: Invoice, debits: Result<JournalLine>, credits: Result<JournalLine>): void {
    const none = Decimal.of('0.00');
    debits.add({ account: `1200 Receivable ${invoice.customer}`, debit: invoice.total, credit: none });
    debits.add({ account: '4900 Discounts', debit: invoice.discount, credit: none });
    credits.add({ account: '4000 Revenue', debit: none, credit: invoice.charges });
    credits.add({ account: '2200 Tax payable', debit: none, credit: invoice.tax });
  }

  @Fold({ partial: true })
  byAccount(@Key('account') total: JournalLine, line: JournalLine): void {
    total.debit = total.debit.plus(line.debit);
    total.credit = total.credit.plus(line.credit);
  }

  @Assert
  balances(journal: View<JournalLine>): void {
    const debit = Decimal.sum(journal.map((line) => line.debit));
    const credit = Decimal.sum(journal.map((line) => line.credit));
    if (!debit.equals(credit)) throw new Error(`The journal debits ${debit} but credits ${credit}.`);
  }
}

/** Books the day's invoices in the general ledger. */
@JobFlow({ name: 'posting' })
export class Posting extends FlowDescription {
  @Import(csv({ basePath: 'result/${date}', resourcePattern: 'invoices.csv' })) invoices!: In<Invoice>;
  @Export(csv({ basePath: 'result/${date}', resourcePattern: 'journal.csv', order: ['account'] }))
  journal!: Out<JournalLine>;

  describe(): void {
    const op = operators(PostingOperators);
    const [debits, credits] = op.doubleEntry(this.invoices);
    const journal = op.byAccount(confluent(debits, credits));
    op.balances(journal);
    this.journal.add(journal);
  }
}

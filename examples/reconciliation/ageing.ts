import {
  BatchContext,
  Convert,
  csv,
  Decimal,
  Export,
  FlowDescription,
  GroupSort,
  Import,
  Int,
  JobFlow,
  Key,
  operators,
  PlainDate,
  Report,
  Sticky,
  stop,
  Summarize,
  Update,
  type Group,
  type In,
  type List,
  type Out,
  type Result,
} from 'sumida';
import type { AgeBand, AgedItem, Item, Reminder } from './models.js';

const BANDS = [
  { upTo: 7, name: '0-7 days' },
  { upTo: 30, name: '8-30 days' },
];

export class AgeingOperators {
  @Convert
  age(item: Item): AgedItem {
    const { days } = item.date.until(BatchContext.require('date', PlainDate));
    return { ...item, days, band: BANDS.find((band) => days <= band.upTo)?.name ?? 'over 30 days' };
  }

  @Summarize
  byBand(@Key('side', 'band') items: Group<AgedItem>): AgeBand {
    return {
      side: items.any('side'),
      band: items.any('band'),
      items: items.count(),
      amount: items.sum('amount'),
      oldest: items.min('date'),
    };
  }

  /** One reminder for each overdue invoice, for what its instalments have left unpaid. */
  @GroupSort
  remind(@Key({ group: ['reference'], order: ['-days'] }) items: List<AgedItem>, out: Result<Reminder>): void {
    const invoice = items.find((item) => item.side === 'ledger' && item.amount.isPositive());
    if (!invoice || invoice.days <= BatchContext.require('overdueAfter', Int)) return;
    const unpaid = Decimal.sum(items.map((item) => (item.side === 'ledger' ? item.amount : item.amount.negated())));
    if (unpaid.isPositive()) out.add({ reference: invoice.reference, days: invoice.days, unpaid });
  }

  /** It leads to no export, so it would not run without `@Sticky`. */
  @Sticky
  @Update
  warnOfUnidentified(item: Item): void {
    if (item.reference === null)
      Report.warn(`${item.id} (${item.amount}) quotes no reference, so it cannot be matched.`);
  }
}

/** Reports how long the open items have been open. */
@JobFlow({ name: 'ageing' })
export class Ageing extends FlowDescription {
  @Import(csv({ basePath: 'result/${date}', resourcePattern: 'open.csv' })) open!: In<Item>;

  @Export(csv({ basePath: 'result/${date}', resourcePattern: 'ageing.csv', order: ['side', '-oldest'] }))
  bands!: Out<AgeBand>;
  @Export(csv({ basePath: 'result/${date}', resourcePattern: 'reminders.csv', order: ['-days', 'reference'] }))
  reminders!: Out<Reminder>;

  describe(): void {
    const op = operators(AgeingOperators);
    const aged = op.age(this.open);
    this.bands.add(op.byBand(aged));
    this.reminders.add(op.remind(aged));
    stop(op.warnOfUnidentified(this.open));
  }
}

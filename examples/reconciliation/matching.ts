import {
  Assert,
  BatchContext,
  Branch,
  CoGroup,
  confluent,
  Convert,
  csv,
  Decimal,
  Export,
  FlowDescription,
  Import,
  JobFlow,
  Key,
  notNull,
  operators,
  State,
  Summarize,
  type Group,
  type In,
  type List,
  type Out,
  type Result,
  type View,
} from 'sumida';
import type { Item, LedgerEntry, Match, StatementLine, Total } from './models.js';

/** Payers write INV-1001 as "inv 1001", "INV1001" and so on, among other words. */
const REFERENCE = /\b(INV|PO)[- ]?(\d+)\b/i;

type ReferencedItem = Item & { reference: string };

const totalOf = (items: List<Item>): Decimal => Decimal.sum(items.map((item) => item.amount));

export class MatchingOperators {
  @Convert
  fromLedger(entry: LedgerEntry): Item {
    return {
      side: 'ledger',
      id: entry.entryId,
      date: entry.bookedOn,
      reference: entry.reference,
      amount: entry.amount,
    };
  }

  @Convert
  fromBank(line: StatementLine): Item {
    const quoted = REFERENCE.exec(line.text);
    const reference = quoted && `${quoted[1].toUpperCase()}-${quoted[2]}`;
    return { side: 'bank', id: line.transaction, date: line.valueDate, reference, amount: line.amount };
  }

  @Branch
  bySide(item: Item): 'ledger' | 'bank' {
    return item.side;
  }

  /** Instalments stay open, along with their invoice, until together they settle it. */
  @CoGroup
  match(
    @Key('reference') ledger: List<ReferencedItem>,
    @Key('reference') bank: List<ReferencedItem>,
    matches: Result<Match>,
    open: Result<Item>,
  ): void {
    const booked = totalOf(ledger);
    const paid = totalOf(bank);
    const difference = paid.minus(booked);
    const tolerance = BatchContext.require('tolerance', Decimal);
    if (ledger.length > 0 && bank.length > 0 && difference.abs().lessThanOrEqual(tolerance)) {
      matches.add({ reference: ledger[0].reference, items: ledger.length + bank.length, booked, paid, difference });
    } else {
      for (const item of [...ledger, ...bank]) open.add(item);
    }
  }

  @Summarize
  itemTotal(@Key({ group: [] }) items: Group<Item>): Total {
    return { items: items.count(), amount: items.sum('amount') };
  }

  @Summarize
  matchTotal(@Key({ group: [] }) matches: Group<Match>): Total {
    return { items: matches.sum('items'), amount: matches.sum('booked').plus(matches.sum('paid')) };
  }

  /** The control total: whatever came in is either matched or still open. */
  @Assert
  nothingIsLost([all]: View<Total>, [matched]: View<Total>, [open]: View<Total>): void {
    const items = matched.items + open.items;
    const amount = matched.amount.plus(open.amount);
    if (items !== all.items || !amount.equals(all.amount))
      throw new Error(`${all.items} items worth ${all.amount} came in, but ${items} worth ${amount} went out.`);
  }
}

/** Matches the day's entries and statement lines, and those left open before, by their reference. */
@JobFlow({ name: 'matching' })
export class Matching extends FlowDescription {
  @Import(csv({ basePath: 'ledger', resourcePattern: '${date}.csv' })) entries!: In<LedgerEntry>;
  @Import(csv({ basePath: 'bank', resourcePattern: '${date}.csv' })) statement!: In<StatementLine>;

  @State(csv({ basePath: 'state/open-items', resourcePattern: 'items.csv' }), { generation: '${date}' })
  carried!: State<Item>;

  @Export(csv({ basePath: 'result/${date}', resourcePattern: 'matches.csv', order: ['reference'] }))
  matches!: Out<Match>;
  @Export(csv({ basePath: 'result/${date}', resourcePattern: 'open.csv', order: ['date', 'id'] })) open!: Out<Item>;

  describe(): void {
    const op = operators(MatchingOperators);
    const items = confluent(this.carried.previous, op.fromLedger(this.entries), op.fromBank(this.statement));
    const referenced = notNull(items, 'reference');
    const { ledger, bank } = op.bySide(referenced.ok);
    const [matches, unmatched] = op.match(ledger, bank);
    const open = confluent(unmatched, referenced.missing);

    op.nothingIsLost(op.itemTotal(items), op.matchTotal(matches), op.itemTotal(open));
    this.matches.add(matches);
    this.open.add(open);
    this.carried.next.add(open);
  }
}

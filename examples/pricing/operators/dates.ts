import { Update, type PlainDate } from 'sumida';
import type { Category, Quote, Region } from '../models.js';

const LEAD_DAYS: Record<Category, number> = { FOOD: 1, BOOKS: 2, TOOLS: 4, ELECTRONICS: 3 };
const TRANSIT_DAYS: Record<Region, number> = { HOME: 2, EU: 5, OVERSEAS: 16 };

/** The day itself, or the Monday after a weekend. */
function workingDay(day: PlainDate): PlainDate {
  return day.dayOfWeek >= 6 ? day.add({ days: 8 - day.dayOfWeek }) : day;
}

/** When the goods leave and arrive, and when the invoice falls due. */
export class Dates {
  @Update
  shipDate(quote: Quote): void {
    if (!quote.express) quote.shipDate = quote.orderDate.add({ days: LEAD_DAYS[quote.category] });
  }

  @Update
  shipOnWorkingDay(quote: Quote): void {
    quote.shipDate = workingDay(quote.shipDate);
  }

  @Update
  deliveryDate(quote: Quote): void {
    quote.deliveryDate = quote.shipDate.add({ days: TRANSIT_DAYS[quote.region] });
  }

  @Update
  dueDate(quote: Quote): void {
    switch (quote.terms) {
      case 'NET14':
        quote.dueDate = quote.shipDate.add({ days: 14 });
        break;
      case 'NET30':
        quote.dueDate = quote.shipDate.add({ days: 30 });
        break;
      case 'EOM':
        quote.dueDate = quote.shipDate.add({ months: 1 }).with({ day: 31 });
        break;
      case 'INSTALMENTS':
        quote.dueDate = quote.shipDate.add({ months: 1 });
        break;
    }
  }

  @Update
  gracePeriod(quote: Quote): void {
    if (quote.tier === 'PLATINUM') quote.dueDate = quote.dueDate.add({ days: 15 });
  }

  @Update
  dueOnWorkingDay(quote: Quote): void {
    quote.dueDate = workingDay(quote.dueDate);
  }

  @Update
  warranty(quote: Quote): void {
    if (quote.category === 'ELECTRONICS') quote.warrantyEnd = quote.deliveryDate.add({ years: 2 });
    else if (quote.category === 'TOOLS') quote.warrantyEnd = quote.deliveryDate.add({ months: 18 });
  }
}

import {
  Batch,
  BatchDescription,
  csv,
  Export,
  FlowDescription,
  Import,
  JobFlow,
  operators,
  project,
  type In,
  type Out,
} from 'sumida';
import { InvoiceLine, type OrderLine } from './models.js';
import { Charges } from './operators/charges.js';
import { Dates } from './operators/dates.js';
import { Discounts } from './operators/discounts.js';
import { Earnings } from './operators/earnings.js';
import { Payment } from './operators/payment.js';

@JobFlow({ name: 'price' })
export class Price extends FlowDescription {
  @Import(csv({ basePath: 'orders', resourcePattern: 'lines.csv' })) lines!: In<OrderLine>;
  @Export(csv({ basePath: 'result', resourcePattern: 'invoice_lines.csv' })) invoiceLines!: Out<InvoiceLine>;

  describe(): void {
    const discounts = operators(Discounts);
    let quotes = discounts.open(this.lines);
    quotes = discounts.volumeDiscount(quotes);
    quotes = discounts.tierDiscount(quotes);
    quotes = discounts.loyaltyDiscount(quotes);
    quotes = discounts.novemberSale(quotes);
    quotes = discounts.weekendOffer(quotes);
    quotes = discounts.redeemCoupon(quotes);
    quotes = discounts.capDiscount(quotes);
    quotes = discounts.protectMargin(quotes);
    quotes = discounts.totalDiscount(quotes);
    quotes = discounts.netUnitPrice(quotes);

    const charges = operators(Charges);
    quotes = charges.weigh(quotes);
    quotes = charges.freight(quotes);
    quotes = charges.fuelSurcharge(quotes);
    quotes = charges.expressSurcharge(quotes);
    quotes = charges.freeFreight(quotes);
    quotes = charges.insurance(quotes);
    quotes = charges.smallOrderFee(quotes);
    quotes = charges.recyclingFee(quotes);
    quotes = charges.customsDuty(quotes);
    quotes = charges.taxGoods(quotes);
    quotes = charges.taxServices(quotes);
    quotes = charges.total(quotes);

    const payment = operators(Payment);
    quotes = payment.interest(quotes);
    quotes = payment.convert(quotes);
    quotes = payment.exchangeFee(quotes);
    quotes = payment.roundToCoin(quotes);
    quotes = payment.firstPayment(quotes);
    quotes = payment.cashDiscount(quotes);

    const dates = operators(Dates);
    quotes = dates.shipDate(quotes);
    quotes = dates.shipOnWorkingDay(quotes);
    quotes = dates.deliveryDate(quotes);
    quotes = dates.dueDate(quotes);
    quotes = dates.gracePeriod(quotes);
    quotes = dates.dueOnWorkingDay(quotes);
    quotes = dates.warranty(quotes);

    const earnings = operators(Earnings);
    quotes = earnings.margin(quotes);
    quotes = earnings.marginPercent(quotes);
    quotes = earnings.commission(quotes);
    quotes = earnings.points(quotes);

    this.invoiceLines.add(project(quotes, InvoiceLine));
  }
}

@Batch({ name: 'example.pricing', comment: 'Prices order lines: discounts, freight, tax, currency and due dates' })
export class Pricing extends BatchDescription {
  describe(): void {
    this.run(Price).soon();
  }
}

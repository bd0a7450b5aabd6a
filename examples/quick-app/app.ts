import type { Decimal, PlainDate } from 'sumida';
import { Alias, type AppJob, CliOption, EmbeddedApp } from 'sumida/run';

@Alias({ value: 'largeOrders', description: "Picks out a day's large orders." })
export class LargeOrders extends EmbeddedApp {
  private counting = false;

  /** @param date The business date. */
  constructor(date: PlainDate) {
    super();
    this.setConfiguration('date', date);
  }

  /** Takes an order as large from this amount on. */
  minimum(amount: Decimal): this {
    return this.setConfiguration('minimum', amount);
  }

  @CliOption({ name: 'region', description: 'Looks at one region only.' })
  onlyIn(region: 'east' | 'west'): this {
    return this.setConfiguration('region', region);
  }

  /** Prints how many there are. */
  count(): this {
    this.counting = true;
    return this;
  }

  protected async execute(job: AppJob): Promise<void> {
    const { jobflows } = await job.runBatch('example.largeOrders');
    const written = jobflows[0].ports.find(({ port }) => port === 'large');
    if (this.counting) job.print(`Large orders: ${written?.records}`);
  }
}

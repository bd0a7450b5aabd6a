import { appendFileSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  Batch,
  BatchContext,
  BatchDescription,
  Convert,
  csv,
  Export,
  FlowDescription,
  Import,
  JobFlow,
  Model,
  operators,
  Parameter,
  Report,
  Routine,
  Script,
  ScriptDescription,
  checkpoint,
  type In,
  type Instant,
  type Int,
  type Out,
} from 'sumida';
import { Numeric, TalendDate } from 'sumida/routines';

@Routine({ category: 'Billing' })
class Invoices {
  /**
   * nextNumber: counts invoices.
   *
   * {talendTypes} Integer
   * {param} int(100) first: the number of the first one
   * {example} nextNumber(7) # 7
   */
  static nextNumber(start: Int): Int {
    return Numeric.sequence('invoice', start, 1);
  }

  /**
   * {Category} Text
   * {example} tag("a # b") # <a # b>
   * @example
   * With a variable:
   * ```ts
   * const inner: string = Invoices.tag('x');
   * Invoices.tag(inner);
   * // => '<<x>>'
   * ```
   */
  static tag(text: string): string {
    return Invoices.wrap(text);
  }

  private static wrap(text: string): string {
    return `<${text}>`;
  }
}

@Model
class Item {
  name!: string;
}

@Model
class Numbered extends Item {
  number!: Int;
  now!: Instant;
}

class Numbering {
  @Convert
  number(item: Item): Numbered {
    return { name: item.name, number: Invoices.nextNumber(1), now: TalendDate.getCurrentInstant() };
  }
}

@JobFlow({ name: 'number' })
class NumberItems extends FlowDescription {
  @Import(csv({ basePath: 'in', resourcePattern: 'a.csv' })) a!: In<Item>;
  @Import(csv({ basePath: 'in', resourcePattern: 'b.csv' })) b!: In<Item>;
  @Export(csv({ basePath: 'out', resourcePattern: 'all.csv' })) all!: Out<Numbered>;

  describe(): void {
    const op = operators(Numbering);
    this.all.add(op.number(this.a));
    this.all.add(op.number(checkpoint(this.b)));
  }
}

const trace = (text: string): void => appendFileSync('trace', `${text} ${TalendDate.getCurrentInstant()}\n`);

@Script({ name: 'fetch' })
class Fetch extends ScriptDescription {
  async run(): Promise<void> {
    await sleep(1);
    const rows = Array.from({ length: Number(BatchContext.get('rows') ?? 2) }, (_, i) => `item number ${i}\n`);
    mkdirSync('in', { recursive: true });
    for (const file of ['a', 'b']) writeFileSync(`in/${file}.csv`, `name\n${rows.join('')}`);
    Report.warn(`fetched in ${BatchContext.require('flow_id')}`);
    trace('fetch');
  }
}

@Script({ name: 'send' })
class Send extends ScriptDescription {
  async run(): Promise<void> {
    trace(`send ${existsSync('out/all.csv')}`);
    await sleep(1);
    if (existsSync('broken')) throw new Error('no line');
    trace(`default ${BatchContext.require('began')}`);
  }
}

@Batch({ name: 'night' })
@Parameter({ key: 'began', default: () => TalendDate.getCurrentInstant() })
export class Night extends BatchDescription {
  describe(): void {
    this.run(Send).after(this.run(NumberItems).after(this.run(Fetch).soon()));
  }
}

@Script({ name: 'act', retry: { attempts: 2 } })
class Act extends ScriptDescription {
  async run(signal: AbortSignal): Promise<void> {
    const how = BatchContext.require('how');
    trace(`attempt ${Numeric.sequence('n')}`);
    if (how === 'spin') for (;;);
    if (how === 'exit') process.exit(0);
    if (how === 'hang') await new Promise(() => {});
    if (how === 'stray') void Promise.reject(new Error('not awaited'));
    if (how === 'print') for (let i = 0; i < 5000; i++) console.log(i);
    if (how === 'linger') setInterval(() => {}, 10);
    if (how === 'wait') await sleep(60_000, null, { signal }).catch(() => sleep(50).then(() => trace('tidied')));
  }
}

@Batch({ name: 'act' })
export class Acting extends BatchDescription {
  describe(): void {
    this.run(Act).soon();
  }
}

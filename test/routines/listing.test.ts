import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { Site } from '../runtime/operations/site.js';

const project = fileURLToPath(new URL('project', import.meta.url));
const routines = (site, ...words) => site.start('dslc', ['routines', ...words]).done;

describe('dslc routines', () => {
  it("lists public static methods by category, from TSDoc and Talend's tags", async () => {
    const { stdout } = await routines(new Site(), project);
    expect(stdout.replace(/:\d+\)/g, ')').split('\n')).to.eql([
      'Billing',
      '  Invoices.nextNumber(start: Int): Int  (batches.ts)',
      '    nextNumber: counts invoices.',
      '    start: the number of the first one',
      '    Example: nextNumber(7) # 7',
      '',
      'Text',
      '  Invoices.tag(text: string): string  (batches.ts)',
      '    Example: tag("a # b") # <a # b>',
      "    Example: const inner: string = Invoices.tag('x');",
      '             Invoices.tag(inner);',
      "             // => '<<x>>'",
      '',
    ]);
  });

  it('confirms the examples of a project and of the built-in routines', async () => {
    const { code, stdout, stderr } = await routines(new Site(), project, '--check', '--all');
    expect(code, stderr).to.equal(0);
    expect(Number(/confirmed (\d+)/.exec(stdout)[1])).to.be.above(40);
  });

  it('reports each example that is wrong, throws or is not code', async () => {
    const source = `import { Decimal, Routine } from 'sumida';
      @Routine() class Money {
        /**
         * @example price() // 1.5
         * @example price() // Decimal.of('1.5')
         * @example price() // Decimal.of('1.50')
         * @example cost()
         * {example} gives the price
         */
        static price() { return Decimal.of('1.50'); }
      }`;
    const { code, stderr } = await routines(new Site({ 'lib/money.ts': source }), '--check');
    expect(code).to.equal(1);
    for (const part of ['price() gives', 'not 1.5.', 'cost is not defined', 'SyntaxError', 'Found 4 errors'])
      expect(stderr).to.include(part);
  });
});

import { expect } from 'chai';
import { buildSync } from 'esbuild';
import fc from 'fast-check';
import * as values from '../../../dsl/values/index.js';
import { check } from './arbitraries.js';

describe('compareText', () => {
  it('orders as UTF-8 bytes do', () => {
    const texts = fc.string({
      unit: fc.constantFrom('a', 'B', 'é', '店', '\ud7ff', '\ue000', 'ｱ', '😀', '𠮷'),
      maxLength: 3,
    });
    check(
      fc.property(texts, texts, (a, b) => values.compareText(a, b) === Buffer.compare(Buffer.from(a), Buffer.from(b))),
    );
  });
});

describe('values from another copy of the package', () => {
  it('are instances of the same class, and of no other', async () => {
    const { outputFiles } = buildSync({
      entryPoints: ['dsl/values/index.ts'],
      bundle: true,
      format: 'esm',
      write: false,
    });
    const copy = await import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString('base64')}`);
    const samples = {
      Decimal: copy.Decimal.of('1.5'),
      PlainDate: copy.PlainDate.from('2026-04-01'),
      PlainDateTime: copy.PlainDateTime.from('2026-04-01T10:30'),
      Instant: copy.Instant.from('2026-04-01T10:30Z'),
    };
    const names = Object.keys(samples);
    for (const name of names)
      expect(names.filter((type) => samples[name] instanceof values[type])).to.deep.equal([name]);
    expect(values.Decimal.ONE.plus(samples.Decimal)).to.deep.equal(copy.Decimal.of('2.5'));
  });
});

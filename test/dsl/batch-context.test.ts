import { expect } from 'chai';
import { replaceContext } from '../../dsl/context.js';
import { BatchContext, Decimal, Instant, Int, operators, PlainDate, Report, Shared, Update } from '../../dsl/index.js';

describe('BatchContext and Report', () => {
  const given = (value: string) => replaceContext({ arguments: { a: value }, report: () => {} });
  afterEach(() => replaceContext(undefined));

  it('point to the test environment outside a run', () => {
    for (const use of [() => BatchContext.get('a'), () => BatchContext.require('a'), () => Report.info('')])
      expect(use).to.throw("OperatorTestEnvironment from 'sumida/testing'");
  });

  it('give null for an absent argument, unless it is required', () => {
    given('');
    expect(['a', 'b', 'toString'].map(BatchContext.get)).to.eql(['', null, null]);
    expect(() => BatchContext.require('b')).to.throw("'b' is missing. Give it with -A b=VALUE.");
  });

  for (const [type, text, value, bad] of [
    [Int, '-12', -12, '9007199254740992'],
    [BigInt, '9007199254740993', 9007199254740993n, ''],
    [Number, '1e3', 1000, ' '],
    [Boolean, 'False', false, 'no'],
    [Decimal, '1.50', Decimal.of('1.50'), '1,5'],
    [PlainDate, '2026-04-01', PlainDate.from('2026-04-01'), '2026-02-30'],
    [Instant, '2026-04-01T00:00:00Z', Instant.from('2026-04-01T00:00:00Z'), 'now'],
  ])
    it(`read '${text}' as its type, and refuse '${bad}' in the next run`, () => {
      given(text);
      expect(BatchContext.require('a', type)).to.eql(value);
      expect(BatchContext.require('a')).to.equal(text);
      given(bad);
      expect(() => BatchContext.require('a', type)).to.throw(`The batch argument 'a' cannot be '${bad}'.`);
    });

  it('log at each level', () => {
    const logged = [];
    replaceContext({ arguments: {}, report: (...entry) => logged.push(entry) });
    Report.info('one');
    Report.error('two', new RangeError('why'));
    expect(logged).to.eql([
      ['info', 'one'],
      ['error', 'two: RangeError: why'],
    ]);
  });
});

describe('Shared', () => {
  it('makes its value once, until it is removed', () => {
    let made = 0;
    const shared = new Shared(() => ++made);
    expect([shared.isInitialized(), shared.get(), shared.get(), shared.isInitialized()]).to.eql([false, 1, 1, true]);
    shared.set(7);
    expect(shared.get()).to.equal(7);
    shared.remove();
    expect(shared.get()).to.equal(2);
  });
});

describe('misuse at run time', () => {
  it('names the setting that decorators need', () =>
    expect(() => Update(() => {}, { kind: 'method', name: 'tidy' })).to.throw('"experimentalDecorators": true'));

  it('says where operators can be connected', () =>
    expect(() =>
      operators(
        class {
          tidy() {}
        },
      ).tidy(),
    ).to.throw("only while a jobflow's describe() is being compiled"));
});

import { expect } from 'chai';
import { BatchTester, JobFlowTester, listOf, MockResult, OperatorTestEnvironment } from 'sumida/testing';
import { CountWords, Word, WordCount, WordCountBatch, WordOperators } from './batch.js';

describe('word-count', () => {
  for (const optimised of [false, true]) {
    it(`counts the sample text${optimised ? ', as deployed' : ''}`, async () => {
      const tester = new BatchTester(WordCountBatch, { optimised });
      tester.setBatchArg('arg1', 'hello');
      const flow = tester.jobflow(CountWords);
      flow.input('lines').prepare('data/text/river.txt');
      const counts = { the: 5, river: 2, bay: 2, boats: 2, runs: 1, run: 1, to: 1, down: 1, rest: 1, in: 1 };
      flow.output('counts').verify(Object.entries(counts).map(([word, count]) => ({ word, count })));
      tester.verifyReports(['arg1=hello', 'arg2=null']);
      await tester.runTest();
    });
  }

  it('logs its arguments even when there is no text', async () => {
    const tester = new JobFlowTester(CountWords);
    tester.output('counts').verify([]);
    tester.verifyReports(['arg1=null', 'arg2=null']);
    await tester.runTest();
  });

  it('makes no words of extra spaces', () => {
    const words = new MockResult(Word);
    new WordOperators().split({ text: ' to  be ' }, words);
    words.verify([{ word: 'to' }, { word: 'be' }], { ordered: true });
  });

  it('reports both arguments', () => {
    using environment = new OperatorTestEnvironment();
    environment.setBatchArg('arg1', 'a').setBatchArg('arg2', 'b').reload();
    new WordOperators().logArguments(listOf(WordCount, []), new MockResult());
    expect(environment.reports.map(({ message }) => message)).to.deep.equal(['arg1=a', 'arg2=b']);
  });
});

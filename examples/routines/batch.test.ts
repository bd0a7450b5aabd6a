import { BatchTester } from 'sumida/testing';
import { Routines } from './batch.js';

describe('routines', () => {
  it('runs its script, which reports the date', async () => {
    const tester = new BatchTester(Routines);
    tester.setClock('2026-04-01T12:00:00Z');
    tester.verifyReports([/^Today is \w+, [12] April 2026$/]);
    await tester.runTest();
  });
});

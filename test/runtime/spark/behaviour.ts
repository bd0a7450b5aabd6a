// What must be the same on a cluster as on one machine. These run on a stand-in for Spark, and on Spark itself.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import Database from 'libsql';
import type { Driver } from '../../../runtime/spark/driver.js';
import { expectAsLocal, notes, runIn, smallTaskSite } from './cluster-site.js';

/** A cell whose lines look like records, and which is longer than a task looks back. */
export const LONG_CELL = `"${'7,k,""x""\n'.repeat(9000)}"`;

export function behavesAsLocal(driverOf: () => Driver) {
  const onNotes = (batch, text, config?) =>
    expectAsLocal(driverOf(), batch, () => smallTaskSite({ 'in/a.csv': text }, config));

  it('gives the same files, counts and reports', async () => {
    const { status, logs } = await onNotes(
      'shuffle',
      notes(900, { 3: '3,a,early say one', 880: '880,b,early say two' }),
    );
    expect([status, logs]).to.eql(['succeeded', ['warn one 3', 'warn two 880']]);
  });

  it('finds records whose quoted line breaks lie across tasks, and the lines of rejects after them', async () => {
    const text = notes(3000, { 5: `5,a,${LONG_CELL}`, 700: 'x,a,b', 1500: '1500,a,"two\r\nlines"', 2900: '2900,a' });
    const { files } = await onNotes('lenient', text, { taskSize: '36K' });
    expect(files['out/bad.csv'].match(/^in\/a.csv,\d+/gm)).to.eql(['in/a.csv,9702', 'in/a.csv,11903']);
  });

  it('counts rejects across tasks against their limit', async () => {
    const bad = Object.fromEntries([100, 300, 500, 700, 890, 895].map((id) => [id, `x${id},a,b`]));
    const { message } = await onNotes('lenient', notes(900, bad));
    expect(message).to.include('line 892').and.include('more bad rows than its limit of 4');
  });

  it('names the line of the first bad value', async () => {
    const { message } = await onNotes('lenient', notes(900, { 600: '600,a,"open', 800: 'x,a,b' }));
    expect(message).to.include('line 602');
  });

  it("shows an operator's own line, and does not try it again", async () => {
    const site = smallTaskSite({ 'in/a.csv': notes(20, { 4: '4,a,late say before', 3: '3,a,late throw this' }) });
    const { message, logs, files } = await runIn(site, 'shuffle', driverOf());
    const source = readFileSync(join(import.meta.dirname, 'project/batches.ts'), 'utf8');
    const line = source.split('\n').findIndex((text) => text.includes('the line that throws')) + 1;
    expect(message).to.match(
      new RegExp(`^Jobflow main failed: Steps.late failed: Error: Cannot take this\n +at .*batches.ts:${line}:`),
    );
    expect(message).not.to.match(/java|\.py/i);
    expect(logs).to.include('warn before 4');
    expect(files.thrown).to.equal('x');
    expect(Object.keys(files).filter((name) => name.includes('out/'))).to.eql([]);
  });

  it('writes and reads every format', async () => {
    const { status, files } = await onNotes('formats', notes(40));
    expect(status).to.equal('succeeded');
    expect(files['again/all.csv'].split('\n')).to.have.length(1 + 4 * 40 + 34 + 1);
  });

  it('reads a connector once, and writes a table once', async () => {
    async function open() {
      const db = { type: 'sqlite', path: 'data.db' };
      const site = smallTaskSite({ 'data.db': '' }, { taskSize: '2K', connections: { db } });
      const database = new Database(site.path('data.db'));
      database.exec('CREATE TABLE notes (id integer, key text, text text)');
      database.close();
      return site;
    }
    const { files } = await expectAsLocal(driverOf(), 'connectors', open);
    expect(files.journal).to.equal('split\n');
    expect(files['out/table.csv'].split('\n')).to.have.length(702);
  });
}

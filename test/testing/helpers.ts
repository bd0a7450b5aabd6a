import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as xlsx from '@e965/xlsx';
import { expect } from 'chai';
import { FlowPartTester } from 'sumida/testing';
import { scratchFolder } from '../scratch.js';

/** The message with which a test fails. */
export const failureOf = (tester): Promise<string> =>
  tester.runTest().then(
    () => expect.fail('The test passed.'),
    (error) => error.message,
  );

/** A tester whose output `out` is its input. */
export function passing(model, input, options?) {
  const describe = (inputs, outputs) => outputs.out.add(inputs.in);
  const tester = new FlowPartTester({ inputs: { in: model }, outputs: { out: model }, describe }, options);
  tester.input('in').prepare(input);
  return tester;
}

export function comparing(model, actual, expected, ...rules) {
  const tester = passing(model, actual);
  tester.output('out').verify(expected, ...rules);
  return tester;
}

/** Makes files in a new folder for the surrounding `describe`. */
export function scratchFiles() {
  let folder;
  before(() => (folder = scratchFolder('testing')));
  const path = (name) => join(folder, name);
  const file = (name, content) => (writeFileSync(path(name), content), path(name));
  const workbook = (name, sheets, date1904 = false) => {
    const book = { ...xlsx.utils.book_new(), Workbook: { WBProps: { date1904 } } };
    for (const [title, rows] of Object.entries(sheets))
      xlsx.utils.book_append_sheet(book, xlsx.utils.aoa_to_sheet(rows), title);
    return file(name, xlsx.write(book, { type: 'buffer', bookType: name.split('.').at(-1) }));
  };
  return { path, file, workbook };
}

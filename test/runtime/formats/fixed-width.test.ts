import { expect } from 'chai';
import iconv from 'iconv-lite';
import { fixedWidth } from '../../../dsl/index.js';
import { copy, failure, place, read, write } from './harness.js';

const FIELDS = 'code amount:decimal day:date? name';
const LAYOUT = {
  code: 4,
  amount: { width: 7, impliedDecimals: 2, pad: '0' },
  day: { width: 8, format: 'yyyyMMdd', nullText: '00000000' },
  name: { start: 21, width: 8 },
};
const RECORDS = [
  ['007', '-12.50', '2026-04-01', '日本'],
  ['A', '99999.99', null, ''],
];
const format = fixedWidth;
const reading = (content, options = {}) => read(FIELDS, content, { fields: LAYOUT, ...options }, { format });
const writing = (records, options = {}) => write(FIELDS, records, { fields: LAYOUT, ...options }, { format });

describe('fixed-width files', () => {
  const CLEAN = '007 -00125020260401 日本  \nA   999999900000000         \n';

  it('counts widths in bytes of the charset', async () => {
    expect(String(await writing(RECORDS))).to.equal(CLEAN);
    const japanese = iconv.encode(CLEAN.replace('日本', '日本  ').replaceAll('\n', '  '), 'CP932');
    const options = { charset: 'CP932', lineEnd: '', recordLength: 30 };
    expect(await writing(RECORDS, options)).to.eql(japanese);
    expect(await reading(Buffer.concat([japanese, Buffer.from('\r\n\x1a')]), options)).to.eql(RECORDS);
  });

  const SAME = {
    'a BOM, CRLF and blank lines': `\ufeff${CLEAN.replaceAll('\n', '\r\n  \r\n')}\x1a`,
    'CR, and no last line end': CLEAN.replace('\n', '\r').slice(0, -1),
    'trailing spaces removed': CLEAN.replace(/ +$/gm, ''),
    'trailing spaces added': CLEAN.replaceAll('\n', '   \n'),
    'a sign at the end': CLEAN.replace('-001250', '  1250-'),
  };
  for (const [title, content] of Object.entries(SAME))
    it(`takes ${title}`, async () => expect(await reading(content)).to.eql(RECORDS));

  const REFUSED = [
    [CLEAN.replace('A  ', 'A '), /^data, line 2: This record is 27 bytes long, but 28 were expected/],
    [CLEAN.slice(0, 35), /^data, line 2: This record is 10 bytes long/],
    [CLEAN.replace('  \n', '  x\n'), /line 1: This record is 29 bytes long.*recordLength/],
    [CLEAN.replace('-001250', '0012.50'), /line 1, column 'amount': Cannot read '0012.50'. With impliedDecimals/],
    [CLEAN.replace('0401', '0431'), /line 1, column 'day': Cannot read '20260431'/],
    [CLEAN.replace(' 日本  ', '日本   '), /line 1, column 'name': .*middle of a character/],
    [iconv.encode(CLEAN, 'CP932'), /^data, line 1, character 21: The text is not UTF-8/],
  ] as const;
  for (const [content, message] of REFUSED)
    it(`says ${message}`, async () => expect(await failure(reading(content))).to.match(message));

  it('refuses a file without line ends that stops within a record', async () =>
    expect(await failure(read('a', 'abcde', { fields: { a: 2 }, lineEnd: '' }, { format }))).to.include(
      'It ends with 1 bytes',
    ));

  it('sets bad lines aside in order, on any thread', async () => {
    const from = fixedWidth({ ...place(), fields: { n: 3 }, rejects: { ...place('bad'), limit: 5 } });
    const files = { data: `${'  1\n'.repeat(50)}  x\n1234\n  2\n` };
    const { records, rejects } = await copy('n:int line:@lineNumber', { from, files, engine: 'tinyThreads' });
    expect(records.at(-1)).to.eql(['2', '53']);
    expect(rejects.map((reject) => reject.slice(1, 4).join())).to.eql(['51,n,  x', '52,,1234']);
  });

  const UNWRITABLE = [
    [['12345', '1', null, ''], {}, /Cannot write the code of \{ code: '12345'.*takes 5 bytes, but the width is 4/],
    [['', '1.005', null, ''], {}, /more than 2 decimals/],
    [['', '1', null, 'a\nb'], {}, /holds a line break/],
    [['', '1', null, '🙂'], { charset: 'CP932' }, /CP932 has no character '🙂'/],
    [RECORDS[0], { fields: { code: 4 } }, /The field 'amount' of 'Row' has no width/],
    [RECORDS[0], { fields: { ...LAYOUT, name: { start: 19, width: 8 } } }, /'day' and 'name' overlap/],
    [RECORDS[0], { recordLength: 27 }, /The fields take 28 bytes, but a record has 27/],
  ] as const;
  for (const [record, options, message] of UNWRITABLE)
    it(`never cuts or rounds: ${message}`, async () =>
      expect(await failure(writing([record], options))).to.match(message));
});

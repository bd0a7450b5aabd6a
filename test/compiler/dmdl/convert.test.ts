import { expect } from 'chai';
import { convertDmdl } from '../../../compiler/dmdl/convert.js';

const convert = (sources, choices = {}) =>
  convertDmdl(
    new Map(
      Object.entries(typeof sources === 'string' ? { 'm.dmdl': sources } : sources).map(([name, text]) => [
        `/p/${name}`,
        text as string,
      ]),
    ),
    { long: 'bigint', nullable: true, ...choices },
  );

function typescript(source, choices = {}) {
  const { errors, files } = convert(source, choices);
  expect(errors).to.eql([]);
  return files.get('m.ts');
}

const AB = 'a = { k : INT; x : TEXT; }; b = { k : INT; y : TEXT; }; ';

/** In each source, ^ stands before the place of the one error. */
const ERRORS = [
  ['a = { x : INT ^};', 'SU7001', '";"'],
  ['^Sale = { x : INT; };', 'SU7001', 'Expected a model, but found "Sale"'],
  ['a = { x : INT; ^storeCode : TEXT; };', 'SU7001', 'write it in lower_snake_case'],
  ['a = { x : INT; };\r\n"open^', 'SU7001', 'the end of the file'],
  ['a = { x : INT; };\n^a = { y : INT; };', 'SU7002', 'already defined, in /p/m.dmdl on line 1'],
  ['sale = { x : INT; }; b = ^sael; c = b;', 'SU7002', "Did you mean 'sale'?"],
  ['a = b; b = c; c = ^a;', 'SU7002', 'a -> b -> c -> a'],
  ['a = { x : INT; ^x : INT; };', 'SU7003', "already has 'x'"],
  [`${AB}c = a + { ^k : INT; };`, 'SU7003', "already has 'k'"],
  [`${AB}c = { k : TEXT; } + ^a;`, 'SU7003', "'k' is INT in 'a', but TEXT"],
  [`${AB}joined c = a -> { ^z -> k; } % k + b % k;`, 'SU7003', "'a' has no property 'z'"],
  [`${AB}joined c = a -> { k -> j; } % ^k + b % k;`, 'SU7003', "no property 'k'"],
  [`${AB}summarized c = a => { any k -> k; max k -> ^k; };`, 'SU7003', "already gives 'k'"],
  ['a = { x : ^DATETIEM; };', 'SU7004', "Did you mean 'DATETIME'?"],
  [`${AB}joined ^c = a % k;`, 'SU7005', 'two terms, not 1'],
  [`${AB}joined c = a % k + ^a % k;`, 'SU7005', 'different models'],
  [`${AB}joined c = a % k + ^b % y;`, 'SU7005', '(INT) in the first term, (TEXT) here'],
  [`${AB}joined c = a % k, x + ^b % k;`, 'SU7005', '(INT, TEXT) in the first term, (INT) here'],
  [`${AB}joined c = a % x + ^b % y;`, 'SU7005', "Both terms give 'k'"],
  [`${AB}summarized c = a => { ^avg k -> k; };`, 'SU7006', "'avg' is not an aggregate"],
  [`${AB}summarized c = a => { ^sum x -> x; };`, 'SU7006', 'TEXT, which has no sum'],
  [`${AB}summarized c = a => { max k -> k; } % ^k;`, 'SU7006', 'with any, not max'],
  [`${AB}summarized c = a => { any k -> k; } + ^b => { any y -> y; };`, 'SU7006', 'one term'],
  [`${AB}c = a + { ^r = { k, x }; };`, 'SU7007', 'different types'],
  [`${AB}c = a + { ^r : {TEXT} = { k }; };`, 'SU7007', 'declared as {TEXT}, but is {INT}'],
  [`${AB}c = a + { ^r = {}; };`, 'SU7007', 'needs a type'],
  [`${AB}c = a + { ^r = { "a": k, "a": k }; };`, 'SU7007', 'repeats a key'],
  [`${AB}c = a + { @^note r = { k }; };`, 'SU7007', 'no attributes'],
  [`${AB}c = a + { r = ^b.r; };`, 'SU7007', 'not a reference'],
  ['projective p = { r : {INT}; }; ^c = p + { k : INT; };', 'SU7007', "leaves 'r' without a body"],
  [`${AB}c = a + { r = { x }; }; d = b + { r = { y }; }; ^e = c + d;`, 'SU7007', "two bodies for 'r'"],
];

/** An attribute, its options, and the elements that get a warning. */
const FORMATS: [string, string, string[]?][] = [
  ['@directio.csv', String.raw`{ header: false, lineEnd: '\r\n' }`],
  [
    '@windgate.csv(force_header = TRUE, has_header = FALSE, charset = "MS932", date = "yyyy-MM-dd")',
    String.raw`{ header: true, lineEnd: '\r\n', charset: 'MS932' }`,
  ],
  [
    '@directio.csv(datetime = "yyyy/MM/dd HH:mm", date = "yyMMdd", true = "1")',
    String.raw`{ header: false, lineEnd: '\r\n', fields: { at: { format: 'yyyy/MM/dd HH:mm' } }, }`,
    ['date', 'true'],
  ],
  ['@directio.tsv(has_header = TRUE, compression = "gzip")', "{ header: true, escapes: 'mysql' }", ['compression']],
  [
    '@directio.text.tabular(header = auto, field_separator = "|", null_format = "NULL", on_more_input = ignore)',
    "{ header: true, quote: null, separator: '|', nullText: 'NULL' }",
    ['on_more_input'],
  ],
  ['@directio.text.csv(header = skip, line_separator = unix)', String.raw`{ header: true, lineEnd: '\n' }`, ['header']],
  ['@directio.line(charset = "EUC-JP")', "{ charset: 'EUC-JP' }", ['lines()']],
  [
    '@directio.json(format = json, datetime_format = "yyyyMMddHH")',
    "{ fields: { at: { format: 'yyyyMMddHH' } }, }",
    ['format'],
  ],
  ['@directio.hive.parquet(compression = "gzip")', "{ compression: 'gzip' }", []],
];

describe('DMDL', () => {
  for (const [marked, code, words] of ERRORS)
    it(`reports ${code}: ${words}`, () => {
      const { errors, files } = convert(marked.replace('^', ''));
      const before = marked.split('^')[0].split('\n');
      expect(errors.map((error) => [error.code, error.at.line, error.at.column])).to.eql([
        [code, before.length, before.at(-1).length + 1],
      ]);
      expect(`${errors[0].message} ${errors[0].fix}`).to.include(words);
      expect(files.size).to.equal(0);
    });

  it('reports the errors of all models at once', () => {
    expect(convert('a = { x : STRING; }; b = c;').errors.map(({ code }) => code)).to.eql(['SU7004', 'SU7002']);
  });

  it('reads every form of attribute value, and gives the line of what it cannot carry over', () => {
    const { errors, warnings } =
      convert(`@custom.one(a = 1., b = .5, c = x.y, d = {}, e = {:}, f = { 1: { "s", TRUE }, })
      @directio.csv(
        unheard_of = 3, constructor = 4)
      a = { @custom.two() x : INT; };
      b = a + { y : INT; };`);
    expect(errors).to.eql([]);
    expect(warnings.map(({ at, message }) => `${at.line}: ${message}`)).to.eql([
      '1: @custom.one is not carried over.',
      '3: unheard_of is not carried over.',
      '3: constructor is not carried over.',
      '4: @custom.two is not carried over.',
    ]);
  });

  for (const [attribute, options, lost = []] of FORMATS)
    it(`maps ${attribute}`, () => {
      const { files, warnings } = convert(`${attribute} a = { day : DATE; at : DATETIME; };`);
      expect(/= (\{.*\}) as const/s.exec(files.get('m.ts'))[1].replace(/\s+/g, ' ')).to.equal(options);
      expect(warnings.map(({ message }) => message.split(' ')[0])).to.eql(lost);
    });

  it("lets a property override its file's options", () => {
    const text = typescript(`@directio.text.csv(date_format = "yyyyMMdd") a = {
      @directio.text.field(date_format = "yyyy-MM-dd") usual : DATE;
      @directio.text.field(name = "Due", date_format = "d/M/yyyy", null_format = "-") due_on : DATE; };`);
    expect(text).to.include("fields: { dueOn: { format: 'd/M/yyyy', nullText: '-' } },");
  });

  it('says when two formats disagree about a column', () => {
    const { warnings } = convert(`@directio.csv @windgate.jdbc.table(name = "A") a = {
      @windgate.jdbc.column(name = "ITEM_CODE") item_code : TEXT;
      @windgate.jdbc.column(name = "QTY") units : INT; };`);
    expect(warnings.map(({ message }) => message).join()).to.include(
      "The columns for 'units' follow @directio.csv, not @windgate.jdbc.",
    );
  });

  it('decodes escapes, and keeps them as text in the output', () => {
    const source = String.raw`@directio.csv a = { @directio.csv.field(name = "\0101\u0042'\\\"\n") x : INT; };`;
    expect(typescript(source)).to.include(String.raw`@Column('AB\'\\"\n') x`);
  });

  it('merges a property that two terms share, and settles competing references by an alias', () => {
    const text = typescript(`${AB}c = a + { r = { x }; }; d = b + { r = { y }; }; e = c + d + { r = d.r; };`);
    expect(text).to.include('class E extends C {\n  y: string | null = null;\n}');
    expect(text).to.include("export const eR = ['y'] as const;");
  });

  it('keeps names apart that would be the same in TypeScript', () => {
    const text = typescript('model = { constructor : INT; }; item_1 = { x : INT; }; item1 = { x : INT; };');
    expect(text.match(/class \w+/g)).to.eql(['class ModelRecord', 'class Item1', 'class Item1_2']);
    expect(text).to.include("@Column('constructor') constructor_");
  });

  it('copies fields where a base class would make files import each other', () => {
    const { files } = convert({
      'x/one.dmdl': 'a = { p : INT; }; b = c + { q : INT; };',
      'y/two.dmdl': 'c = { r : INT; }; d = a + { s : INT; };',
    });
    expect(files.get('x/one.ts')).to.include("import { C } from '../y/two.js';").and.include('class B extends C {');
    expect(files.get('y/two.ts')).to.include('class D {\n  p: Int | null = null;\n  s: Int | null = null;\n}');
  });

  it('can make LONG an Int, and fields that are never null', () => {
    const source = 'a = { n : LONG; }; summarized b = a => { count n -> lines; };';
    const text = typescript(source, { long: 'Int', nullable: false });
    expect(text).to.include('  n!: Int;').and.include('{ lines: group.count() }').and.include('@Key({ group: [] })');
  });
});

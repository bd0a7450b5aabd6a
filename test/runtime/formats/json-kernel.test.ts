import { expect } from 'chai';
import fc from 'fast-check';
import { json, jsonLines } from '../../../dsl/index.js';
import { copy, place, write } from './harness.js';

const among = (...values) => fc.constantFrom(...values);
const text = fc.oneof(
  fc.string({ unit: 'binary', maxLength: 40 }),
  fc.string({ unit: 'binary-ascii', maxLength: 40, size: 'max' }),
  among('', 'null', 'n', '至急'),
);
const asAscii = (source) =>
  source.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

describe('JSON in the kernel', () => {
  it('reads what the general reader does, from sound and damaged lines', async () => {
    const quoted = text.map((value) => JSON.stringify(value));
    const odd = among(
      ...String.raw`null true false tru falsy nul "" 0 -0 01 - 1. .5 1.0 1e3 -1.5E-2 +1 12345678901234567890 [] {} [1]
        {"a":1} "7" "\u0037" "\ud83d" "\ude00\ud83d" "\ud83d\u0041" "\u00g0" "\u00E9\/" "\x" "\" "2026-02-30"`.split(
        /\s+/,
      ),
    );
    const or = (usual) => fc.oneof({ arbitrary: usual, weight: 14 }, odd);
    const values = fc.tuple(
      or(fc.integer().map(String)),
      or(fc.oneof(quoted, quoted.map(asAscii), among('null'))),
      or(fc.integer().map((cents) => (cents / 100).toFixed(2))),
      or(among('"2026-04-01T09:00:00"', '"2026-04-01 09:00:00.25"', 'null')),
      or(among('true', 'false')),
      or(among('"x"', '"y"', 'null')),
      or(quoted),
    );
    const shapes = [
      ([a, b, c, d, e, f, g]) => `{"a":${a},"b":${b},"in":{"c":${c}},"d":${d},"e":${e},"f":${f},"g":[${g}]}\n`,
      ([a, b, c, , e, , g]) =>
        ` { "e": ${e}, "B": ${b}, "unused with a long name": ${g}, "a": ${a}, "in": {"c": ${c}} } \r\n`,
    ];
    const damage = fc.tuple(fc.nat(), fc.nat(1), among('', ...'"\\,:{}\n\r\t\0 0-.e\xff', '\xef\xbb\xbf'));
    const line = fc.tuple(values, fc.nat(19), fc.oneof({ arbitrary: among(undefined), weight: 9 }, damage));
    const file = fc
      .tuple(fc.nat(1), fc.array(line, { minLength: 1, maxLength: 25, size: 'max' }))
      .map(([usual, lines]) =>
        lines.map(([values, luck, [position, removed, added] = [0, 0, '']]) => {
          const bytes = Buffer.from(shapes[luck === 19 ? 1 - usual : usual](values)).toString('latin1');
          const at = position % bytes.length;
          return bytes.slice(0, at) + added + bytes.slice(at + removed);
        }),
      );
    const model = 'a:int b? c:decimal d:datetime? e:boolean f:x|y? again? never:int? at:@lineNumber';
    const outcome = (data, never, engine, setsAside) => {
      const rejects = setsAside ? { rejects: { basePath: 'bad', resourcePattern: 'bad.csv', limit: 999 } } : {};
      const from = jsonLines({ ...place(), fields: { c: '$.in.c', again: '$.a', never }, ...rejects });
      return copy(model, { from, files: { data }, engine }).then(
        ({ records, rejects }) => ({ records, rejects }),
        (error) => error.message,
      );
    };
    let records = 0;
    await fc.assert(
      fc.asyncProperty(file, among('tiny', 'plain'), fc.nat(3), async (lines, engine, setsAside) => {
        const data = Buffer.from(lines.join(''), 'latin1');
        const quick = await outcome(data, '$.never', engine, setsAside);
        // A path that searches keeps every line from the kernel.
        expect(quick).to.eql(await outcome(data, '$..never', engine, setsAside));
        records += quick.records?.length ?? 0;
      }),
      { seed: 7, numRuns: 120 },
    );
    expect(records).to.be.above(300);
  });

  it('writes what the general writer does', async () => {
    const record = fc.tuple(
      ...[
        text,
        fc.maxSafeInteger().map(String),
        fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).map(String),
        fc.oneof(fc.double().map(String), among('-0', 'NaN', '-Infinity', '0.000001', '12.5')),
        among('0', '-0.05', '1.50', '0.0000000000000000000001', '-123456789012345.6', `${'9'.repeat(30)}.10`),
        among('true', 'false'),
        among('0001-01-01', '2026-04-01'),
        among('2026-04-01 09:00:00', '9999-12-31 23:59:59.00012'),
        among('2026-04-01T09:00:00Z', '2026-04-01T09:00:00.5Z'),
      ].map((value) => fc.option(value)),
      among(null),
    );
    const model = 'a? b:int? c:bigint? d:number? e:decimal? f:boolean? g:date? h:datetime? i:instant? none:date?';
    const fields = { b: '$.in.b', e: '$.in.e' };
    await fc.assert(
      fc.asyncProperty(
        fc.array(record),
        among(jsonLines, json),
        among('tiny', 'plain'),
        async (records, format, engine) => {
          const quick = await write(model, records, { fields }, { format, engine });
          // A date with a format keeps the port from the kernel.
          const formatted = { ...fields, none: { format: 'dd/MM/yyyy' } };
          expect(String(quick)).to.equal(
            String(await write(model, records, { fields: formatted }, { format, engine })),
          );
        },
      ),
      { seed: 7, numRuns: 60 },
    );
  });
});

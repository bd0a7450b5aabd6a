import { inspect } from 'node:util';
import { expect } from 'chai';
import { replaceContext } from '../../../dsl/context.js';
import { Decimal, PlainDate } from '../../../dsl/index.js';
import { declaredIn, GaveUp, interpret } from './interpreter.js';
import { type Around, operator, project } from './project.js';

const sale = (qty: number) => ({
  code: ['a', 'b b', '', 'c'][qty],
  note: qty % 2 ? null : 'n',
  qty,
  big: BigInt(qty),
  price: Decimal.of(`${qty}.50`),
  day: PlainDate.from('2026-01-31'),
});
const SAMPLES = [0, 1, 2, 3];

/** Everything that a call shows: its result or error, its outputs, and what became of its inputs. */
function outcome(method, qty: number) {
  const [record, list, added] = [sale(qty), SAMPLES.slice(0, qty).map(sale), [] as unknown[]];
  const plain = (value) => (value?.constructor?.name === 'Total' ? { ...value } : value);
  let result;
  try {
    result = plain(method(record, list, { add: (each) => added.push({ ...each }) }));
  } catch (error) {
    if (error instanceof GaveUp || error instanceof SyntaxError) throw error;
    result = error.constructor.name;
  }
  return inspect({ result, record, list, added }, { depth: 9 });
}

/** Lowered code must do what the method does, except that it gives up on exactly these samples. */
function check(title: string, open: ReturnType<typeof project>, givesUpOn: number[]) {
  it(title, () => {
    const { analyser, owner, method, load } = open();
    const lowered = JSON.parse(JSON.stringify(analyser.lower(owner, method)));
    const names = [...declaredIn(lowered), ...Object.keys(lowered.constants)];
    expect(names).to.have.lengthOf(new Set(names).size);
    const gaveUp = SAMPLES.filter((qty) => {
      try {
        const actual = outcome(interpret(lowered), qty);
        const real = new (load().Ops)();
        expect(actual).to.equal(outcome(real.run.bind(real), qty));
      } catch (error) {
        if (error instanceof GaveUp) return true;
        throw error;
      }
    });
    expect(gaveUp, JSON.stringify(lowered)).to.deep.equal(givesUpOn);
  });
}

const PARAMETERS = 's: Sale, xs: List<Sale>, out: Result<any>';

function cases(givesUpOn: number[], table: (string | [string, Around | string])[]) {
  for (const each of table) {
    const [body, given] = typeof each === 'string' ? [each, {}] : each;
    const around = typeof given === 'string' ? { top: given } : given;
    check(`${body} ${Object.values(around).join(' ')}`, operator(PARAMETERS, body, around), givesUpOn);
  }
}

describe('lowering', () => {
  let previous;
  before(() => void (previous = replaceContext({ arguments: { day: '2026-02-01' }, report() {} })));
  after(() => void replaceContext(previous));

  describe('expressions', () =>
    cases(
      [],
      [
        's.price = s.price.times(s.qty).round(1, "halfEven"); s.day = s.day.add({ months: 1 });',
        'return [-0, 1e999, NaN, -Infinity, 0x10, 1_0, 0xffn, undefined, void s.qty++, null, (s.qty++, s.qty)];',
        'return [s.qty ** 2 % 3, ~s.qty >>> 1, +s.code, !s.note, s.note == undefined, s.note ?? (s.code || 1)];',
        'return `${s.price}/${s.note}\\n${""}`;',
        'return [s.qty++, ++s.qty, s.qty--, s.big++, --s.big, s.qty];',
        'const r = { n: null as number | null }; return [r.n!++, r.n];',
        's.qty += s.qty *= 2; s.note ??= "x"; s.code ||= "y"; s.code &&= s.code + "z";',
        'let n = 0; const pick = () => (n++, s); pick().qty += 1; pick().note ??= "x"; pick().qty++; return n;',
        'let t = s; t.qty += ((t = { ...s, qty: 9 }), 1); return t;',
        'return [s.note?.length, xs[1]?.note?.trim().length, xs.at(0)?.["code"], s.note?.at?.(0), xs[2]?.note!.length];',
        'let n = 0; s.note?.padEnd(n++); const f = s.qty ? () => 1 : undefined; return [n, f?.()];',
        'return (xs[1]?.note as string).length;',
        'const { code, note: n = "d", price: { sign }, ["qty"]: q } = s; const [a, , b = s, ...rest] = xs; return [code, n, sign, q, a, b, rest];',
        'let a = 1, b = s.qty; [a, b] = [b, a]; ({ code: s.note, qty: a = 5, qty: b } = s); return [a, b];',
        'let t: any = s, code; ({ note: t, code } = t); return [t, code];',
        'const f = (a = 1, { b } = { b: a + 1 }, [c]: number[] = [b]) => a + b + c; return [f(), f(s.qty), f(undefined, { b: 7 })];',
        'const code = "x"; return { ...s, code, "a b": 1, 2: 2, ["c"]: 3, twice(n: number) { return 2 * n; } }.twice(s.qty);',
        'return [[...xs].sort((a, b) => b.qty - a.qty), [0, ...s.code, ...xs, 1]];',
        'return [(s.qty as number satisfies number)!, Math.max(s.qty, 1), Number("1"), parseInt("7"), String(s.big), xs.filter(Boolean)];',
        'return [/^b/i.test(s.code), s.code.replace(/b/g, "/"), new Set(["a"]).has(s.code)];',
        'return BatchContext.require("day", PlainDate).isAfter(s.day);',
        `return [s.note, s.qty, NaN, -1e999, s.price, s.big, undefined, !s.qty, "1", xs].map((v) =>
          [typeof v === "string", typeof v != "number", "boolean" == typeof v, typeof v !== "undefined"]);`,
        'const { qty, note: n, ...rest } = s; out.add({ qty, note: n }); return [rest.code, (rest as any).qty, { id: 1, ...rest }.day];',
        [
          'return this.twice + this.rate;',
          {
            members:
              'rate: number; twice: number; constructor() { this.rate = this.one + 1; this.twice = 2 * this.rate; } one = 1;',
          },
        ],
        [
          'return this.tax.of(s.qty);',
          {
            top: 'class Tax { private rate: number; constructor() { this.rate = 3; } of(n: number) { return n * this.rate; } }',
            members: 'readonly tax: Tax; constructor() { this.tax = new Tax(); }',
          },
        ],
        'const t = new Total(); t.code = s.code; out.add(new Total()); return t;',
        ['return [E.A, E["B"], F.C];', 'enum E { A = -1, B } const enum F { C = "c" }'],
        [
          'const Math = { max: () => 0 }, constructor = 1, __proto__ = 2; return [Math.max(), constructor, __proto__, toString];',
          'const toString = [3];',
        ],
      ],
    ));

  describe('statements', () =>
    cases(
      [],
      [
        'const x = 1; { const x = 2; out.add({ x }); } if (s.qty) { let x; out.add({ x }); } return x;',
        'let n = 0; for (let i = 0; i < 9; i++) { if (i === s.qty) continue; if (i > 4) break; n += i; } return n;',
        'let n = 0; while (n < s.qty) n++; do { if (n++ % 2) continue; out.add({ n }); } while (n < 4); for (;;) return n;',
        'a: b: for (const x of xs) { for (const { qty } of xs) { if (qty > x.qty) continue a; if (qty > 1) break b; out.add({ qty }); } } c: { if (s.qty) break c; return 1; }',
        'let x; for (x of xs); for (const [i, { code }] of xs.entries()) out.add({ i, code }); return x;',
        'for (let i = 0; i < 2; i++) out.add({ x: xs.find((x) => x.qty === i) });',
        'let n = 0; switch (s.qty++) { case 0: n++; default: n += 10; case 1: n += 100; break; case 7: case 2: return -1; } return n;',
        'let n = 0; switch (s.qty) { case n++: default: case n++: break; case n++: n += 10; case 3: } return n;',
        'for (const x of xs) { switch (x.qty) { case 0: continue; case 1: { const y = 1; if (y) break; } } out.add(x); }',
        'const first = twice(s.qty); function twice(n: number) { return 2 * n; } function half(n: number) { return n / 2; } return half(first);',
      ],
    ));

  describe('constants', () =>
    cases(
      [],
      [
        ['return s.price.times(RATE);', 'const BASE = "0.08", RATE = Decimal.of(BASE);'],
        [
          'return TIERS.find((t) => s.qty >= t.from)?.rate;',
          'const TIERS = Object.freeze([{ from: 2, rate: Decimal.ONE }, { from: 1, rate: Decimal.ZERO }] as const);',
        ],
        [
          'return [BY.get(s.code), OK.has(s.code), NAMES[s.code], lo];',
          'const BY = new Map([["a", { n: 1 }]]), OK = new Set(["c"]), NAMES: Record<string, string> = { a: "A" }; const { lo } = { lo: 1 };',
        ],
        [
          'out.add(EMPTY); return [limit, JUST.join(), s.code.replace(SPACE, "")];',
          'let limit = 3; const EMPTY = { code: "" }, JUST = [1], SPACE = / /g;',
        ],
        [
          'return [factorial(s.qty), triple(s.qty), over(1)];',
          'function factorial(n: number): number { return n ? n * factorial(n - 1) : 1; } const times = (a: number) => (b: number) => a * b, triple = times(3); function over(n: number): number; function over(n: any) { return n; }',
        ],
        [
          'return [o.tax(s.qty), o.RATE, rate, d];',
          {
            top: 'import * as o from "./other"; import d, { RATE as rate } from "./other";',
            other: 'export const RATE = 2; export default [RATE]; export const tax = (n: number) => n * RATE;',
          },
        ],
        [
          'return [this.twice(s.qty), this.#rate, this.double, this.arrow(), Ops.half(2), xs.map(this.plain)];',
          {
            members:
              '#rate = 2; derived = this.#rate + 1; static BY = 2; arrow = () => this.derived; get double() { return 2 * this.#rate; } twice(n: number) { return n * this.#rate; } plain(s: Sale) { return s.qty; } static half(n: number) { return n / this.BY; }',
          },
        ],
        [
          'return [this.total(), this.day];',
          {
            top: 'class B { rate = 1; fee() { return 10; } total() { return this.fee() + this.rate; } }',
            base: 'B',
            members: 'override rate = 2; day = BatchContext.get("day"); override fee() { return super.fee() * 2; }',
          },
        ],
        [
          'return [TAX.on(s.qty), this.tax.on(1)];',
          {
            top: 'class Tax { rate = 2; on(n: number) { return n * this.rate; } } const TAX = new Tax();',
            members: 'tax = new Tax();',
          },
        ],
        [
          'return Ops.RATE + this.rate;',
          { top: 'export const wire = () => operators(Ops);', members: 'static RATE = 1; rate = 2;' },
        ],
      ],
    ));

  describe('giving up only on the records that need it', () =>
    cases(
      [1],
      [
        'if (s.qty === 1) throw new Error("one"); return s.qty;',
        'if (s.qty === 1) console.assert(true, s.code); out.add(s);',
        'return s.qty === 1 ? lib.use(s.code) : s.qty !== 1 || Math.random();',
        'switch (s.qty) { case 0: let y: any; case 1: return (y = 2); }',
        ['return check(s.qty);', 'let bad = 0; function check(n: number) { if (n === 1) bad++; return n; }'],
      ],
    ));

  describe('giving up on what is not provably free of effects', () =>
    cases(SAMPLES, [
      'try { return 1; } finally { s.qty++; }',
      'return Date.now();',
      'const M = Math; return M.random();',
      'return Math["random"]();',
      'return typeof s.note;',
      's[s.code as "note"] = "";',
      'var n = 1; return n;',
      'const { qty, ...rest } = s; return { qty: 1, ...rest };',
      'const { qty, ...rest } = s; const copy = { ...rest }; return { ...new Total(), ...copy };',
      'const { qty, ...rest } = s; return rest.hasOwnProperty("qty");',
      'const [first] = new Set([1]); return first;',
      'return { get n() { return 1; } }.n;',
      'return { n: 1, f() { return this.n; } }.f();',
      'const fs = []; for (let i = 0; i < 2; i++) fs.push(() => i); return fs[0]();',
      'const m = new Map([[1, 1]]); m.set(2, 2); return m.size;',
      'const word = /b/g; return [word.test(s.code), word.test(s.code)];',
      'return Object.freeze({ n: 1 });',
      ['return WORD.test(s.code);', 'const WORD = /b/g;'],
      ['return rate;', 'let rate = 1; export function set() { rate = 2; }'],
      [
        'return T[0].n;',
        { top: 'import { T } from "./other"; for (const t of T) t.n++;', other: 'export const T = [{ n: 1 }];' },
      ],
      ['return T.inner.n;', 'const inner = { n: 1 }, T = { inner }; inner.n++;'],
      ['return T.length;', 'const T = [1]; lib.use({ T });'],
      [
        'return T.length;',
        { top: 'const T = [1];', members: '@Update other(s: Sale) { const all = T; all.push(1); }' },
      ],
      ['return next();', 'const next = ((n) => () => n++)(0);'],
      ['return SEED;', 'const SEED = Math.random();'],
      ['return DAY;', 'const DAY = BatchContext.get("day");'],
      ['return Math.round(1);', 'export const patch = () => { Math.round = () => 0; };'],
      ['return this.n;', { members: 'n = 1; constructor() { this.n = 2; }' }],
      ['return this.n;', { members: 'n: number; constructor() { this.n = 1; this.n = 2; }' }],
      ['return this.n;', { members: 'n?: number; constructor() { if (lib.use()) this.n = 2; }' }],
      ['return this.n;', { members: 'n?: number; constructor() { if (lib.use()) return; this.n = 2; }' }],
      ['return this.n;', { members: 'n: number; constructor(n = 3) { this.n = n; }' }],
      [
        'return this.n;',
        { members: 'n: number; constructor() { this.n = 1; } @Update other(s: Sale) { this.n = 2; }' },
      ],
      [
        'return this.a;',
        { members: 'a: number; b: number; constructor() { this.a = this.f(); this.b = 1; } f() { return this.b; }' },
      ],
      ['return this.a;', { members: 'b: number; a = this.f(); constructor() { this.b = 1; } f() { return this.b; }' }],
      ['return this.all.length;', { members: 'all: number[]; constructor() { this.all = []; this.all.push(1); }' }],
      [
        'return this.n;',
        {
          top: 'class B { n?: number; constructor() { this.n = 1; } }',
          base: 'B',
          members: 'override n?: number = undefined;',
        },
      ],
      ['return this.n;', { members: 'n = 1; @Update other(s: Sale) { lib.use(this); }' }],
      ['return this.early;', { members: 'early = this.read(); late = 1; read() { return this.late; }' }],
      [
        'return this.twice;',
        { top: 'class B { rate = 1; twice = 2 * this.rate; }', base: 'B', members: 'override rate = 5;' },
      ],
      ['return this.f();', { members: '@lib.Timed f() { return 1; }' }],
      ['return this.f();', { members: 'f() { return 1; } static { Ops.prototype.f = () => 2; }' }],
      ['return this.f();', { members: '@Sequential f() { return 1; }' }],
      ['return [1].map(this.f);', { members: 'n = 1; f() { return this.n; }' }],
      ['return new Box();', 'class Box { n = 1; constructor() { this.n++; } }'],
      ['return TAX.rate;', 'class Tax { constructor(readonly rate = 1) {} } const TAX = new Tax(2);'],
    ]));

  check(
    'takes the method as the class in use has it',
    project(
      `class B { @Extract run(${PARAMETERS}) { return 1; } } export class Ops extends B { override run(s: Sale) { return s.qty; } }`,
    ),
    [],
  );

  const two = operator('s: Sale', 'return twice(s.qty) + ONE[0];', {
    top: 'const ONE = [1], twice = (s: number) => 2 * s;',
    members: '@Update other(s: Sale) { return twice(s.qty); }',
  });
  it('gives each of two methods the helpers that it uses', () => {
    const { analyser, owner } = two();
    const lowered = owner.members.map((method) => analyser.lower(owner, method as never));
    expect(lowered.map(({ constants }) => Object.keys(constants))).to.deep.equal([['twice'], ['twice', 'ONE']]);
    expect(lowered.map((method) => interpret(method)(sale(2)))).to.deep.equal([4, 5]);
  });

  const open = operator('s: Sale', 's.qty += STEP; if (!s.code) { throw new Error(UNUSED.join()); }', {
    top: 'const STEP = 2, UNUSED = [1];',
  });
  it('keeps plans small', () => {
    const { analyser, owner, method } = open();
    const field = (name) => ({ kind: 'member', object: { kind: 'variable', name: 's' }, name });
    const sum = { kind: 'binary', operator: '+', left: field('qty'), right: { kind: 'literal', value: 2 } };
    const body = [
      { kind: 'evaluate', value: { kind: 'assign', target: field('qty'), value: sum } },
      {
        kind: 'if',
        test: { kind: 'unary', operator: '!', operand: field('code') },
        yes: [{ kind: 'return', value: { kind: 'opaque', reason: 'throw' } }],
        no: [],
      },
    ];
    expect(analyser.lower(owner, method)).to.deep.equal({
      entry: { kind: 'function', parameters: ['s'], body },
      constants: {},
    });
  });
});

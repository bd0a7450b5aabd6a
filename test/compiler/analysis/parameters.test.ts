import { expect } from 'chai';
import { type Around, operator } from './project.js';

const SIGNATURES = {
  record: 's: Sale, out: Result<any>',
  list: 'xs: List<Sale>, out: Result<any>',
  group: 'g: Group<Sale>, out: Result<any>',
  groupView: 'v: GroupView<Sale>, out: Result<any>',
};

/** Each case is a body, the facts expected of the first parameter, and the code around the method. */
function cases(role: keyof typeof SIGNATURES, table: [string, object, Around?][]) {
  for (const [body, expected, around] of table) {
    const open = operator(SIGNATURES[role], body, around);
    it(`${body} ${Object.values(around ?? {}).join(' ')}`, () => {
      const { analyser, owner, method } = open();
      const [facts, result] = analyser.analyse(owner, method, [role, 'result']).parameters;
      const { reads, writes, forwardedTo, preservedIn, orderedIn, streamable, aggregates } = facts!;
      expect(result).to.equal(undefined);
      expect({
        reads: String(reads),
        writes: writes === 'all' ? writes : String(writes.map(({ field }) => field)),
        types: writes === 'all' ? writes : writes.map(({ value }) => value),
        to: String(forwardedTo),
        kept: Object.fromEntries(preservedIn.map(({ destination, fields }) => [destination, fields])),
        streamable,
        ordered: orderedIn.map(({ except }) => except),
        certain: writes === 'all' ? writes : String(writes.filter(({ certain }) => certain).map(({ field }) => field)),
        aggregates: aggregates?.map((each) => Object.values(each).join(' ')).sort(),
      }).to.deep.include(expected);
    });
  }
}

const LOST = { reads: 'all', writes: 'all', kept: {} };
const only = (reads: string, writes = '', to = '') => ({ reads, writes, to });

describe('a read in code that is reached in a roundabout way', () => {
  const QTY = '(s: Sale) => s.qty';
  const TABLE = `const table = { a: ${QTY} };`;
  const ROUTES = [
    ['tag`a ${s}`;', 'const tag = (parts: TemplateStringsArray, s: Sale) => parts.map(() => s.qty);'],
    ['tag`a ${s}`;', 'const tag = (parts: TemplateStringsArray, s: Sale) => parts.raw.map(() => s.qty);'],
    ['table[Action.delete](s);', `enum Action { delete = "a" } ${TABLE}`],
    ['table[Kind.A](s);', `enum Kind { A = "a" } namespace Kind { export const n = 1; } ${TABLE}`],
    ['[Money].map((type) => type.of(s));', `class Money {} namespace Money { export const of = ${QTY}; }`],
    ['table["a".match(/(?<filter>a)/)!.groups!.filter as "a"](s);', TABLE],
    ['settings.tiers.map(() => s.qty);', 'const settings: any = {}; lib.use(settings);'],
    ['tiers[0].map(() => s.qty);', 'const tiers: number[][] = []; lib.use(tiers);'],
    ['for (const field of fields) s[field];', 'const fields = new Set<"qty">(); lib.use(fields);'],
    ['for (const [field] of fields) s[field];', 'const fields = new Map<"qty", 1>(); lib.use(fields);'],
    ['Rules.of(s);', 'class Rules { declare static of: (s: Sale) => number } lib.use(Rules);'],
    [
      '[s].total();',
      'declare global { interface Array<T> { total(): number } } Array.prototype.total = function () { return this[0].qty; };',
    ],
    [
      '([s] as any).sum();',
      'Object.defineProperty(Array.prototype, "sum", { value(this: Sale[]) { return this[0].qty; } });',
    ],
    ['new Sales(s, s)[0].qty;', 'class Sales extends Array<Sale> {}'],
    ['new (Old as any)().of(s);', `function Old() {} Old.prototype.of = ${QTY};`],
    [
      'new Rule().of(s);',
      `const Swap = (_: unknown) => class { of = ${QTY}; }; @Swap class Rule { of(_: Sale) { return 0; } }`,
    ],
    [
      'new Rule().of(s);',
      `const Swap = (..._: unknown[]) => ({ get: () => ${QTY} }); class Rule { @Swap of(_: Sale) { return 0; } }`,
    ],
    ['rule.apply(s);', `const rule = Object.assign(() => 0, { apply: ${QTY} });`],
    ['rule.call(s);', `function rule() {} rule.call = ${QTY};`],
    ['([s].valueOf() as Sale[])[0].qty;', ''],
    ['Object.fromEntries([[{ toString: () => `${s.qty}` }, 1]]);', ''],
  ];
  for (const [body, top] of ROUTES) {
    const open = operator(SIGNATURES.record, body, { top });
    it(`${body} ${top}`, () => {
      const { analyser, owner, method } = open();
      const [facts] = analyser.analyse(owner, method, ['record', 'result']).parameters;
      expect(String(facts!.reads)).to.be.oneOf(['qty', 'all']);
    });
  }
});

describe('the fields that a method reads and writes', () => {
  cases('record', [
    ['s.qty = s.code.length;', only('code', 'qty')],
    ['s.qty += 1; s.big++; s.note ??= "";', only('big,note,qty', 'qty,big,note')],
    ['const t = s; const u = s.qty ? t : null; u!.note = t.code;', only('code,qty', 'note')],
    ['const { code, price: { sign }, note = s.day } = s;', only('code,day,note,price')],
    ['({ a: s.note, b: [s.qty] } = { a: s.code, b: [1] });', only('code', 'note,qty')],
    ['for (s.code of ["a"]);', only('', 'code')],
    ['delete (s as any).note; return "qty" in s;', only('qty', 'note')],
    ['s["qty"] = s[KEY].length;', only('code', 'qty'), { top: 'const KEY = "code";' }],
    ['for (const f of ["code", "note"] as const) s[f] = "";', only('', 'code,note')],
    [
      'set(s, get(s));',
      only('code', 'note'),
      {
        top: 'import { get, set } from "./other";',
        other: 'export const get = ({ code }: Sale) => code; export function set(s: Sale, v: string) { s.note = v; }',
      },
    ],
    [
      'o.default(s);',
      only('code'),
      { top: 'import * as o from "./other";', other: 'export default function (s: Sale) { return s.code; }' },
    ],
    [
      'this.a(s, 3);',
      only('qty'),
      { members: 'a(s: Sale, n: number): number { return n ? this.a(s, n - 1) : s.qty; }' },
    ],
    [
      'this.a(s);',
      only('code,qty'),
      {
        top: 'class B { a(s: Sale) { this.b(s); } b(s: Sale) { s.note; } c(s: Sale) { s.qty; } }',
        base: 'B',
        members: 'override b(s: Sale) { s.code; super.c(s); }',
      },
    ],
    [
      'RULES.forEach((r) => r.test(s));',
      only('code,qty'),
      { top: 'const RULES = [{ test: (s: Sale) => s.qty > 0 }, { test(s: Sale) { return !s.code; } }];' },
    ],
    [
      'new Box(s).size;',
      only('qty'),
      { top: 'class Box { constructor(private s: Sale) {} get size() { return this.s.qty; } }' },
    ],
    ['const o = { set it(v: Sale) { v.qty = 1; } }; o.it = s;', only('', 'qty')],
    [
      'f.call(s); g.apply(null, [s]); g.bind(null, s)();',
      only('code', 'qty'),
      { top: 'function f(this: Sale) { return this.code; } function g(s: Sale) { s.qty = 1; }' },
    ],
    ['f(s);', only('', 'qty'), { top: 'function f(_: Sale) { arguments[0].qty = 1; }' }],
    ['f(1, ...[s]);', only('code'), { top: 'function f(_: number, ...all: Sale[]) { return all[0].code; }' }],
    ['f(s as any);', only('', 'qty'), { top: 'function f(n: number): void { (n as any).qty = 1; }' }],
    ['tag`a${s}`;', only('code'), { top: 'const tag = (_: unknown, s: Sale) => s.code;' }],
    [
      'for (const x of twice(s)) x.qty = 1;',
      only('', 'qty'),
      { top: 'function* twice(s: Sale) { yield s; yield* [s]; }' },
    ],
    [
      'for (const x of new Bag(s)) x.qty = 1;',
      only('', 'qty'),
      { top: 'class Bag { constructor(readonly s: Sale) {} *[Symbol.iterator]() { yield this.s; } }' },
    ],
    ['try { throw s; } catch (e) { (e as Sale).qty = 1; }', { writes: 'qty' }],
    ['let a: any = 0, b: any = 0; for (let i = 0; i < 2; i++) { a.qty; a = b; b = s; }', only('qty')],
    ['const copy = { ...s }; copy.qty = copy.code.length;', only('code')],
    ['Report.info(`${s.code}`); if (!s.note) throw new Error(s.day.toString());', only('code,day,note')],
    ['return PlainDate.from(s as any);', only('all')],
    ['return s[s.code as "note"];', only('all')],
    ['s[s.code as "note"] = "";', only('code', 'all')],
    ['JSON.stringify({ wrapped: [s] });', only('all')],
    ['Object.keys(s);', only('all')],
    ['for (const key in s) key;', only('all')],
    ['s.hasOwnProperty("qty");', only('all')],
    ['Object.assign(s, { qty: 1 });', { writes: 'all' }],
    ['Reflect.set(s, "qty", 1);', LOST],
    ['lib.use(s);', LOST],
    ['Reflect.get(s, "qty");', { reads: 'all' }],
    ['Reflect.apply((x: Sale) => x.qty++, null, [s]);', LOST],
    [
      'new Mine(s).feed(1);',
      LOST,
      { top: 'class Mine extends lib.Base { constructor(readonly s: Sale) { super(); } }' },
    ],
    ['lib.table.set("a", [s as any]);', LOST],
    ['(lib.use() as Sale[]).push(s);', LOST],
    ['Promise.resolve(s);', LOST],
    ['new Proxy(s, {}).qty;', LOST],
    ['s.code.replace(/a/, () => (s.note = s.day.toString()));', only('code,day', 'note')],
    ['s.code.split(" ").map((word) => ({ word, s })).forEach((w) => w.s.qty++);', only('code,qty', 'qty')],
    [
      'HANDLERS[s.code](s);',
      only('code,day', 'qty'),
      { top: 'const HANDLERS: Record<string, (s: Sale) => unknown> = { a: (s) => s.day, b: (s) => (s.qty = 1) };' },
    ],
    ['BY.get(s.code)?.(s);', only('code,day'), { top: 'const BY = new Map([["a", (s: Sale) => s.day]]);' }],
    [
      'pipe(a, b)(s);',
      only('code', 'qty'),
      {
        top: 'const pipe = (...fs: any[]) => (x: Sale) => fs.reduce((v, f) => f(v), x), a = (s: Sale) => (s.code, s), b = (s: Sale) => (s.qty = 1);',
      },
    ],
    ['const o = { s }; const { s: t } = { ...o }; t.qty = 1;', only('', 'qty')],
    ['const f = ({ t = s } = {}) => t.qty; f();', only('qty')],
    ['class Local { n = s.qty; static m = s.code; } new Local();', only('code,qty')],
    ['const o: any = {}; o[Math.random()] = s; o.a.qty = 1;', only('', 'qty')],
    ['const o = { 0: s }; o[0].qty = 1;', only('', 'qty')],
    ['Array.from({ length: 1, 0: s })[0].qty = 1;', only('', 'qty')],
    ['new Map([[s, 1]]).forEach((_, key) => (key.qty = 1));', only('', 'qty')],
    ['const m = new Map<Sale, 1>().set(s, 1); for (const [key] of m) key.qty = 1;', only('', 'qty')],
    ['Object.entries({ s }).forEach(([, v]) => (v.qty = 1));', only('', 'qty')],
    ['const g = (function* () { const got: Sale = yield; got.qty = 1; })(); g.next(); g.next(s);', LOST],
    ['lib.use({ get inner() { return s; } });', LOST],
    ['lib.use(() => s.qty);', LOST],
    ['new lib.Cache().set("a", [s]);', LOST],
    ['eval("s.qty = 1");', LOST],
    ['this.last = s;', LOST, { members: 'last?: Sale;' }],
    ['this.last = { ...s };', LOST, { members: '@PerThread last?: Sale;' }],
    ['later.push(() => s.qty);', LOST, { top: 'const later: unknown[] = [];' }],
    ['(globalThis as any).kept = s;', LOST],
    ['this.f(s);', LOST, { members: '@lib.Timed f(s: Sale) {}' }],
    [
      'this.f(s);',
      only('code,qty'),
      {
        top: 'const Wrap = (_: any, __: any, d: any) => { const f = d.value; d.value = (s: Sale) => s.code + f(s); };',
        members: '@Wrap f(s: Sale) { return s.qty; }',
      },
    ],
    [
      's.qty = 1.5; s.note = null; s.code = s.qty ? "a" : "b"; s.price = Decimal.ONE; s.qty = s.qty;',
      {
        types: [
          { type: 'number', nullable: false },
          { type: 'null', nullable: true },
          { type: 'string', nullable: false, values: ['a', 'b'] },
          { type: 'decimal', nullable: false },
          { type: 'int', nullable: false },
        ],
      },
    ],
  ]);

  cases('list', [
    ['for (const x of xs) x.qty = xs.length + xs[0].code.length;', only('code', 'qty')],
    ['xs.filter((x) => x.qty).map((x) => ({ x })).find(({ x }) => x.code)!.x.note = "";', only('code,qty', 'note')],
    ['xs.reduce((a, b) => (a.qty > b.qty ? a : b)).code;', only('code,qty')],
    ['xs.reduce((sum, x) => sum.plus(x.price), Decimal.ZERO);', only('price')],
    ['xs.some((_, i, all) => all[i].code);', only('code')],
    ['for (const x of [...xs].sort((a, b) => a.qty - b.qty)) out.add(x);', only('qty', '', '1')],
    ['const all: Sale[] = []; xs.forEach((x) => all.push(x)); all.pop()!.qty = 0;', only('', 'qty')],
    ['Array.from(xs, (x) => [x]).flat().concat(xs).flatMap((x) => [x]).at(0)!.code;', only('code')],
    [
      'const by = new Map<string, Sale[]>(); for (const x of xs) by.set(x.code, [...(by.get(x.code) ?? []), x]); for (const [, g] of by) g.forEach((x) => out.add(x));',
      only('code', '', '1'),
    ],
    [
      'const by: Record<string, Sale> = {}; for (const x of xs) by[x.code] = x; Object.values(by).map((x) => x.qty);',
      only('code,qty'),
    ],
    ['for (const [i, x] of xs.entries()) x.qty = i;', only('', 'qty')],
    ['xs[Symbol.iterator]().next().value!.qty = 1;', only('', 'qty')],
    ['xs.forEach(out.add, out);', only('', '', '1')],
    ['Array.prototype.forEach.call(xs, (x: Sale) => x.code);', only('code')],
    ['const [first, ...rest] = xs; first.code; rest[0].qty;', only('code,qty')],
    ['xs.join();', only('all')],
    ['lib.each(xs, (x) => x.qty);', LOST],
    ['(xs as Sale[]).reverse();', LOST],
  ]);

  cases('groupView', [['return v.find("a").map((x) => x.qty)[0] + [...v][0].code;', only('code,qty')]]);
});

describe('where records go, and what they keep', () => {
  const all = { except: [] };
  cases('record', [
    ['out.add(s); return s;', { ...only('', '', '1,return'), kept: { 1: all, return: all } }],
    ['out.add(s); s.qty = 1;', { kept: { 1: { except: ['qty'] } } }],
    ['return { extra: "", ...s, qty: 1 };', { to: 'return', kept: { return: { except: ['qty'] } } }],
    ['return { code: s.code, qty: s.qty + 1, note: s.code };', { to: '', kept: { return: { only: ['code'] } } }],
    ['out.add({ ...s }); out.add({ code: s.code });', { kept: { 1: { only: ['code'] } } }],
    ['const r = { ...s }; r.code = ""; return r;', { kept: { return: { except: ['code'] } } }],
    ['s.code = ""; return { code: s.code };', { kept: {} }],
    ['out.add(s); out.add(new Total());', { to: '1', kept: {} }],
    ['return { ...s, ...new Total() };', { to: 'return', kept: {} }],
    ['return { ...s, [s.code]: 1 };', { kept: {} }],
    ['const maybe = s.qty ? s : null; return { ...maybe };', { to: 'return', kept: {} }],
    ['const { qty, ...rest } = s; return rest;', only('qty', '', 'return')],
    ['return Object.assign(new Total(), s);', { ...only('', '', 'return'), kept: {} }],
    ['const r = { code: s.code }; lib.use(r); return r;', { kept: {} }],
    ['return make([s][1]);', { kept: {} }, { top: 'const make = (s: Sale) => ({ ...s });' }],
    ['out.add(s); lib.use(out);', { kept: {} }],
    ['return (this.first ??= { code: s.code });', { kept: {} }, { members: '@PerThread first?: object;' }],
    ['return make(s);', { kept: { return: all } }, { top: 'const make = (s: Sale) => ({ ...s });' }],
  ]);
  cases('list', [
    ['for (const x of xs) out.add({ ...x, qty: 1 });', { kept: { 1: { except: ['qty'] } } }],
    [
      'const a = xs[0], b = xs[1]; out.add({ code: a.code, note: a.note, qty: b.qty });',
      { kept: { 1: { only: ['code', 'note'] } } },
    ],
    ['const first = xs[0]; out.add({ ...first });', { to: '1', kept: {} }],
  ]);
});

describe('whether a list can be streamed', () => {
  cases('list', [
    ['for (const a of xs) for (const b of xs) if (a.qty === b.qty && a !== null) out.add(a);', { streamable: true }],
    ['for (const x of xs) x.qty = xs.length;', { streamable: true }],
    ['for (const x of xs) lib.use(x);', { streamable: true }],
    ['for (const x of xs) x.qty = 1; out.add(xs[0]);', { streamable: false }],
    ['for (const _ of [1, 2]) for (const x of xs) x.qty++;', { streamable: false }],
    ['const f = () => { for (const x of xs) x.qty++; }; f(); f();', { streamable: false }],
    ['for (const x of xs) if (x === xs[0]) out.add(x);', { streamable: false }],
    ['xs.indexOf(xs[1]);', { streamable: false }],
    ['new Set(xs).has(xs[0]);', { streamable: false }],
  ]);
});

describe('whether a write is certain, and so may be an error', () => {
  const touch = { top: 'function touch(r: Sale, inPlace: boolean) { if (inPlace) r.qty = 1; }' };
  cases('record', [
    ['if (s.qty) s.note = "";', { certain: 'note' }],
    ['set(s);', { certain: 'qty' }, { top: 'const set = (r: Sale) => { r.qty = 1; };' }],
    ['(s ?? new Sale()).qty = 1;', { certain: 'qty' }],
    ['let t = s; t.note = ""; t = { ...t }; t.qty = 1;', { writes: 'note', certain: 'note' }],
    ['s = { ...s }; [1].forEach(() => (s.qty = 1));', { writes: '' }],
    ['const [kept, copy] = [s, { ...s }]; copy.qty = kept.qty;', { writes: '' }],
    ['for (const [key, sum] of new Map([[s, { n: 0 }]])) sum.n += key.qty;', { writes: '' }],
    ['let t = s; if (s.qty) t = { ...t }; if (s.qty) t.qty = 1;', { writes: 'qty', certain: '' }],
    ['touch(s, false);', { writes: 'qty', certain: '' }, touch],
  ]);
});

describe('the order of assignments to a variable', () => {
  const written = { writes: 'qty' };
  cases('record', [
    ['let t = new Sale(); for (const _ of [1, 2]) { t.qty = 1; t = s; }', written],
    ['let t = s; t = new Sale(); while (t.qty++) t = s;', written],
    ['for (let t = new Sale(); ; t = s) t.qty = 1;', written],
    ['let t = new Sale(); const f = () => (t.qty = 1); t = s; f();', written],
    ['let t = s; const back = () => (t = s); t = new Sale(); back(); t.qty = 1;', written],
    ['let t = s; f(); t = new Sale(); function f() { t.qty = 1; }', written],
    ['let t = s, f = () => 0; for (const _ of [1, 2]) { t = s; f(); t = new Sale(); f = () => (t.qty = 1); }', written],
    ['let t = s; try { t = lib.use(); } finally { t.qty = 1; }', written],
    ['let t = s; switch (s.code) { case "a": t = new Sale(); case "b": t.qty = 1; }', written],
    ['let t = s; t = (t.qty = 1, new Sale());', written],
    ['let t = new Sale(); for (t of [s]); t.qty = 1;', written],
    ['let t = new Sale(); ({ t } = { t: s }); t.qty = 1;', written],
    [`let t = new Sale(); ${'t = new Sale(); '.repeat(40)} t = s; t.qty = 1;`, written],
    ['const pair = [new Sale(), s]; pair.reverse(); pair[0].qty = 1;', written],
    ['const pair = [new Sale(), s]; pair.shift(); const [first] = pair; first.qty = 1;', written],
    ['const pair = [new Sale()]; pair[0] = s; pair[0].qty = 1;', written],
    ['class Dto { set qty(n: number) {} } Object.assign(new Dto(), s);', { reads: 'all' }],
  ]);
});

describe('whether a list is passed on in order', () => {
  cases('list', [
    ['for (const x of xs) if (x.qty) out.add(x); else out.add({ ...x, qty: 1 });', { ordered: [['qty']] }],
    ['let last; for (const x of xs) { out.add(last ?? x); last = x; }', { ordered: [] }],
    ['let last; for (const x of xs) { out.add({ ...x, ...last }); last = x; }', { ordered: [] }],
    ['const all: any[] = []; for (const x of xs) all.push(() => out.add(x)); all.pop()();', { ordered: [] }],
    ['for (const x of xs.toReversed()) out.add(x);', { ordered: [] }],
    ['for (const x of xs) out.add(x); out.add(new Sale());', { ordered: [] }],
  ]);
});

describe('what a group is asked', () => {
  cases('group', [
    [
      'return { code: g.any("code"), n: g.count(), qty: g.sum("qty") + g.sum("qty"), day: g.max("day") };',
      {
        reads: 'code,day,qty',
        aggregates: ['any code', 'count', 'max day', 'sum qty'],
        kept: { return: { only: ['code'] } },
      },
    ],
    [
      'return { qty: low(g, "qty") };',
      { aggregates: ['min qty'] },
      { top: 'const low = (g: Group<Sale>, f: "qty" | "big") => g.min(f);' },
    ],
    ['g.countDistinct("code");', { reads: 'code', aggregates: undefined }],
    ['g.any(g.any("code") as "qty");', { reads: 'all', aggregates: undefined }],
    ['lib.use(g);', { reads: 'all', aggregates: undefined }],
  ]);
});

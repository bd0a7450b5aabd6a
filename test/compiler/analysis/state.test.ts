import { expect } from 'chai';
import { type Around, operator } from './project.js';

function cases<T>(table: [string, T, Around?][], check: (facts, expected: T) => void) {
  for (const [body, expected, around] of table) {
    const open = operator('s: Sale, names: string[]', body, around);
    it(`${body} ${Object.values(around ?? {}).join(' ')}`, () => {
      const { analyser, owner, method } = open();
      check(analyser.analyse(owner, method, ['record', 'value']), expected);
    });
  }
}

const expectState = ({ state }, expected: string) =>
  expect(state.map(({ writes, scope, name }) => `${writes ? 'writes' : 'reads'} ${scope} ${name}`).join(', ')).to.equal(
    expected,
  );

const top = (code: string) => ({ top: code });
const members = (code: string) => ({ members: code });

describe('a method with state', () => {
  cases(
    [
      ['s.qty = ++this.n;', 'writes instance n', members('n = 0;')],
      ['all.seen.push(s.qty);', 'writes module all', top('const all: any = {}; lib.use(all);')],
      ['all.next();', 'writes module n', top('let n = 0; const all: any = {}; lib.use(all, () => n++);')],
      ['bytes.subarray(1)[0]++;', 'writes module bytes', top('const bytes = new Uint8Array(4);')],
      ['this.#seen.add(s.code);', 'writes instance #seen', members('#seen = new Set<string>();')],
      ['this.deep.a[0].n = 1;', 'writes instance deep', members('readonly deep = { a: [{ n: 0 }] };')],
      ['this.all.push(1);', 'writes instance all', members('all: number[]; constructor() { this.all = []; }')],
      ['this.all.push(1);', 'writes instance all', members('constructor(private all: number[] = []) {}')],
      ['this.next;', 'writes instance n', members('n = 0; get next() { return this.n++; }')],
      ['this.bump();', 'writes instance n', members('n = 0; bump = () => this.n++;')],
      ['this.bump();', 'writes instance n', { top: 'class B { n = 0; bump() { this.n++; } }', base: 'B' }],
      ['const self = this; [self.n] = [1];', 'writes instance n', members('n = 0;')],
      ['Ops.n++;', 'writes module Ops.n', members('static n = 0;')],
      ['(this.constructor as any).n++;', 'writes module Ops.n', members('static n = 0;')],
      [
        'this.bump();',
        'writes instance bump, writes instance n',
        members('n = 0; bump = lib.once(function (this: Ops) { this.n++; });'),
      ],
      ['(this as any)[s.code] = 1;', 'writes instance [computed]'],
      ['this.by[s.code] = 1;', 'writes instance by', members('by: Record<string, number> = Object.create(null);')],
      ['(by[s.code] ??= []).push(1);', 'writes module by', top('const by: Record<string, number[]> = {};')],
      ['f.calls++;', 'writes module f', top('function f() {} f.calls = 0;')],
      ['new Id();', 'writes module Id.last', top('class Id { static last = 0; n = ++Id.last; }')],
      [
        'One.it().n++;',
        'writes module One.made',
        top('class One { static made = new One(); n = 0; static it() { return this.made; } }'),
      ],
      [
        'b();',
        'writes module b',
        top('const make = () => { let n = 0; return () => n++; }, wrap = () => make(), a = wrap(), b = wrap();'),
      ],
      ['bytes.fill(0);', 'writes module bytes', top('const bytes = Buffer.alloc(1);')],
      ['query.append("a", "b");', 'writes module query', top('const query = new URLSearchParams();')],
      ['all["push"](1);', 'writes module all', top('const all: number[] = JSON.parse("[]");')],
      ['names.pop();', 'writes instance names'],
      ['n++;', 'writes module n', top('let n = 0;')],
      ['by[this.constructor.name] = 1;', 'writes module by', top('const by: Record<string, number> = {};')],
      [
        'const o: any = {}; lib.use(o); by[o.key] = 1;',
        'writes module by',
        top('const by: Record<string, number> = {};'),
      ],
      ['return new Row();', 'writes module n', top('let n = 0; class Row { get id() { return n++; } }')],
      ['let t = T; if (s.qty) t = [...t]; t.sort();', 'writes module T', top('const T = [1];')],
      ['Object.groupBy(T, () => "a").a![0].n++;', 'writes module T', top('const T = [{ n: 1 }];')],
      [
        'o.bump();',
        'writes module n',
        { top: 'import * as o from "./other";', other: 'export let n = 0; export function bump() { n++; }' },
      ],
      ['N.n++;', 'writes module n', top('namespace N { export let n = 0; }')],
      [
        'next();',
        'writes module next',
        top('const make = () => { let n = 0; return () => n++; }; const next = make();'),
      ],
      [
        'ids.take();',
        'writes module ids',
        top('class Ids { #n = 0; take() { return this.#n++; } } const ids = new Ids();'),
      ],
      [
        'ids.next();',
        'writes module ids',
        top('function* count() { for (let n = 0; ; ) yield n++; } const ids = count();'),
      ],
      ['for (const x of once) s.qty = x;', 'writes module once', top('const once = [1].values();')],
      ['add(all);', 'writes module all', top('const all: number[] = []; const add = (to: number[]) => to.push(1);')],
      ['all.sort();', 'writes module all', top('const all = "b,a".split(",");')],
      ['all.length = 0;', 'writes module all', top('const all = [1];')],
      ['all.find((x) => x.n)!.n--;', 'writes module all', top('const all = [{ n: 1 }];')],
      ['[...all][0].n--;', 'writes module all', top('const all = [{ n: 1 }];')],
      ['({ ...o }).inner.n++;', 'writes module o', top('const o = { inner: { n: 1 } };')],
      ['by.get("a")!.push(1);', 'writes module by', top('const by = new Map([["a", [0]]]);')],
      ['Object.assign(o, { n: 1 });', 'writes module o', top('const o = {};')],
      ['Reflect.set(o, "n", 1);', 'writes module o', top('const o = {};')],
      ['delete o.n;', 'writes module o', top('const o: { n?: 1 } = {};')],
      ['Array.prototype.push.apply(all, [1]);', 'writes module all', top('const all = [0];')],
      ['add(1);', 'writes module all', top('const all = new Set(); const add = all.add.bind(all);')],
      ['lib.same(all).push(1);', 'writes module all', top('const all = [0];')],
      ['lib.each([1], () => n++);', 'writes module n', top('let n = 0;')],
      ['bump();', 'writes module n', top('let n = 0; const bump = lib.once(() => n++);')],
      ['`${o}`;', 'writes module o', top('const o = { n: 0, toString() { return String(this.n++); } };')],
      ['WORD.test(s.code);', 'writes module WORD', top('const WORD = /a/g;')],
      ['clock.setFullYear(1);', 'writes module clock', top('const clock = new Date();')],
      ['sums[0]++;', 'writes module sums', top('const sums = new Float64Array(1);')],
      ['sums.fill(0);', 'writes module sums', top('const sums = new Float64Array(1);')],
      ['data.items.push(1);', 'writes module data', top('const data = JSON.parse("{}");')],
      ['by.set("a", 1);', 'writes module by', top('class By extends Map<string, number> {} const by = new By();')],
      ['(globalThis as any).n = 1;', 'writes module globalThis'],
      ['this.mine.push(1);', 'writes module all', { top: 'const all = [0];', members: '@PerThread mine = all;' }],
      ['table.get().push(1);', 'writes module table', top('const table = new Shared(() => [0]);')],
      ['table.set([]);', 'writes module table', top('const table = new Shared(() => [0]);')],
      [
        'const alias = Kind; s.qty = alias.n;',
        'reads module n',
        { top: 'class Kind {} namespace Kind { export let n = 0; }', members: '@Update other(s: Sale) { Kind.n++; }' },
      ],
      ['s.qty = n;', 'reads module n', { top: 'let n = 0;', members: '@Update other(s: Sale) { n++; }' }],
      [
        's.qty = all.length;',
        'reads module all',
        {
          top: 'import { all } from "./other";',
          other: 'export const all = [0]; class More { @Update run(s: Sale) { all.push(1); } }',
        },
      ],
      [
        'JSON.stringify(o);',
        'reads module o',
        { top: 'const o = { a: { n: 0 } };', members: '@Update other(s: Sale) { o.a.n++; }' },
      ],
    ],
    expectState,
  );

  const open = operator('s: Sale', 's.qty = total; total += 1;', top('let total = 0;'));
  it('is shown where it declares and changes it', () => {
    const { analyser, owner, method, textAt } = open();
    const [{ declaredAt, usedAt }] = analyser.analyse(owner, method, ['record']).state;
    expect([textAt(declaredAt), declaredAt.line, textAt(usedAt), usedAt.line]).to.deep.equal(['total', 1, 'total', 3]);
    expect(usedAt.column).to.be.greaterThan('@Extract run(s: Sale) { s.qty = total;'.length);
  });
});

describe('a method without state', () => {
  const none = (table: [string, Around?][]) =>
    cases(
      table.map(([body, around]) => [body, '', around]),
      expectState,
    );
  none([
    ['lib.use(OPTIONS).setHours(0);', top('const OPTIONS = { a: 1 };')],
    ['let n = 0; const all: number[] = []; [1].forEach((x) => all.push((n += x)));'],
    ['s.qty = n + this.m + names.length;', { top: 'let n = 1;', members: 'm = 2;' }],
    ['s.qty = this.m;', members('m: number; constructor() { this.m = 2; }')],
    ['[...TIERS].sort().reverse(); TIERS.slice().pop(); TIERS.filter(Boolean).push(1);', top('const TIERS = [2, 1];')],
    [
      'by.get(s.code);',
      top('const by = new Map<string, number>(); function put(k: string) { by.set(k, 1); } put("a");'),
    ],
    [
      'TABLE.get("a"); build().set("b", 2);',
      top('function build() { const m = new Map(); m.set("a", 1); return m; } const TABLE = build();'),
    ],
    ['const next = make(); next();', top('const make = () => { let n = 0; return () => n++; }; const kept = make();')],
    [
      'const sum = { ...ZERO }; sum.n++; Object.assign({}, ZERO).n++; structuredClone(ZERO).n++;',
      top('const ZERO = { n: 0 };'),
    ],
    [
      'const sum = new Sum(); sum.add(1);',
      top('class Sum { n = 0; add(x: number) { this.n += x; } } const unused = new Sum();'),
    ],
    ['s.qty = rate;', top('let rate = 1; export function neverCalled() { rate = 2; }')],
    ['s.qty = o.fixed;', { top: 'const o = { fixed: 1, n: 0 };', members: '@Update other(s: Sale) { o.n++; }' }],
    [
      'this.cache.set(s.code, [1]); this.cache.get("a")!.push(1); this.n++;',
      members('@PerThread cache = new Map<string, number[]>(); @PerThread n = 0;'),
    ],
    [
      'memo.of(s.code);',
      top(
        'class Memo { @PerThread seen: string[] = []; of(k: string) { this.seen.push(k); } } const memo = new Memo();',
      ),
    ],
    [
      'table.get().get("a");',
      top('const table = new Shared(() => { const m = new Map(); m.set("a", 1); return m; });'),
    ],
    [
      'this.t.get()[0];',
      {
        top: 'class T extends Shared<number[]> { override initialValue() { const a = [0]; a.push(1); return a; } }',
        members: 't = new T();',
      },
    ],
    [
      's.code.replace(SPACE, ""); WORD.test(s.code); WORD.exec(s.code)!.shift();',
      top('const SPACE = / /g, WORD = /a/;'),
    ],
    [
      'cache.set("a", 1); cache.parse(s.code).n = 1; lib.use(TIERS);',
      top('const cache = new lib.Cache(), TIERS = [1];'),
    ],
    [
      's.code = money.format(s.qty); money.formatToParts(1).reverse();',
      top('const money = new Intl.NumberFormat("en", { style: "percent" });'),
    ],
    [
      's.day = START.add({ days: 1 }); s.price = RATE.times(2);',
      top('const START = PlainDate.from("2026-01-01"), RATE = Decimal.of("1");'),
    ],
    [
      'throw new Bad(s.code);',
      top('class Bad extends Error { constructor(readonly code: string) { super(code); this.name = "Bad"; } }'),
    ],
    [
      'let node: any = new Tree(); while (node) node = node.child;',
      top('class Tree { child: unknown = Math.random() > 0.5 ? new Tree() : null; }'),
    ],
    ['this.check(s.code);', members('check = lib.use(); n = 0; @Update other(s: Sale) { this.n++; }')],
    ['Object.keys(T).sort(); Object.values(T).reverse(); Object.entries(T).pop();', top('const T = { a: 1 };')],
    ['TIERS.reduce((all, t) => { all.push(t); return all; }, [] as number[][]);', top('const TIERS = [[1]];')],
    [
      'new Set(CODES).add("a"); new Map(PAIRS).delete("a"); Array.from(CODES).sort(); CODES.concat().pop();',
      top('const CODES = ["a"], PAIRS = [["a", 1]] as const;'),
    ],
    [
      'for (const [code, t] of BY) s.code = code + t.n; [...BY.keys()].sort();',
      top('const BY = new Map([["a", { n: 1 }]]);'),
    ],
    ['const r = make(); r.qty = 1;', top('const make = () => new Total(), EMPTY = make();')],
    ['let t = TIERS; t = [...t]; t.sort(); [1].forEach((n) => t.push(n));', top('const TIERS = [2, 1];')],
    [
      'sorted(TIERS);',
      top('const TIERS = [2, 1]; function sorted(all: number[]) { all = all.slice(); return all.sort(); }'),
    ],
    [
      'const sums = new Map(TIERS.map((t) => [t, { n: 0 }])); for (const [t, sum] of sums) sum.n += t.from;',
      top('const TIERS = [{ from: 1 }];'),
    ],
    [
      'const by = new Map<object, number[]>(); by.set(TIERS[0], []); by.forEach((all) => all.push(1)); for (const e of by.entries()) e[1].sort();',
      top('const TIERS = [{ from: 1 }];'),
    ],
    ['const [tiers, found] = [TIERS, [] as number[]]; found.push(tiers[0]);', top('const TIERS = [1];')],
    [
      'Object.groupBy(T, (t) => t.kind).a?.sort(); Map.groupBy(T, (t) => t.kind).get("a")?.pop();',
      top('const T = [{ kind: "a" }];'),
    ],
    [
      'T.reduce((by, t) => { (by[t.kind] ??= { ...ZERO }).n += t.n; return by; }, {} as Record<string, { n: number }>);',
      top('const T = [{ kind: "a", n: 1 }], ZERO = { n: 0 };'),
    ],
    [
      'const o = Object.fromEntries(Object.entries(T).map(([k, t]) => [k, { ...t }])); o.a.n++;',
      top('const T = { a: { n: 1 } };'),
    ],
    [
      'const { a, ...rest } = T; rest.b++; const [, ...tail] = ALL; tail.pop();',
      top('const T = { a: 1, b: 2 }, ALL = [1, 2];'),
    ],
    [
      'new Basket(TIERS).add(1).add(2).lines.sort();',
      top(
        'const TIERS = [1]; class Basket { lines: number[] = []; constructor(readonly tiers: number[]) {} add(n: number) { this.lines.push(n * this.tiers[0]); return this; } }',
      ),
    ],
    [
      's.code = NAMES[Kind.A] + Kind[s.qty] + Object.values(Kind).sort().join();',
      top('enum Kind { A } const NAMES = { [Kind.A]: "a" };'),
    ],
    [
      '[s.code].sort(ORDER.compare); s.code = DAY.format(new Date());',
      top('const ORDER = new Intl.Collator("ja"), DAY = new Intl.DateTimeFormat("en");'),
    ],
    [
      'let t = this.memo.get(s.code); if (!t) this.memo.set(s.code, (t = { tier: TIERS[0], hits: 0 })); t.hits++;',
      {
        top: 'const TIERS = [{ n: 1 }];',
        members: '@PerThread memo = new Map<string, { tier: object; hits: number }>();',
      },
    ],
    [
      'const day = new Date(START); day.setDate(2); const o = JSON.parse(JSON.stringify(T)); o.n++;',
      top('const START = new Date(), T = { n: 1 };'),
    ],
    ['const o = Object.create(T); o.n = 2;', top('const T = { n: 1 };')],
    ['let at: any = lib; while (at) at = at.next.call.call(at);'],
  ]);
});

describe('whether a change of state is certain, and so may be an error', () => {
  cases(
    [
      ['all.push(1);', true, top('const all = [0];')],
      ['(by.get(s.code) ?? []).push(1);', true, top('const by = new Map([["a", [0]]]);')],
      ['(s.qty ? a : b).push(1);', false, top('const a = [0], b = [0];')],
      ['const t = s.qty ? [...all] : all; if (s.qty) t.sort(); all.pop();', true, top('const all = [0];')],
      ['const t = s.qty ? [...all] : all; if (s.qty) t.sort();', false, top('const all = [0];')],
      ['lib.same(all).sort();', false, top('const all = [0];')],
      ['lib.same(o).n = 1;', false, top('const o = { n: 0 };')],
      ['while (WORD.exec(s.code));', false, top('const WORD = /a/g;')],
    ],
    ({ state: [use] }, certain) => expect(use).to.include({ writes: true, certain }),
  );
});

describe('a call that must run in order', () => {
  cases<string | undefined>(
    [
      ['this.next();', 'Ops.next', members('@Sequential next() {}')],
      ['help();', 'Counter.take', top('function help() { return lib.Counter.take(); }')],
      ['[1].map(lib.Counter.take);', 'Counter.take'],
      ['counter.next();', 'Counter.next', top('const counter = new lib.Counter();')],
      ['lib.use(1);', undefined, members('@Sequential next() {}')],
    ],
    ({ sequentialCall }, name) => expect(sequentialCall?.name).to.equal(name),
  );
});

describe('the batch arguments that a method reads', () => {
  cases(
    [
      ['BatchContext.get("b"); BatchContext.require("a", PlainDate); BatchContext.get("b");', 'a,b'],
      [
        'arg(KEY);',
        'a',
        {
          top: 'const KEY = "a", arg = (key: string) => BatchContext.get(key);',
          members: '@Update other(s: Sale) { arg("b"); }',
        },
      ],
      ['const { get } = BatchContext; get("a");', 'a'],
      ['this.day;', 'a', members('day = BatchContext.get("a");')],
      ['path.get();', 'a', top('const path = new Shared(() => BatchContext.get("a"));')],
      ['BatchContext.get(s.code);', 'computed'],
      ['BatchContext.get(names[0]); BatchContext.get(`a${1}`);', 'computed'],
      ['lib.use(BatchContext);', 'computed'],
      ['const BatchContext = new Map(); BatchContext.get("a");', ''],
    ],
    ({ arguments: { keys, computed } }, expected) =>
      expect([...keys.map(({ key }) => key), ...(computed ? ['computed'] : [])].join()).to.equal(expected),
  );
});

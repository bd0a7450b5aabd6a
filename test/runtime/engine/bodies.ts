// Operator bodies, by the type that they give. `r` is a record of the model in lowering.test.ts: its fields with a
// capital second letter, such as `iN`, are nullable. Each is an expression or a block.

/** What the bodies may use. */
export const HELPERS = `
const TAX = Decimal.of('0.08');
const TIERS = [{ from: 100, rate: Decimal.of('0.10') }, { from: 10, rate: Decimal.of('0.050') }];
const NAMES: Record<string, string> = { A: 'alpha', a: 'a name too long to lie in its cell', 12: 'twelve' };
const REGIONS = new Map([['a', 'asia'], ['é', 'europe']]);
const MANY = new Map<number, number>([${Array.from({ length: 20 }, (_, i) => `[${2 * i}, ${i}]`)}]);
const VOWELS = new Set(['a', 'e', 'é']);
const CODE = /^(\\d+)(.*)$/;
enum Level { Low = 1, High = 5 }
function grade(n: number): string { if (n < 0) return 'negative'; for (const tier of TIERS) if (n >= tier.from) return \`from \${tier.from}\`; return ''; }
function half(n: number | null): number | null { if (n === null) return null; if (n % 2 !== 0) return n; return n / 2; }
function clamp(n: number, { low = 0, high }: { low?: number; high: number }): number { return Math.min(Math.max(n, low), high); }
function bump(box: { n: number }): void { box.n++; }
function factorial(n: number): number { return n <= 1 ? 1 : n * factorial(n - 1); }
function same<T>(a: T, b: T): boolean { return a === b; }
function loosely<T>(a: T, b: T): boolean { return a == b; }
function has<T>(items: T[], item: T): boolean { return items.includes(item); }
const twice = (f: (n: number) => number) => (n: number) => f(f(n));
class Tally { count = 0; label = 'none'; }
`;

const each = (names: string, body: (name: string) => string) => names.split(' ').map(body);
const ROUNDINGS = 'ceil floor expand trunc halfCeil halfFloor halfExpand halfTrunc halfEven';

/** Business code. On ordinary data, these must never be handed to the real method. */
// prettier-ignore
export const ORDINARY = {
  Int: [
    'r.i + r.j', 'r.i * r.j', '-r.i', 'r.iN', 'r.iN ?? r.j', 'r.iN || 5', 'r.iN && r.j', 'half(r.i)', 'half(r.iN)', 'r.i + Level.High',
    'r.s.length', 'r.sN?.length', 'r.s.indexOf(r.t)', 'r.d.sign', 'r.d.scale', 'r.d.compare(r.e)', 'Decimal.compare(r.d, r.i)',
    'r.d.round(0, "trunc").toInt()', 'r.day.until(r.end).days', 'r.day.since(r.end).days', 'r.day.compare(r.end)',
    'PlainDate.compare(r.day, r.end)', 'r.day.until(r.end, { largestUnit: "month" }).months', 'r.at.epochMilliseconds',
    ...each('year month day dayOfWeek dayOfYear daysInMonth daysInYear weekOfYear yearOfWeek', (part) => `r.day.${part} + r.time.${part}`),
    ...each('hour minute second millisecond microsecond', (part) => `r.time.${part}`),
    'clamp(r.i, { high: 10 })', 'twice((n) => n + r.j)(r.i)', 'MANY.get(r.i)', 'MANY.size + REGIONS.size', '[3, 4, 5][r.i]', '[3, 4, 5].at(r.i)',
    '{ const n = r.f ? null : MANY.get(r.i); return n ?? -1; }',
    '{ const n = r.f ? null : MANY.get(r.i); return n == null ? -1 : 1; }',
    '{ let n = r.i; const old = n++; n *= 2; return old + --n; }',
    '{ let [a, b] = [r.i, r.j]; [a, b] = [b, a]; return a - b; }',
    '{ const { i, iN: other, j = 3 } = r; return i + (other ?? j); }',
    '{ let n = r.iN; n ??= 4; n ||= 5; n &&= n + 1; return n; }',
    '{ let total = 0; for (let k = 0; k < 9; k++) { if (k === r.i) continue; if (k === r.j) break; total += k; } return total; }',
    '{ let k = 0; outer: while (k < 5) { do { if (++k === r.i) break outer; } while (k % 2); } return k; }',
    '{ switch (r.kind) { case "A": if (r.f) break; case "B": return 2; default: return 3; } return 1; }',
    '{ const a = { n: r.i }; const b = a; b.n++; bump(a); return b.n; }',
    '{ const a = { n: r.i }; const b = { ...a }; b.n++; return a.n + b.n; }',
    '{ const outer = { inner: { n: r.i } }; const copy = { ...outer }; bump(copy.inner); return outer.inner.n; }',
    '{ const tally = new Tally(); if (r.f) tally.count += r.i; return tally.count; }',
    '{ let n = 0; const add = (k: number) => { n += k; }; add(r.i); add(r.j); return n; }',
    '{ const before = r.i; r.i = r.j; return before - r.i; }',
    '{ const field = r.f ? "i" : "j"; return r[field]; }',
    '{ let total = 0; for (const field of ["i", "j"] as const) total += r[field]; return total; }',
    '{ const items: number[] = []; for (let k = 0; k < 4; k++) if (k !== r.i) items.push(k); return items.length + items[2]; }',
    '{ const items = [r.i]; const alias = items; const length = items.length; return length + alias.push(r.j, 1) + items.pop()!; }',
    '{ const items = [1, 2]; let n = 0; for (const item of items) if (n++ < 3) items.push(item); return items.length; }',
    '{ const items = [r.i, r.j, 3]; const some = items.slice(1); const big = items.filter((n) => n > 2); items.reverse(); items.shift(); return some[0] + (big[0] ?? 0); }',
    '{ const parts = r.s.split(/ /); const length = parts.length; parts.pop(); return length; }',
    '{ const lines = [r.i, r.j, 5].map((n) => ({ n, twice: 2 * n })); lines.sort((a, b) => b.n - a.n); return lines[0].twice; }',
    '[r.i, r.j, 2].reduce((a, b) => a * 2 + b)', '[r.i, r.j].findIndex((n, k) => n > k)', '[r.i, r.j, 1].findLast((n) => n > 1)',
    '[r.i, r.j, 1].findLastIndex((n, k) => n > k)', '[r.i, r.j, 1].reduceRight((a, b, k) => a * 2 + b + k, 0)', '[r.i, r.j].indexOf(2)',
    '{ let n = 0; r.s.split(" ").forEach((word, k) => { n += word.length * k; }); return n; }',
    '{ let n = 0; for (const letter of r.s) if (VOWELS.has(letter)) n++; return n; }',
    '{ let n = 0; for (const [key, region] of REGIONS) if (key !== r.s) n += region.length; return n; }',
  ],
  number: [
    ...each('+ - * / % ** & | ^ << >> >>>', (symbol) => `(r.x ${symbol} r.y) + (r.i ${symbol} r.j)`),
    '-r.x', '+r.s', '~r.x', 'r.xN', 'r.xN ?? -0', 'r.i * 0', 'r.f ? NaN : -Infinity', 'r.d.toNumber()', 'r.d.times(0).toNumber()',
    ...each('abs ceil floor round trunc sign sqrt cbrt exp log log2 log10 log1p expm1 sin cos tan atan tanh fround clz32', (name) => `Math.${name}(r.x)`),
    ...each('min max pow hypot atan2 imul', (name) => `Math.${name}(r.x, r.y)`), 'Math.PI * r.x', 'Number.MAX_SAFE_INTEGER - r.i',
    'Number(r.s)', 'Number(r.b)', 'Number(r.iN)', 'parseInt(r.s, 10)', 'parseFloat(r.s)', 'r.s.charCodeAt(0)', 'r.s.charCodeAt(r.x)', 'Number(`${r.x}`)', 'Number(`${r.i}.`)', 'Number(`-0${r.i % 9}`)', 'r.s.indexOf("b")', 'r.s.indexOf("")', 'r.s.codePointAt(1)',
    'r.s.localeCompare(r.t)', 'r.s.lastIndexOf("a")', 'r.s.search(/b/)', 'r.s.split(" ").map(Number)[0]',
  ],
  boolean: [
    ...each('=== !== < <= > >=', (symbol) => `(r.x ${symbol} r.y) !== (r.s ${symbol} r.t) !== (r.b ${symbol} 1n)`),
    'r.s === r.t', 'r.s === ""', 'r.s === "123456789012345"', 'r.s === "1234567890123456"', 'r.sN === r.s', 'r.sN === r.tN', 'r.iN === r.xN',
    'r.sN == null', 'r.dN !== null', 'r.sN === undefined', 'r.sN?.length === undefined', '!r.s', '!r.sN', '!r.xN', '!r.bN', '!r.dN', 'Boolean(r.x)',
    'r.fN', 'r.fN === false', 'r.f && !r.fN', 'r.iN !== null && r.iN > 1', 'r.dayN && r.dayN.isBefore(r.day)', 'r.s.startsWith(r.t)', 'r.s.endsWith(r.t)',
    'r.s.includes(r.t)', 'r.s.startsWith("2", 1)', 'r.s.includes("\\ud83d")', 'CODE.test(r.s)', 'VOWELS.has(r.s)', 'Number.isInteger(r.x)', 'Number.isNaN(r.x)',
    '["a", "12"].includes(r.s)', '[r.x, 1].includes(r.y)', '[r.i, r.j].some((n) => n > 2)', 'TIERS.every((tier) => tier.from > r.i)', 'same(r.s, r.t)',
    ...each('equals lessThan lessThanOrEqual greaterThan greaterThanOrEqual', (name) => `r.d.${name}(r.e) !== r.d.${name}(r.i)`),
    ...each('isZero isNegative isPositive', (name) => `r.d.${name}()`),
    ...each('equals isBefore isAfter', (name) => `r.day.${name}(r.end) !== r.time.${name}(r.end.toPlainDateTime())`),
    'r.at.isAfter(Instant.from("2024-02-29T23:40Z"))', 'r.day.isBetween(r.dayN, r.end)', 'r.day.isBetween(null, r.dayN)', 'r.day.inLeapYear',
    'r.time.isBetween(PlainDateTime.from("2024-02-29T10:00:00.000001"), null)',
  ],
  bigint: ['r.b + 1n', '-r.b', 'r.b * BigInt(r.i)', 'r.bN ?? 0n', 'r.b / 3n', 'r.b >> 2n', 'BigInt.asIntN(8, r.b)', 'r.at.epochMicroseconds', '{ let n = r.b; n++; return n; }'],
  string: [
    'r.s + r.t', 'r.s + r.i', 'r.x + r.s', 'r.sN + r.s', '`${r.s}:${r.sN}`', '`${r.x}${r.b}${r.f}${r.d}${r.dN}`', '`${r.day} ${r.time} ${r.at}`', 'String(r.iN)',
    '`${r.sN! + r.tN!} ${r.sN! + r.i}`', 'r.sN ?? r.t', 'r.sN || r.t', 'r.sN && r.t', 'r.sN?.trim()', 'r.kind',
    ...each('trim trimStart trimEnd toUpperCase toLowerCase normalize', (name) => `r.s.${name}()`),
    'r.s.slice(r.i)', 'r.s.slice(1, -1)', 'r.s.slice(r.i, r.j)', 'r.s.substring(2)', 'r.s.substring(r.i, r.j)', 'r.s.charAt(1)', 'r.s.at(-1)', 'r.s[r.i]',
    'r.s.padStart(17, "0")', 'r.s.padEnd(3)', 'r.s.repeat(2)', 'r.s.concat(r.t)', 'r.s.replace("a", "$&$&")', 'r.s.replace(/\\s+/g, " ")', 'r.s.replaceAll(r.t, "-")',
    'r.s.padStart(r.i % 40, "*")', 'r.s.padEnd(r.i % 40)', 'r.s.padStart(5, "é")', 'r.s.padEnd(6, "ab")', 'String(r.i).padStart(10, "0")', 'r.s.charAt(r.i)',
    ...each('replace replaceAll', (name) => `r.s.${name}("a", "") + r.s.${name}(" ", "東京") + r.s.${name}("12", "a longer text than the cell") + r.s.${name}("", "-")`),
    'r.s.replaceAll("😀", "a")', 'r.s.replaceAll("x y x", "z")', 'r.s.replace(/\\s+/, "_")', 'r.s.replace(/a|b/g, "")', 'r.s.replace(/a*/g, "-")',
    ...each('/\\D/g /[^a-z0-9]+/gi /./g /\\./g /-/g /[\\]a]/g /\\W+/gu /\\b/g /é/g', (pattern) => `r.s.replace(${pattern}, "") + r.s.replace(${pattern}, "é_")`),
    ...each('i x f s day time at', (field) => `r.${field}.toString() + String(r.${field})`), '`${r.iN} ${r.xN} ${r.fN} ${r.dayN} ${r.dN?.negated()} ${r.i / r.j}`',
    'r.s.split(",")[1]', 'r.s.split(" ").at(-1)', 'r.s.split(" ").filter(Boolean).join("_")', 'r.s.split(r.t).join("|")', 'r.s.split(" ", 1)[0]',
    'r.s.split(/[ ,]/).map((word) => word.toUpperCase()).join()', 'r.s.split(" ").sort().join()', 'r.s.split(" ").toReversed().join()',
    '[...r.s].reverse().join("")', '[r.s, ...r.t.split(" "), r.sN].join("/")', '[r.s, r.t].concat(["x"], r.kind).join()', '[r.i, r.j, 10].toSorted().join()',
    '[r.s, r.t].flatMap((text) => text.split(" ")).join()', '[r.x, r.y, 1].sort((a, b) => a - b).join()', '[r.sN, r.t, r.tN].sort().join()',
    '{ const [first, ...rest] = r.s.split(" "); rest.unshift(r.t); return first + rest.join(); }',
    '{ const parts = r.s.split(/ /); const long = parts.filter((part) => part.length > 1); parts.reverse(); return long.join(); }',
    'CODE.exec(r.s)?.[1]', 'r.s.match(CODE)?.[2]', 'r.x.toFixed(2)', 'r.i.toString(16)', 'r.d.toString()', 'r.day.toString()', 'String.fromCharCode(65)',
    'NAMES[r.s] ?? "other"', 'NAMES[r.i]', 'NAMES[r.kind]', 'REGIONS.get(r.s)', 'grade(r.i)', 'BatchContext.get("rate")', 'BatchContext.get(r.s)',
    '{ let text = ""; for (let k = 0; k < 3; k++) text += k === r.i ? r.s : r.t; return text; }',
    '{ let value: string | number = r.s; if (r.f) value = r.i; return `${value}`; }',
  ],
  Decimal: [
    ...each('plus minus times', (name) => `r.d.${name}(r.e)`), 'r.d.times(r.i)', 'r.d.times(r.x)', 'r.d.plus(r.b)', 'r.d.times(0.1).plus(2n)',
    ...each(ROUNDINGS, (mode) => `r.d.round(1, "${mode}").plus(r.d.dividedBy(-7, 2, "${mode}"))`),
    'r.e.isZero() ? null : r.d.dividedBy(r.e, 4, "halfEven")', 'r.d.round(Math.abs(r.i % 30) % 5, r.f ? "ceil" : "floor")',
    'Decimal.of(`${r.d}`)', 'Decimal.of(`00${Math.abs(r.i)}.50`)', 'r.d.negated()', 'r.d.abs()', 'r.d.withoutTrailingZeros()', 'r.dN', 'r.dN?.times(TAX)', 'r.dN ?? Decimal.ZERO', 'Decimal.of(r.i)', 'Decimal.of(r.x)',
    'Decimal.of(r.b)', 'Decimal.fromParts(r.i, 2)', 'Decimal.min(r.d, r.e, 1)', 'Decimal.max(r.d, r.e)', 'Decimal.sum(r.d, r.e, r.i)',
    'Decimal.sum([r.d, r.e].map((d) => d.times(2)))', '[r.d, r.e, Decimal.ONE].sort(Decimal.compare)[1]', 'r.d.times(BatchContext.require("rate", Decimal))',
    'TIERS.find((tier) => r.i >= tier.from)?.rate.times(r.d)', 'TIERS[r.i]?.rate', 'r.f ? TAX : Decimal.ONE',
    '{ let total = Decimal.ZERO; for (const tier of TIERS) total = total.plus(tier.rate.times(r.d)); return total; }',
    '{ const best = r.f ? { d: r.d } : { d: r.e }; return best.d; }',
  ],
  PlainDate: [
    ...each('days weeks months years', (unit) => `r.day.add({ ${unit}: r.i })`), 'r.day.subtract({ days: r.i })', 'r.day.subtract({ months: r.i })',
    'r.day.add({ months: 1, days: -1 })', 'r.day.with({ day: 31 })', 'r.time.toPlainDate()', 'r.dayN ?? r.day', 'r.at.toPlainDate("+09:00")',
    'PlainDate.from({ year: r.day.year, month: 4, day: 1 })', 'PlainDate.from("2026-04-01")', 'PlainDate.from(`${r.day}`)', 'PlainDate.from(`${r.day}`.replaceAll("-", ""))', 'r.day.add(r.day.until(r.end))',
  ],
  PlainDateTime: ['PlainDateTime.from(`${r.time}`)', 'PlainDateTime.from(`${r.day}`)', 'r.time.add({ minutes: r.i })', 'r.time.with({ hour: 0 })', 'r.day.toPlainDateTime({ hour: 9 })', 'r.f ? r.time : null', 'r.at.toPlainDateTime("-03:30")'],
  Instant: ['Instant.from(`${r.at}`)', 'r.at.subtract({ seconds: r.i })', 'r.time.toInstant("+09:00")', 'Instant.fromEpochMilliseconds(r.i)', 'r.f ? r.at : null'],
};

/** These may be handed over, but must give the same results. */
// prettier-ignore
export const AWKWARD = {
  Int: [
    'Level[Level.High].length', 'Level["High"] + r.i',
    'Decimal.of(r.s).sign', 'PlainDate.from(`${r.day}`.replaceAll("-", "/")).day', 'PlainDate.from(`${r.time}`).day', 'PlainDateTime.from(`${r.at}`).day',
    'Instant.from(`${r.time}`).epochMilliseconds', 'PlainDate.from(`${r.day.year}-02-29`).day', 'r.s.padStart(r.x % 99).length',
    'r.x', 'r.i / r.j', 'r.iN! + 1', 'r.d.toInt()', 'r.sN!.length', 'factorial(r.i % 6)', 'r.s as unknown as number',
    '{ if (r.i < 0) throw new RangeError(`negative: ${r.s}`); return r.i; }',
    '{ try { return r.d.toInt(); } catch { return -1; } }',
    '{ const [a, b] = [{ n: 1 }, { n: 2 }]; (r.f ? a : b).n = r.i; return a.n; }',
    '{ const a = { n: 1 }; const chosen = r.f ? a : { n: 2 }; a.n = r.i; return chosen.n; }',
    '{ let last = { n: 0 }; let total = 0; for (const k of [1, 2]) { const next = { n: k }; bump(last); total += last.n; last = next; } return total; }',
    '{ const a = { n: 1 }; const items = [a]; items.push(a); a.n = r.i; return items[1].n; }',
    '{ const items = [r.i, r.j].map((n) => ({ n })); items.forEach(bump); return items[0].n; }',
    '{ const a = { n: 1 }; const items: unknown[] = r.s.split(/ /); items.push(a); a.n = 5; return (items.at(-1) as typeof a).n; }',
    '{ const inner = [1]; const items: unknown[] = r.s.split(/ /); items.push(inner); (items.at(-1) as number[]).push(2); return inner.length; }',
    '{ const items = [1, 2, 3]; let n = 0; items.forEach((item) => { n += item; if (r.f) items.pop(); else if (n < 9) items.push(1); }); return n; }',
    '{ const items = [[r.i], [r.j]]; items[0].push(1); return items.flat().length; }',
    '{ const seen = new Set<number>(); seen.add(r.i).add(r.j); return seen.size; }',
  ],
  boolean: [
    'r.iN! < r.j', 'r.iN! == (r.s as unknown)', 'same(r.d, r.d)', 'loosely(r.d, r.d)', 'has([r.d], r.d)', 'same(r, r)', 'typeof r.sN === "string"',
    '{ const [a, b] = [r.d, r.d].map((d) => (r.f ? d : r.s)); return same(a, b); }',
    '{ const items = r.s.split(/ /).map(() => r.day); return has(items, items[0]); }',
  ],
  string: [
    'r.s.slice(r.x)', 'r.s.substring(r.x, r.y)', 'r.s + "\\ud800"', '(r.s + "\\ud83d" + "\\ude00")', '`${[r.i, r.s]}`', '`${NAMES[r.s]}`', 'JSON.stringify(r.s)',
    'r.s.replace(/a/g, (found) => found + r.t)', '[r.sN ?? undefined, r.t, "b"].sort((a, b) => b!.length - a!.length).join()', '[r.sN ?? undefined, "zz"].sort().join()',
    '[r.i, r.j, 1].sort(() => -1).join()', '{ const text = r.s; return text.split("").reverse().join(""); }', '([] as string[]).reduce((a, b) => a + b)',
    'r.s.split(" ").filter((word) => word > "b").reduce((a, b) => a + b)',
  ],
  Decimal: [
    'r.d.dividedBy(r.e, 2, "trunc")', 'r.d.round(r.i % 40, "floor")', 'r.d.round(2, r.s as "ceil")', 'r.d.times(r.e).times(r.e).times(r.e)', 'Decimal.of(r.s)',
    'r.d.plus(r.dN!)', 'r.d.plus(r.iN!)', 'r.d.round(25, "ceil")', 'r.d.plus(Decimal.of("0.00000000000000000000001"))', 'r.d.plus(r.day as never)', 'r.d.plus(r.f as never)',
  ],
  PlainDate: ['r.day.add({ days: r.x })', 'r.day.add({ months: r.iN! })', 'PlainDate.from(r.s)', 'r.day.with({ month: r.i })', 'r.time as never'],
  '"A" | "B"': ['r.kind as "A"', 'r.s as "A"', 'r.f ? "A" : ("C" as "B")'],
};

/** Whole operators, as a decorator and what follows the method's name. `m` is a second input. */
const GROUP = '(@Key({ group: ["kind", "f", "s"], order: ["i"] }) rows: List<R>, out: Result<R>): void';
const STREAM = GROUP.replace('List', 'Iterable');

// prettier-ignore
export const ORDINARY_OPERATORS = [
  '@Update (r: R): void { [r.s, r.t] = [r.t, r.s]; [r.d, r.e] = [r.e, r.d]; [r.sN, r.tN] = [r.tN, r.sN]; }',
  '@Update (r: R): void { if (r.f) r.sN = null; else if (r.i > 2) { r.dN = r.d; return; } r.bN = r.b; r.xN = r.x; r.dayN = null; }',
  '@Update (r: R): void { const before = { ...r }; r.s = r.t.trim(); r.t = before.s; const alias = r; alias.f = !r.f; }',
  '@Update (r: R, m: View<R>): void { r.sN = m.find((other) => other.i === r.i)?.s ?? null; }',
  '@Update (r: R, @Key("s") m: GroupView<R>): void { r.i = m.find(r.sN).filter((other) => other.f).length; }',
  '@Convert (r: R): R { const made = new R(); return { ...made, ...r, ...(r.f ? { s: "yes" } : { s: r.t }) }; }',
  '@Convert (r: R): R { return { ...r, ...(r.f && { s: "yes" }), ...(r.i > 2 ? { sN: r.t } : {}) }; }',
  '@Extract (r: R, a: Result<R>, b: Result<R>): void { (r.f ? a : b).add(r); }',
  '@Extract (r: R, a: Result<R>, b: Result<R>): void { let out = a; for (const s of r.s.split(" ")) { out.add({ ...r, s }); out = b; } }',
  '@Extract (r: R, out: Result<R>): void { out.add(r); r.s += "!"; out.add(r); r.d = r.d.times(r.e); out.add(r); }',
  `@GroupSort ${STREAM} { let total = Decimal.ZERO; for (const r of rows) { total = total.plus(r.d); r.e = total; out.add(r); } }`,
  `@GroupSort ${STREAM} { let last: R | undefined; for (const r of rows) { out.add({ ...r, tN: last ? last.t : null }); last = r; } }`,
  `@GroupSort ${GROUP} { let best = rows[0]; for (const r of rows) if (r.d.greaterThan(best.d)) best = r; out.add(best); }`,
  `@GroupSort ${GROUP} { for (const r of [...rows].sort((a, b) => a.d.compare(b.d) || b.j - a.j).slice(0, 3)) out.add(r); }`,
  `@GroupSort ${GROUP} { const kept: R[] = []; for (const r of rows) if (r.j > 0) kept.push(r); while (kept.length > 0) out.add(kept.pop()!); }`,
  `@GroupSort ${GROUP} { rows.filter((r) => r !== rows[0]).map((r) => ({ ...r, s: r.t })).forEach((r) => out.add(r)); }`,
  `@GroupSort ${GROUP} { out.add({ ...rows.at(-1)!, d: Decimal.sum(rows.map((r) => r.d)), t: rows.map((r) => r.t).join() }); }`,
  `@GroupSort ${GROUP} { for (const [k, r] of rows.entries()) out.add({ ...r, i: k }); }`,
  '@Fold (@Key("kind", "t") r: R, right: R): void { r.d = r.d.plus(right.d); r.sN ??= right.sN; if (right.day.isAfter(r.day)) r.day = right.day; }',
];

// prettier-ignore
export const AWKWARD_OPERATORS = [
  `@GroupSort ${STREAM} { for (const r of rows) { out.add(r); if (r.j === 7) out.add({ ...r, t: JSON.stringify(r.t) }); } }`,
  `@GroupSort ${STREAM} { for (const r of rows) out.add(r); for (const r of rows) out.add(r); }`,
  `@GroupSort ${GROUP} { for (const r of rows) r.j = rows.length; for (const r of rows) out.add(r); }`,
  `@GroupSort ${GROUP} { let last: R | undefined; for (const r of rows) { if (last) { last.t = r.t; out.add(last); } last = r; } }`,
  `@GroupSort ${GROUP} { for (const r of rows) { out.add(r); out.add({ ...r, i: r.i + r.j }); } }`,
  '@Extract (r: R, out: Result<R>): void { const made = { ...r }; for (const s of r.s.split(" ")) { made.t += s; out.add(made); } if (r.f) throw new Error("late"); }',
  '@Update (r: R): void { r.s = "changed"; r.d = r.d.times(r.e); r.t = r.s + r.d.toInt(); }',
];

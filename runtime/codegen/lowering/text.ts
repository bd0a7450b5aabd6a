// Text stays bytes for as long as it is only copied, compared, joined, cut or changed in case.
import { INLINE_BYTES, TEXT } from '../../kernel/abi.js';
import { js, type Code } from '../code.js';
import { newArray } from './arrays.js';
import { asInt, booleanValue, box, partsAs, present, read } from './convert.js';
import type { Lowering } from './lowering.js';
import { callReal } from './members.js';
import { allKnown, fold } from './operators.js';
import { formIn, int, known, scalar, type Scalar, type Value } from './values.js';

const cellOf = (low: Lowering, value: Value): Code => partsAs(low, 'text', value)[0];

export function textEquals(low: Lowering, a: Value, b: Value): Code {
  const { cells, heap, gen } = low;
  const cell = cellOf(low, a);
  // Short text has one form, and no half of it spells NaN, so the halves can be compared as doubles.
  if (b.kind === 'known' && Buffer.byteLength(b.value as string) <= INLINE_BYTES) {
    const literal = low.literal(b.value as string) >> 3;
    return js`(${cells.double(cell)} === ${heap.f64[literal]} && ${cells.double(cell, 1)} === ${heap.f64[literal + 1]})`;
  }
  const other = cellOf(low, b);
  const sameHalf = (half: number): Code => js`${cells.double(cell, half)} === ${cells.double(other, half)}`;
  const sameBytes = js`${gen.link(heap.kernel.compareCells)}(${TEXT}, ${cell}, ${other}) === 0`;
  return js`(${cells.word(cell, 3)} < 0 ? ${sameBytes} : ${sameHalf(0)} && ${sameHalf(1)})`;
}

/** The parts as one text, as a template string joins them. */
export function template(low: Lowering, unread: readonly Value[]): Value {
  const parts = unread.filter((part) => part.kind !== 'known' || part.value !== '').map((part) => read(low, part));
  if (allKnown(parts)) return fold(() => parts.map(({ value }) => `${value}`).join(''))!;
  const texts = parts.map((part) => (part.kind === 'known' ? known(`${part.value}`) : part));
  if (texts.every((part) => formIn(part) === 'text')) {
    const join = (a: Code, b: Code): Code => low.invoke(low.heap.kernel.joinText, a, b, low.temporaries.address);
    return scalar('text', texts.map((part) => cellOf(low, part)).reduce(join));
  }
  const strings = parts.map((part) => js`\`\${${box(low, part)}}\``);
  return scalar('boxed', low.gen.const(strings.reduce((a, b) => js`${a} + ${b}`)));
}

export function textMember(low: Lowering, { parts }: Scalar, name: string): Value | undefined {
  return name === 'length' ? int(low.invoke(low.heap.kernel.textLength, parts[0])) : undefined;
}

export function callText(low: Lowering, receiver: Value, name: string, args: readonly Value[]): Value | undefined {
  const { kernel } = low.heap;
  const cell = cellOf(low, receiver);
  const arena = low.temporaries.address;
  /** Where the kernel gives no answer, the real method does. */
  const orReal = (method: unknown, ...rest: (Code | number)[]): Value => {
    const result = low.gen.let(low.invoke(method, cell, arena, ...rest));
    low.gen.if(js`${result} === 0`, () => {
      const real = callReal(low, js`(${box(low, receiver)})[${name}]`, args);
      low.gen.emit(js`${result} = ${cellOf(low, real)};`);
    });
    return scalar('text', result);
  };

  switch (name) {
    case 'trim':
    case 'trimStart':
    case 'trimEnd':
      return orReal(kernel.trimText, Number(name !== 'trimEnd'), Number(name !== 'trimStart'));
    case 'toUpperCase':
    case 'toLowerCase':
      return orReal(kernel.changeCase, (name === 'toUpperCase' ? 'a' : 'A').charCodeAt(0));
    case 'slice':
    case 'substring': {
      const [from = js`0`, to = js`${2 ** 31 - 1}`] = args.map((arg) => asInt(low, arg));
      low.guard(js`(${from} | 0) === ${from} && (${to} | 0) === ${to}`);
      if (name === 'slice') return orReal(kernel.sliceText, from, to);
      return orReal(kernel.sliceText, js`Math.max(0, Math.min(${from}, ${to}))`, js`Math.max(0, ${from}, ${to})`);
    }
    case 'startsWith':
    case 'endsWith':
    case 'includes': {
      if (args.length !== 1 || formIn(present(low, args[0])) !== 'text') return undefined;
      const found =
        name === 'includes'
          ? low.invoke(kernel.containsText, cell, cellOf(low, args[0]))
          : low.invoke(kernel.hasAffix, cell, cellOf(low, args[0]), Number(name === 'endsWith'));
      return booleanValue(low, js`${found} !== 0`);
    }
    case 'split':
      return args.length === 1 ? split(low, cell, args[0]) : undefined;
    default:
      return undefined;
  }
}

function split(low: Lowering, cell: Code, separator: Value): Value | undefined {
  const text = separator.kind === 'known' ? separator.value : undefined;
  if (typeof text !== 'string' || Buffer.byteLength(text) !== 1) return undefined;
  const pieces = low.invoke(low.heap.kernel.splitText, cell, low.temporaries.address, text.charCodeAt(0));
  return newArray(low, {
    kind: 'list',
    length: low.gen.const(low.cells.word(pieces, 0)),
    at: (index) => scalar('text', low.gen.const(js`(${pieces} + 8 + (${index} << 4)) | 0`)),
  });
}

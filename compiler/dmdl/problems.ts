import type { Diagnostic, Span } from '../diagnostics/diagnostic.js';
import type { Name } from './syntax.js';

const CODES = {
  syntax: 'SU7001',
  model: 'SU7002',
  property: 'SU7003',
  type: 'SU7004',
  join: 'SU7005',
  summary: 'SU7006',
  reference: 'SU7007',
};

/** Something in the DMDL that the TypeScript does not carry over. */
export interface Warning {
  readonly at: Span;
  readonly message: string;
}

/** Collects everything that is wrong, so that one run reports it all. */
export class Problems {
  readonly errors: Diagnostic[] = [];
  readonly warnings = new Map<string, Warning>();

  error(kind: keyof typeof CODES, at: Span, message: string, fix?: string): undefined {
    this.errors.push({ code: CODES[kind], at, message, fix });
  }

  /** A property's attributes are met again in each model that includes it, but are reported once. */
  warn(at: Span, message: string): undefined {
    this.warnings.set(JSON.stringify([at, message]), { at, message });
  }

  /** Reports an attribute, whose `mark` is `@`, or one of its elements. */
  lost({ text, at }: Name, mark = ''): undefined {
    this.warn(at, `${mark}${text} is not carried over.`);
  }
}

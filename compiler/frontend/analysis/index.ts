import type ts from 'typescript';
import type { LoweredMethod } from '../../../runtime/plan/lowered.js';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import type { MethodFacts, ParameterRole } from '../../facts.js';

/** Reads method bodies. `owner` is the operator class in use, which may inherit or override what `method` calls. */
export interface Analyser {
  analyse(owner: ts.ClassDeclaration, method: ts.MethodDeclaration, roles: readonly ParameterRole[]): MethodFacts;
  lower(owner: ts.ClassDeclaration, method: ts.MethodDeclaration): LoweredMethod;
  /** Finds operators and collections that would treat a `Decimal` or a date as a mere object. */
  checkValueUse(file: ts.SourceFile): Diagnostic[];
}

export function createAnalyser(_program: ts.Program, _isProjectSource: (file: ts.SourceFile) => boolean): Analyser {
  return {
    analyse: (_owner, _method, roles) => ({
      parameters: roles.map((role) =>
        role === 'result' || role === 'value'
          ? undefined
          : { reads: 'all', writes: 'all', forwardedTo: [], preservedIn: [], streamable: false },
      ),
      state: [],
      arguments: { keys: [], computed: true },
    }),
    lower: () => ({
      entry: {
        kind: 'function',
        parameters: [],
        body: [{ kind: 'return', value: { kind: 'opaque', reason: 'not lowered' } }],
      },
      constants: {},
    }),
    checkValueUse: () => [],
  };
}

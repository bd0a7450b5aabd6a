import { join } from 'node:path';
import { expect } from 'chai';
import ts from 'typescript';
import { checkout, read } from './pages.js';

const HIDDEN = ts.ModifierFlags.NonPublicAccessibilityModifier;

describe('the public names', () => {
  it('each have a doc comment, and so do their methods and the members of classes', () => {
    const { exports } = JSON.parse(read('package.json'));
    const entries = Object.values<{ types?: string }>(exports).flatMap(({ types }) =>
      types ? join(checkout, types) : [],
    );
    const program = ts.createProgram(entries, { module: ts.ModuleKind.NodeNext, lib: ['lib.es2023.d.ts'], types: [] });
    const checker = program.getTypeChecker();

    const isPublic = ({ name, declarations: [declaration] = [] }: ts.Symbol) =>
      declaration?.getSourceFile().fileName.includes('/dist/types/') &&
      !(ts.getCombinedModifierFlags(declaration) & HIDDEN) &&
      !/^(#|__|name$)/.test(name);
    // A field of plain data, such as `RunResult.status`, has a comment only where its name leaves something to say.
    const membersOf = (symbol: ts.Symbol) =>
      [checker.getDeclaredTypeOfSymbol(symbol), checker.getTypeOfSymbol(symbol)]
        .flatMap((type) => (type.isUnion() ? type.types : type))
        .flatMap((type) => type.getProperties())
        .filter((member) => symbol.flags & ts.SymbolFlags.Value || member.flags & ts.SymbolFlags.Method)
        .filter(isPublic);

    const names = entries
      .flatMap((entry) => checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)!)!))
      .map((symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol));
    expect(names.map(({ name }) => name)).to.include.members(['csv', 'TalendDate', 'runBatch', 'JobFlowTester']);

    const bare = [...names, ...names.flatMap(membersOf)]
      .filter((symbol) => symbol.getDocumentationComment(checker).length === 0)
      .filter((symbol) => !symbol.getJsDocTags(checker).some(({ name }) => name === 'internal'))
      .map(
        ({ name, declarations: [{ parent }] }) =>
          `${parent.getSourceFile().fileName.split('/dist/types/')[1]}: ${parent.name?.text ?? ''} ${name}`,
      );
    expect([...new Set(bare)].join('\n')).to.equal('');
  });
});

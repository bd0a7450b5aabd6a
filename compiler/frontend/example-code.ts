import ts from 'typescript';

/** A statement of an example, as JavaScript, and the result that the comment after it states. */
export interface ExampleStatement {
  readonly code: string;
  readonly expected?: string;
}

const transpile = (code: string): ts.TranspileOutput =>
  ts.transpileModule(code, {
    reportDiagnostics: true,
    compilerOptions: { target: ts.ScriptTarget.ES2023, module: ts.ModuleKind.Preserve, removeComments: true },
  });

/** Talend writes the result after a `#`. One within a string leaves the code before it unfinished. */
function withComment(line: string): string {
  const mark = [...line.matchAll(/(?<!\.)#/g)].find(({ index }) => {
    const code = line.slice(0, index);
    return !code.includes(' // ') && transpile(code).diagnostics!.length === 0;
  });
  return mark ? `${line.slice(0, mark.index)}//${line.slice(mark.index + 1)}` : line;
}

/** Throws if the example is not TypeScript. Its imports are left out, since all that it may use is in scope. */
export function statementsOf(example: string): ExampleStatement[] {
  const text = example.split('\n').map(withComment).join('\n');
  const [error] = transpile(text).diagnostics!;
  if (error) throw new SyntaxError(ts.flattenDiagnosticMessageText(error.messageText, ' '));
  const file = ts.createSourceFile('example.ts', text, ts.ScriptTarget.Latest, true);
  return file.statements
    .filter((statement) => !ts.isImportDeclaration(statement))
    .map((statement) => {
      const stated = /^(?:[ \t]*\/\/\s*(?:=>|→|returns\b)?|\s*\/\/\s*(?:=>|→))(.*)/i.exec(text.slice(statement.end));
      if (!stated || !ts.isExpressionStatement(statement)) return { code: transpile(statement.getText()).outputText };
      return { code: transpile(`result = (${statement.expression.getText()})`).outputText, expected: stated[1].trim() };
    });
}

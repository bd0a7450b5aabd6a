import ts from 'typescript';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { decoratorsOf, spanOfName } from './decorators.js';
import { recordTypeOf } from './record-type.js';
import { unwrap } from './signature.js';
import { spanOf } from './span.js';

/** Finds the mistakes under `root` that show without running anything. */
export function checkSource(checker: ts.TypeChecker, root: ts.Node): Diagnostic[] {
  const found: Diagnostic[] = [];
  const visit = (node: ts.Node): void => {
    if (ts.isClassDeclaration(node) && decoratorsOf(checker, node).has('Model'))
      found.push(...recordTypeOf(checker, checker.getTypeAtLocation(node), spanOfName(node)).problems);
    if (ts.isMethodDeclaration(node)) found.push(...checkFlowPart(checker, node));
    if (ts.isVariableDeclaration(node)) found.push(...checkDestructuring(checker, node));
    ts.forEachChild(node, visit);
  };
  visit(root);
  return found;
}

function checkFlowPart(checker: ts.TypeChecker, node: ts.MethodDeclaration): Diagnostic[] {
  if (!decoratorsOf(checker, node).has('FlowPart') || ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Static)
    return [];
  const message = `The flow part '${node.name.getText()}' is not static.`;
  return [{ code: 'SU3012', at: spanOfName(node), message, fix: "Add 'static', and call it on its class." }];
}

/** `Result`s come back by position, so `const [bad, good] = op.sort(…)` type-checks even if it has them swapped. */
function checkDestructuring(checker: ts.TypeChecker, { name, initializer }: ts.VariableDeclaration): Diagnostic[] {
  if (!ts.isArrayBindingPattern(name) || !initializer || !ts.isCallExpression(initializer)) return [];
  const method = checker.getSymbolAtLocation(initializer.expression)?.declarations?.find(ts.isMethodDeclaration);
  const results = (method?.parameters ?? [])
    .filter((parameter) => unwrap(checker, checker.getTypeAtLocation(parameter)).name === 'Result')
    .map((parameter) => parameter.name.getText());

  return name.elements.flatMap((element, position) => {
    if (!ts.isBindingElement(element) || element.dotDotDotToken || position >= results.length) return [];
    const given = element.name.getText();
    if (!results.includes(given) || results[position] === given) return [];
    return {
      code: 'SU3008',
      at: spanOf(element),
      message: `'${given}' receives the output '${results[position]}' of '${method!.name.getText()}'.`,
      fix: `Outputs come in the order of the Result parameters: [${results.join(', ')}].`,
    };
  });
}

import { parametersOf } from './batch.js';
import { lineageOf, ownMetadata } from './metadata.js';

/** Fetches a function that a plan names, such as a parameter's default, from the exports of the batch's bundle. */
export function resolveFunction(
  exports: Readonly<Record<string, unknown>>,
  { className, member, option }: { readonly className: string; readonly member: string; readonly option: string },
): (...parameters: unknown[]) => unknown {
  const optionSets: object[] = lineageOf(exports[className] as object).flatMap((owner) => [
    ...parametersOf(owner).filter(({ key }) => key === member),
    ...[...ownMetadata('import', owner), ...ownMetadata('export', owner)]
      .filter(({ port }) => port === member)
      .map(({ description }) => description.options),
  ]);
  const found = optionSets.map((options) => Reflect.get(options, option)).find((value) => typeof value === 'function');
  if (!found) throw new Error(`The batch's code has no '${option}' function for '${member}'. Compile the batch again.`);
  return found;
}

/** What a batch argument can be read as. */
export type ArgumentType = StringConstructor;

/** The value of an argument of that type. */
export type ArgumentValue<Type extends ArgumentType> = ReturnType<Type>;

export type ArgumentTypeName = 'string';

export const argumentTypeName = (type: ArgumentType | undefined): ArgumentTypeName | undefined =>
  type === String ? 'string' : undefined;

export const parseArgument = (_key: string, text: string, type: ArgumentType): unknown => type(text);

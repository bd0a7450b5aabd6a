import type { FieldType } from './model.js';

export const APP_FORMAT_VERSION = 1;
/** In a compiled app's folder, beside the bundle. */
export const APP_FILE = 'app.json';
/** The name under which the bundle exports the app's class. */
export const APP_EXPORT = 'App';
/** What `sumida run` takes in the place of an app's name to list them all. */
export const LIST_APPS = 'listQuickApps';

/** The options that `sumida run` gives every app. */
export const COMMON_APP_OPTIONS: readonly string[] =
  'h help batchapps config profile variable root mount threads memory log log-level json'.split(' ');

/** A parameter of an app's constructor or of one of its methods. */
export interface AppValue {
  readonly name: string;
  readonly description: string;
  readonly type: FieldType;
  /** The only texts that it takes. */
  readonly choices?: readonly string[];
  readonly optional: boolean;
  /** It takes all the remaining arguments. */
  readonly rest: boolean;
}

export type AppOption = { readonly name: string; readonly method: string; readonly description: string } & (
  | { readonly kind: 'flag' }
  | { readonly kind: 'value'; readonly value: AppValue }
  /** `KEY:VALUE`, passed as two arguments. */
  | { readonly kind: 'pair' }
);

/** The command line of a quick app. */
export interface AppDescription {
  readonly formatVersion: typeof APP_FORMAT_VERSION;
  readonly name: string;
  readonly description: string;
  readonly arguments: readonly AppValue[];
  readonly options: readonly AppOption[];
}

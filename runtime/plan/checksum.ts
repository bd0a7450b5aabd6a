import type { Hash } from 'node:crypto';

/** Loads `node:crypto` on first use, by when the workers are starting. */
export const sha256 = (): Hash => process.getBuiltinModule('node:crypto').createHash('sha256');

/** In a compiled batch: the checksum of its plan and bundle, as the compiler wrote them. */
export const CHECKSUM_FILE = 'checksum';

export const checksumOf = (plan: string | Buffer, bundle: string | Buffer): string =>
  sha256().update(plan).update(bundle).digest('hex').slice(0, 32);

// One request and its whole response, once.
import { JsonDocument } from '../../formats/json/document.js';
import { JsonError } from '../../formats/json/scan.js';
import type { HttpRequest } from './request.js';

const MOST_MEBIBYTES = 256;
/** These come before anything has been sent. */
const UNSENT = ['ECONNREFUSED', 'EAI_AGAIN', 'EHOSTUNREACH', 'ENETUNREACH', 'UND_ERR_CONNECT_TIMEOUT'];
/** A host that does not exist and a certificate that is not trusted stay so. */
const LASTING = /ENOTFOUND|CERT|ERR_SSL|ERR_TLS|SIGNATURE/;

/** A failure that may pass. */
export class PassingFailure extends Error {
  constructor(
    message: string,
    /** Whether the server certainly has not acted on the request. */
    readonly wasRefused = false,
    readonly retryAfterSeconds?: number,
  ) {
    super(message);
  }
}

export interface HttpResponse {
  readonly status: number;
  readonly headers: Headers;
  readonly bytes: Buffer;
}

export async function exchange(
  { url, method, headers, body }: HttpRequest,
  timeoutSeconds: number,
  signal: AbortSignal,
): Promise<HttpResponse> {
  signal.throwIfAborted();
  const ending = new AbortController();
  const stop = (): void => ending.abort(signal.reason);
  const silence = setTimeout(
    () => ending.abort(new PassingFailure(`The server was silent for ${timeoutSeconds} s.`)),
    timeoutSeconds * 1000,
  );
  signal.addEventListener('abort', stop);
  try {
    const response = await fetch(url, { method, headers, body, redirect: 'manual', signal: ending.signal });
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
      silence.refresh();
      chunks.push(chunk);
      if ((size += chunk.length) > MOST_MEBIBYTES << 20)
        throw new Error(`The response is over the limit of ${MOST_MEBIBYTES} MiB. Ask for smaller pages.`);
    }
    return { status: response.status, headers: response.headers, bytes: Buffer.concat(chunks, size) };
  } catch (error) {
    throw ending.signal.aborted ? ending.signal.reason : explained(error as Error);
  } finally {
    clearTimeout(silence);
    signal.removeEventListener('abort', stop);
  }
}

/** `fetch` gives what went wrong on the network as the cause of its own error. */
function explained(error: Error): Error {
  const cause = error.cause as NodeJS.ErrnoException | undefined;
  if (!cause) return error;
  const { code = '' } = cause;
  const what = error.message === 'terminated' ? 'The response was cut short' : 'The connection failed';
  const message = `${what}: ${cause.message || code}.`;
  return LASTING.test(code) ? new Error(message) : new PassingFailure(message, UNSENT.includes(code));
}

/** A server that marks the end of a body by closing the connection shows a cut only in the JSON itself. */
export function documentOf({ status, headers, bytes }: HttpResponse): JsonDocument | undefined {
  try {
    return status === 204 ? undefined : JsonDocument.parse(bytes);
  } catch (error) {
    if (!(error instanceof JsonError)) throw error;
    if (error.isCutShort) throw new PassingFailure(`The response was cut short. ${error.message}`);
    throw new Error(`The response (${headers.get('content-type') ?? 'of no type'}) is not JSON. ${error.message}`);
  }
}

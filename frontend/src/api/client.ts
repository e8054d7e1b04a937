import createClient from "openapi-fetch";
import { mayHoldLongNumber, parseJson, writeJson } from "./json";
import type { paths } from "./schema";
import type { Problem } from "./types";

export interface ErrorBody {
  error?: string;
  problems?: Problem[];
  fields?: Record<string, string[]>;
  revision?: number;
  breaks?: string[];
  /** The run that is doing already what was asked for. */
  run?: string;
  /** The one that someone else made first, or null if they took it back. */
  correction?: unknown;
}

/** A request that failed, with one sentence to show. `status` is 0 when the server was not reached. */
export class ApiError extends Error {
  readonly status: number;

  readonly body: ErrorBody;

  constructor(status: number, body: ErrorBody) {
    const said = status === 401 ? "You are no longer logged in." : body.error;
    super(said ?? `The server could not answer (error ${status}). Try again in a moment.`);
    this.status = status;

    this.body = body;
  }
}

export const isLoggedOut = (error: unknown) => error instanceof ApiError && error.status === 401;

/** The login has ended, or the thing is gone or out of reach. Asking again changes nothing. */
export const isDenied = (error: unknown) =>
  error instanceof ApiError && [401, 403, 404].includes(error.status);

export const client = createClient<paths>({ bodySerializer: (body) => writeJson(body) });

/** The text of the answers whose numbers the library, which takes no other parser, may have rounded. */
const exactTexts = new WeakMap<Response, string>();

client.use({
  onRequest({ request }) {
    // Read per request, since logging in replaces the token.
    const token = /(?:^|; )csrftoken=([^;]+)/.exec(document.cookie)?.[1];
    if (token && request.method !== "GET") request.headers.set("X-CSRFToken", token);
  },
  async onResponse({ response }) {
    if (!response.ok || !response.headers.get("Content-Type")?.includes("application/json")) return;
    const text = await response.clone().text();
    if (mayHoldLongNumber(text)) exactTexts.set(response, text);
  },
  onError({ error }) {
    if (error instanceof TypeError) {
      return new ApiError(0, { error: "The server cannot be reached. Check that it is running." });
    }
  },
});

/** The body of a successful answer; any other becomes an `ApiError`. */
export async function unwrap<T>(
  call: Promise<{ data?: T; error?: unknown; response: Response }>,
): Promise<T> {
  const { data, error, response } = await call;
  if (!response.ok) throw new ApiError(response.status, typeof error === "object" && error ? error : {});
  const text = exactTexts.get(response);
  return (text === undefined ? data : parseJson(text)) as T;
}

/** The `params` of a route that names one thing. */
export const at = (id: string) => ({ path: { id } });

export function fieldErrors(error: Error | null) {
  return error instanceof ApiError ? error.body.fields : undefined;
}

export function errorAt(error: Error | null, field: string): string | undefined {
  return fieldErrors(error)?.[field]?.join(" ");
}

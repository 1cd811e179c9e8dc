// The public HTTP API, and the token. No cookie is used, so no other page can act with it.
/** @import { Fields, Named, Operation, Review } from "./types" */

const TOKEN = "onceward.token";
const TIMEOUT_MS = 20_000;
const DECISION_TIMEOUT_MS = 150_000; // The destination may be asked first.
const POLL_MS = 2000;
const HIDDEN_POLL_MS = 20_000;

export class Problem extends Error {
  /**
   * @param {string} code The API's, or "unreachable".
   * @param {string} detail
   * @param {Fields} members
   */
  constructor(code, detail, members = {}) {
    super(detail);
    this.code = code;
    this.members = members;
  }
}

/** @type {(error: unknown) => Problem} */
export function asProblem(error) {
  if (error instanceof Problem) return error;
  throw error;
}

/** Tells of "unauthenticated", and of "unreachable" and "reachable". */
export const connection = new EventTarget();

export const storedToken = () => sessionStorage.getItem(TOKEN) ?? localStorage.getItem(TOKEN);

/** @type {(token: string | null, beyondThisTab?: boolean) => void} */
export function storeToken(token, beyondThisTab = false) {
  sessionStorage.removeItem(TOKEN);
  localStorage.removeItem(TOKEN);
  if (token) (beyondThisTab ? localStorage : sessionStorage).setItem(TOKEN, token);
}

/**
 * A long number keeps all its digits, which a Number would round.
 * @type {(text: string) => unknown}
 */
export function parseExactly(text) {
  /** @type {(key: string, value: unknown, context?: {source: string}) => unknown} */
  const revive = (_key, value, context) =>
    typeof value === "number" &&
    context &&
    String(value) !== context.source &&
    context.source.length > 15
      ? (JSON.rawJSON?.(context.source) ?? value)
      : value;
  return JSON.parse(text, revive);
}

/** @type {(method: string, path: string, body?: Fields) => Promise<unknown>} */
async function request(method, path, body) {
  const token = storedToken();
  let response, answer;
  try {
    response = await fetch(`v1/${path}`, {
      method,
      headers: token ? { Authorization: `Bearer ${token}` } : {},
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(body ? DECISION_TIMEOUT_MS : TIMEOUT_MS),
    });
    answer = /** @type {Fields} */ (parseExactly(await response.text()));
  } catch {
    connection.dispatchEvent(new Event("unreachable"));
    throw new Problem("unreachable", "Onceward does not answer. Is `onceward serve` running?");
  }
  connection.dispatchEvent(new Event("reachable"));
  // An ended operation comes with the status 424, and is no refusal.
  if (response.ok || answer.state) return answer;
  if (answer.code === "unauthenticated" && token === storedToken())
    connection.dispatchEvent(new Event("unauthenticated"));
  throw new Problem(
    String(answer.code),
    String(answer.detail ?? `HTTP ${response.status}`),
    answer,
  );
}

/** @type {<T>(path: string) => Promise<T>} */
export const get = (path) => /** @type {Promise<never>} */ (request("GET", path));

/** @type {<T>(path: string, body: Fields) => Promise<T>} */
export const post = (path, body) => /** @type {Promise<never>} */ (request("POST", path, body));

/** @type {(operation: Named, part?: string) => string} */
export const pathOf = ({ id, caller }, part = "") =>
  `operations/${encodeURIComponent(id)}${part && `/${part}`}?${new URLSearchParams({ caller })}`;

/**
 * A decision names the revision that it rests on, and is refused if that is past.
 * @type {(review: Review, action: string, body: Fields) => Promise<Operation>}
 */
export const act = ({ operation, revision }, action, body) =>
  post(`${pathOf(operation, action)}&wait=0`, { ...body, revision });

/**
 * Runs `refresh` now and then until `signal` is aborted, never twice at once. Returns a function
 * that runs it without delay.
 * @type {(signal: AbortSignal, refresh: () => Promise<void>, fail: (problem: Problem) => void) => () => Promise<void>}
 */
export function poll(signal, refresh, fail) {
  let timer = 0;
  let queue = Promise.resolve();
  const run = async () => {
    clearTimeout(timer);
    if (signal.aborted) return;
    await refresh().catch((error) => fail(asProblem(error)));
    timer = window.setTimeout(now, document.hidden ? HIDDEN_POLL_MS : POLL_MS);
  };
  const now = () => (queue = queue.then(run));
  document.addEventListener("visibilitychange", now, { signal });
  now();
  return now;
}

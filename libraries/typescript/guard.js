// The wrapper: it asks onceward, runs the function if told to, and reports.
/** @import * as Types from "./types.js" */
/** @typedef {{ outcome: string, result?: unknown, detail?: string }} Outcome */
import { setTimeout as sleep } from "node:timers/promises";
import { types } from "node:util";
import { Client, segment } from "./client.js";
import { Denied, Held, NoResult, NotApplied, Refused } from "./errors.js";
import { originOf } from "./origin.js";

const NOTHING = "onceward:undefined"; // The result of a function that returns none.
const defaultClient = new Client();
/** For an error that a guard has reported, the time at which it did. @type {WeakMap<Error, number>} */
const reportedAt = new WeakMap();

/** @param {string} message */
const warn = (message) => process.emitWarning(message, "OncewardWarning");

/** @param {unknown} value @returns {value is Record<string, unknown>} */
function isPlain(value) {
  if (typeof value !== "object" || !value) return false;
  const prototype = Object.getPrototypeOf(value);
  return !prototype || !Object.getPrototypeOf(prototype); // Object's, of whichever realm.
}

/** Whether JSON gives it back as it is, but for undefined members. @param {unknown} value @returns {boolean} */
function isJson(value, depth = 0) {
  if (depth > 200) return false; // As in a cycle.
  if (Array.isArray(value)) return Array.from(value).every((each) => isJson(each, depth + 1));
  if (isPlain(value))
    return Object.values(value).every((each) => each === undefined || isJson(each, depth + 1));
  return value === null || ["string", "boolean"].includes(typeof value) || Number.isFinite(value);
}

/** The members of a lone object, or else each argument under its position.
 * @param {unknown[]} args @param {(number | string)[]} ignore */
function argumentsOf(args, ignore) {
  const kept = args.map((each, position) => (ignore.includes(position) ? undefined : each));
  if (isPlain(kept[0]))
    kept[0] = Object.fromEntries(Object.entries(kept[0]).filter(([key]) => !ignore.includes(key)));
  const isLone = kept.slice(1).every((each) => each === undefined);
  const named = isLone && isPlain(kept[0]) ? kept[0] : { ...kept };
  for (const [key, value] of Object.entries(named))
    if (value !== undefined && !isJson(value))
      throw new TypeError(
        `the argument ${key} is not JSON, so the function was not run. ` +
          "Pass plain data, or leave it out with `ignore`",
      );
  return named;
}

/** @param {Client} client @param {object} call @param {number} waitMs */
async function ask(client, call, waitMs) {
  const deadline = performance.now() + waitMs;
  const body = JSON.parse(JSON.stringify(call)); // The caller may change its objects meanwhile.
  for (let pause = 5; ; pause = Math.min(pause * 2, 100)) {
    try {
      return (await client.request("POST", "/v1/calls", body)).answer;
    } catch (error) {
      const isRunning = error instanceof Held && error.state === "in_flight";
      if (!isRunning || performance.now() >= deadline) throw error;
    }
    await sleep(pause);
  }
}

/** Throws no error of its own, which would hide what the function did.
 * @param {Client} client @param {{ id: string, attempt: number }} go @param {Outcome} outcome */
async function report(client, go, outcome) {
  try {
    const path = `/v1/calls/${segment(go.id)}/report`;
    await client.request("POST", path, { attempt: go.attempt, ...outcome });
  } catch (error) {
    const isUnfit = error instanceof Refused && ["invalid", "too_large"].includes(error.code);
    if (isUnfit && Object.keys(outcome).length > 1) {
      warn(`${go.id}: only its outcome is kept: ${error}`);
      await report(client, go, { outcome: outcome.outcome });
    } else {
      warn(
        `${go.id}: could not report it as ${outcome.outcome}, so a repeat may be held: ${error}`,
      );
    }
  }
}

/** @param {string} name @param {unknown} value @returns {Outcome} */
function outcomeWith(name, value) {
  if (value === undefined) return { outcome: "applied", result: NOTHING };
  if (isJson(value) && value !== NOTHING) return { outcome: "applied", result: value };
  warn(`the result of ${name} is not JSON, so a repeat will throw NoResult`);
  return { outcome: "applied" };
}

/** @param {unknown} error @param {number} beganAt @param {(error: unknown) => boolean} [notApplied] */
function outcomeOf(error, beganAt, notApplied) {
  let outcome = notApplied?.(error) ? "not_applied" : "unknown";
  if (error instanceof NotApplied) {
    // It speaks for the innermost guarded function. One around that may have done more.
    if ((reportedAt.get(error) ?? -1) < beganAt)
      outcome = error instanceof Denied ? "denied" : "not_applied";
    reportedAt.set(error, performance.now());
  }
  return { outcome, detail: String(error).slice(0, 1000) };
}

/** @type {typeof Types.guard} */
export function guard(name, action, options = {}) {
  if (typeof name !== "string" || typeof action !== "function")
    throw new TypeError("guard takes a name, a function, and optionally options");
  if (types.isGeneratorFunction(action))
    throw new TypeError("a generator cannot be guarded; guard the function that consumes it");
  const client = /** @type {Client} */ (options.client ?? defaultClient);
  const { ignore = [], waitMs = 10_000, timeout, repeatWindow, distinctFrom } = options;
  const fixed = { name, timeout, repeat_window: repeatWindow, distinct_from: distinctFrom };

  /** @this {ThisParameterType<typeof action>} @param {Parameters<typeof action>} args */
  async function guarded(...args) {
    const id = typeof options.id === "function" ? options.id(...args) : options.id;
    if (options.id !== undefined && typeof id !== "string")
      throw new TypeError(`the id must be a string, not ${id}; the function was not run`);
    const origin =
      id === undefined && !ignore.includes("this") ? originOf(name, action, this) : undefined;
    const answer = await ask(
      client,
      { ...fixed, id, origin, arguments: argumentsOf(args, ignore) },
      waitMs,
    );
    if (answer.decision !== "go") {
      if (!("result" in answer)) throw new NoResult(answer.id);
      return answer.result === NOTHING ? undefined : answer.result;
    }
    const beganAt = performance.now();
    /** @type {Outcome} */
    let outcome = { outcome: "unknown" };
    try {
      const value = await action.apply(this, args);
      if (types.isGeneratorObject(value))
        throw new TypeError("the guarded function returned a generator, so its outcome is unknown");
      outcome = outcomeWith(name, value);
      return value;
    } catch (error) {
      outcome = outcomeOf(error, beganAt, options.notApplied);
      throw error;
    } finally {
      await report(client, answer, outcome);
    }
  }
  return Object.defineProperties(guarded, {
    name: { value: action.name || name },
    length: { value: action.length },
  });
}

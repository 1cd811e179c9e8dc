// The API's names and numbers, in people's words.
/** @import { Contract, Standing, Tone } from "./types" */

/** @type {Record<string, Tone>} */
const STATE_TONES = {
  awaiting_approval: "person",
  queued: "busy",
  in_flight: "busy",
  unknown: "doubt",
  saved: "busy",
  delivery_started: "busy",
  confirmed: "good",
  publicly_verified: "good",
  failed: "bad",
  denied: "bad",
  cancelled: "plain",
  superseded: "plain",
  abandoned: "doubt",
};
export const STATES = Object.keys(STATE_TONES);

/** @type {(outcome: Standing) => Tone} */
export const toneOf = (outcome) =>
  outcome.complete ? "good" : (STATE_TONES[outcome.state] ?? "plain");

/** @type {(text: string) => string} */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @type {(name: string) => string} */
export const spaced = (name) => name.replaceAll("_", " ");

const RAW_NAME = new RegExp(`\\b(${[...STATES, "not_applied"].join("|")})\\b`, "g");

/** The API's sentences name states as programs do. @type {(text: string) => string} */
export const plainly = (text) => text.replace(RAW_NAME, spaced);

/** @type {(name: string) => string} */
export const label = (name) => capital(spaced(name));

/** @type {(text: string) => string} */
export const sentence = (text) => capital(text) + (/[.?!]$/.test(text) ? "" : ".");

/** @type {(number: number, noun: string) => string} */
export const count = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** @type {(value: unknown) => string} */
export const spelled = (value) =>
  typeof value === "string" ? value : JSON.stringify(value, null, 2);

/** @type {[string, number][]} */
const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
];

/** @type {(ms: number) => string} */
export function duration(ms) {
  const [unit, size] = UNITS.find(([, size]) => ms >= 2 * size || (ms > 0 && ms % size === 0)) ?? [
    "millisecond",
    1,
  ];
  return count(Math.floor(ms / size), unit);
}

/** @type {(time: string) => string} */
export function ago(time) {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  return minutes < 1 ? "just now" : `${duration(minutes * 60_000)} ago`;
}

/** @type {(time: string) => string} */
export const moment = (time) =>
  new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });

/** @type {(contract: Contract) => string} */
export function contractWords(contract) {
  if (contract.kind === "key") return `Keyed for ${duration(contract.lifetime_ms ?? 0)}`;
  return contract.kind === "natural" ? "Safe to repeat" : "Not safe to repeat";
}

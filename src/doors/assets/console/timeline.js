// The evidence, drawn with a lane for each actor, and then told in order.
/** @import { Child, Entry, Review, Tone } from "./types" */
import { h, svg, visibly } from "./dom.js";
import { card, disc, SHAPES, since } from "./parts.js";
import { sideBySide } from "./progress.js";
import { capital, count, label, moment, spaced } from "./words.js";

/** @typedef {{lane: string, tone: Tone, title: string, detail?: string, entry: Entry, times: number}} Happening */

const DRAWN_MAX = 14;
const TOLD_MAX = 200;
const LANE_HEIGHT = 34;

/** @type {Record<string, [Tone, string]>} */
const VERDICTS = {
  applied: ["good", "applied"],
  unknown: ["doubt", "may or may not be applied"],
  not_sent: ["plain", "not sent"],
  throttled: ["plain", "told to wait"],
  rejected: ["bad", "rejected"],
  denied: ["bad", "denied"],
};

/** @type {Record<string, [Tone, string]>} */
const FINDINGS = {
  found: ["good", "found it"],
  no_match: ["plain", "found nothing"],
  failed: ["doubt", "failed"],
  denied: ["bad", "was denied"],
};

/** @type {Record<string, string>} */
const PAUSES = {
  approval: "Waits for approval",
  doubt: "Paused: only a person can settle the doubt",
  lookup_denied: "Paused: the lookup was denied",
  rejection_unchecked: "Paused: no lookup could check the rejection",
  step_rejected: "Paused: a later step was refused",
  attempts_used: "Paused: the attempts are used up",
  subject_busy: "Paused: another operation has the subject",
  plan_changed: "Paused: the plan has changed",
  checks_fail: "Paused: the checks still fail",
  job_failed: "Paused: its job has failed",
  job_unfinished: "Paused: its job has not finished in time",
  client: "Approved: it is sent when its client calls again",
  first_lookup_failed: "Paused: the destination could not be asked first",
};

/** @type {Record<string, [Tone, string]>} */
const OTHERS = {
  completed: ["good", "Complete"],
  deferred: ["plain", "Waits for the destination's pace"],
  unwatched: ["plain", "No longer checked again"],
  awaited: ["plain", "Its client waits"],
  unheard: ["doubt", "Its client has not had the outcome"],
  heard: ["plain", "Its client has had the outcome"],
  shown: ["plain", "Another session was shown its outcome"],
  set_apart: ["plain", "Declared distinct from a later call"],
  restored: ["doubt", "Restored from a backup: what followed that is not known"],
  pruned: ["plain", "Its content and evidence were pruned"],
};

/** @type {(entry: Entry) => [Tone, string]} */
function lookupWords({ finding = "", step, matches = [], absent_through }) {
  const [tone, words] = FINDINGS[finding] ?? ["plain", spaced(finding)];
  if (matches.length > 1) return ["bad", `The lookup for ${step} found it ${matches.length} times`];
  return [
    tone,
    `The lookup for ${step} ${words}${absent_through ? ", which proves that it was not applied" : ""}`,
  ];
}

/** @type {(entry: Entry) => [Tone, string]} */
function wordsOf(entry) {
  const { kind, step = "", route, verdict = "", state = "", by } = entry;
  const failed = entry.checks?.filter((check) => !check.ok).map((check) => check.name) ?? [];
  const [tone, words] = VERDICTS[verdict] ?? ["busy", "sent, and the answer is awaited"];
  switch (kind) {
    case "attempt":
    case "verdict":
      return [tone, `${capital(step)} over ${route}: ${words}`];
    case "lookup":
      return lookupWords(entry);
    case "polled":
      return entry.job === "failed"
        ? ["bad", `The job ${step} has failed`]
        : [entry.job === "done" ? "good" : "busy", `The job ${step} is ${entry.job}`];
    case "checks":
      return failed.length
        ? ["bad", `Checks fail: ${failed.join(", ")}`]
        : ["good", "The checks pass"];
    case "paused":
      return ["plain", PAUSES[entry.reason ?? ""] ?? "Paused"];
    case "skipped":
      return ["plain", `${capital(step)} is skipped`];
    case "resolved":
      return [
        "person",
        `${capital(step)} resolved as ${verdict === "applied" ? "applied" : "not applied"} by ${by}`,
      ];
    case "corrected":
      return ["person", `The result of ${step} corrected by ${by}`];
    case "acknowledged":
      return ["person", `Duplicates dealt with by ${by}`];
    case "ended":
      return by
        ? ["person", `${state === "denied" ? "Rejected" : label(state)} by ${by}`]
        : ["bad", `Ended as ${state}`];
    default:
      return OTHERS[kind] ?? (by ? ["person", `${label(kind)} by ${by}`] : ["busy", label(kind)]);
  }
}

/** What people have decided among these entries. @type {(entries: Entry[]) => Child[]} */
export const decisionsIn = (entries) =>
  entries
    .filter((entry) => laneOf(entry) === "People")
    .map((entry) =>
      h(
        "span",
        { class: "deed" },
        h("b", {}, wordsOf(entry)[1]),
        ", ",
        since(entry.at),
        entry.detail ? [": ", h("span", { class: "note" }, visibly(entry.detail))] : ".",
      ),
    );

/** @type {(entry: Entry) => string} */
function laneOf({ kind, route, by }) {
  if (route) return `Route ${route}`;
  if (kind === "lookup") return "Lookup";
  if (kind === "polled") return "Job";
  if (kind === "checks") return "Checks";
  return by && !OTHERS[kind] ? "People" : "Onceward";
}

/**
 * An attempt is told by its verdict, and what merely repeats is told once.
 * @type {(evidence: Entry[]) => Happening[]}
 */
function happeningsOf(evidence) {
  const answered = new Set(
    evidence.filter((entry) => entry.kind === "verdict").map((entry) => entry.attempt),
  );
  /** @type {Happening[]} */
  const happenings = [];
  for (const entry of evidence) {
    if (entry.kind === "attempt" && answered.has(entry.attempt)) continue;
    const [tone, title] = wordsOf(entry);
    const detail = entry.detail ?? entry.checks?.find((check) => !check.ok)?.detail;
    const last = happenings.at(-1);
    if (last?.title === title && last.detail === detail)
      Object.assign(last, { entry, times: last.times + 1 });
    else happenings.push({ lane: laneOf(entry), tone, title, detail, entry, times: 1 });
  }
  return happenings;
}

/** @type {(happenings: Happening[]) => HTMLElement} */
function drawing(happenings) {
  const lanes = [...new Set(happenings.map(({ lane }) => lane))];
  const y = (/** @type {string} */ lane) => (lanes.indexOf(lane) + 0.5) * LANE_HEIGHT;
  const x = (/** @type {number} */ index) => `${((index + 0.5) / happenings.length) * 100}%`;
  const rails = lanes.map((lane) =>
    svg("line", { class: "rail", x1: 0, x2: "100%", y1: y(lane), y2: y(lane) }),
  );
  const path = happenings.map(({ lane }, index) => {
    const next = happenings[index + 1];
    return (
      next &&
      svg("line", { class: "path", x1: x(index), y1: y(lane), x2: x(index + 1), y2: y(next.lane) })
    );
  });
  const stops = happenings.map(({ lane, tone, title }, index) =>
    svg(
      "svg",
      { class: tone, x: x(index), y: y(lane) },
      svg("title", {}, title),
      svg("circle", { r: 10 }),
      svg("path", { d: SHAPES[tone], transform: "scale(.8) translate(-8 -8)" }),
    ),
  );
  return h(
    "div",
    { class: "lanes", "aria-hidden": "true" },
    h(
      "div",
      {},
      lanes.map((lane) => h("p", {}, lane)),
    ),
    svg("svg", { width: "100%", height: lanes.length * LANE_HEIGHT }, rails, path, stops),
  );
}

/** @type {(happening: Happening, index: number, all: Happening[]) => HTMLElement} */
function telling({ tone, title, detail, entry, times }, index, all) {
  const time = new Date(entry.at);
  const isSameDay = new Date(all[index - 1]?.entry.at ?? 0).toDateString() === time.toDateString();
  // The latest round has a card of its own.
  const isPast = all.slice(index + 1).some((later) => later.entry.checks);
  return h(
    "li",
    {},
    disc(tone),
    h(
      "div",
      {},
      h("p", {}, title, times > 1 && h("span", { class: "chip" }, `${times} times`)),
      detail && h("p", { class: "hint note" }, visibly(detail)),
      isPast && entry.checks?.map(sideBySide),
    ),
    h(
      "time",
      { datetime: entry.at, title: entry.at },
      isSameDay ? time.toLocaleTimeString() : moment(entry.at),
    ),
  );
}

/** @type {(review: Review) => Child} */
export function timelineCard({ evidence, operation }) {
  const happenings = happeningsOf(evidence);
  const attempts = operation.attempts.length;
  const untold = happenings.length - TOLD_MAX;
  return card(
    "Timeline",
    [
      count(attempts, "attempt"),
      happenings.length > DRAWN_MAX && `; the last ${DRAWN_MAX} events are drawn`,
    ],
    happenings.some(({ lane }) => lane !== "Onceward") && drawing(happenings.slice(-DRAWN_MAX)),
    untold > 0 &&
      h(
        "p",
        { class: "hint" },
        `For ${count(untold, "earlier event")}, use onceward status --evidence.`,
      ),
    h("ol", { class: "story" }, happenings.slice(-TOLD_MAX).map(telling)),
  );
}

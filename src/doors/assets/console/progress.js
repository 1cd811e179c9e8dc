// How far an operation is proved to have come: the ladder, and the checks at its top.
/** @import { Check, Child, Review, Tone } from "./types" */
import { markedWords } from "./difference.js";
import { h, visibly } from "./dom.js";
import { card, disc, since } from "./parts.js";
import { capital, label } from "./words.js";

const LEVELS = ["saved", "delivery_started", "confirmed", "publicly_verified"];

/** @type {Record<string, string>} */
const MEANINGS = {
  saved: "The destination has it",
  delivery_started: "Sent on to readers",
  confirmed: "Read back, and it agrees",
  publicly_verified: "A reader got all of it",
};

/** The level that each kind of check proves. @type {Record<string, string | undefined>} */
const PROVES = { readback: "confirmed", gone: "confirmed", article: "publicly_verified" };

/** @type {(review: Review, level: string) => boolean} */
function isPlanned({ plan, operation }, level) {
  if (level === "saved" || level === operation.reached) return true;
  if (level === "delivery_started") return !!plan?.steps.some((step) => step.reaches === level);
  return PROVES[plan?.check ?? ""] === level;
}

/** @type {(review: Review, level: string) => [Tone | "ahead" | "unplanned", string]} */
function standing(review, level) {
  const { operation, plan } = review;
  const latest = review.step_in_doubt ?? operation.attempts.at(-1)?.step;
  if (!isPlanned(review, level)) return ["unplanned", "Not part of this plan"];
  if (LEVELS.indexOf(level) <= LEVELS.indexOf(operation.reached ?? ""))
    return ["good", MEANINGS[level] ?? ""];
  const doubted = plan?.steps.find((step) => step.name === latest)?.reaches ?? "saved";
  if (["unknown", "abandoned"].includes(operation.state) && level === doubted)
    return ["doubt", "Not known"];
  const isChecked = level === "confirmed" || level === "publicly_verified";
  if (isChecked && operation.checks.some((check) => !check.ok)) return ["bad", "A check fails"];
  return ["ahead", "Not reached"];
}

/** @type {(review: Review) => HTMLElement} */
export function ladder(review) {
  const rungs = LEVELS.filter((level) => level !== "confirmed" || isPlanned(review, level)).map(
    (level) => {
      const [tone, words] = standing(review, level);
      const mark =
        tone === "ahead" || tone === "unplanned" ? h("span", { class: "disc" }) : disc(tone);
      return h(
        "li",
        { class: tone },
        mark,
        h("b", {}, label(level)),
        h("span", { class: "hint" }, words),
      );
    },
  );
  return h("ol", { class: "ladder", "aria-label": "How far it has come" }, rungs);
}

/** @type {(check: Check) => Child} */
export function sideBySide({ reviewed, served }) {
  if (reviewed === served) return null; // The check's own words say what differs.
  const [left, right] =
    reviewed && served
      ? markedWords(reviewed, served)
      : [reviewed, served].map((own) => own && visibly(own));
  /** @type {(caption: string, tone: Tone, words: Child) => HTMLElement} */
  const side = (caption, tone, words) =>
    h(
      "figure",
      { class: tone },
      h("figcaption", {}, caption),
      words
        ? h("p", { dir: "auto", class: "note" }, words)
        : h("p", { class: "hint" }, "No block in this place."),
    );
  return h(
    "div",
    { class: "sides" },
    side("Reviewed", "good", left),
    side("Readers get", "bad", right),
  );
}

/** @type {(check: Check) => HTMLElement} */
function checkLine(check) {
  const [tone, word] = /** @type {[Tone, string]} */ (
    check.skipped ? ["plain", "skipped"] : check.ok ? ["good", "passes"] : ["bad", "fails"]
  );
  return h(
    "li",
    {},
    disc(tone),
    h("b", {}, label(check.name), h("span", { class: "unseen" }, ` ${word}`)),
    h("p", { class: check.ok && "hint" }, visibly(capital(check.detail ?? ""))),
    sideBySide(check),
  );
}

/** @type {(review: Review) => Child} */
export function checksCard({ operation: { checks }, evidence }) {
  const round = evidence.findLast((entry) => entry.kind === "checks");
  const title = checks[0]?.name === "readback" ? "The read-back" : "The reader's checks";
  return (
    checks.length > 0 &&
    card(
      title,
      round && ["Checked ", since(round.at)],
      h("ul", { class: "checks" }, checks.map(checkLine)),
    )
  );
}

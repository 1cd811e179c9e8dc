// The content as it is bound, and how two texts differ.
/** @import { Child, Review, Run } from "./types" */
import { markedWords, pairedLines } from "./difference.js";
import { h, visibly } from "./dom.js";
import { addressOf, card, notice, since } from "./parts.js";
import { sourceOf } from "./preview.js";
import { count, spelled } from "./words.js";

const CONTEXT_LINES = 2;
const LINES_APART_MAX = 500;

/** @type {(name: string, body: Child) => HTMLElement} */
const field = (name, body) => h("div", { class: "part" }, h("h3", {}, visibly(name)), body);

/** @type {(review: Review, title: string) => Child} */
export function contentCard(review, title) {
  const { content } = review;
  // The article has a card of its own, but whoever looks for it needs its words at hand.
  const isApart = sourceOf(review) !== undefined && !review.actions.resolve;
  const others = Object.entries(content ?? {}).filter(([name]) => name !== "markdown" || !isApart);
  if (isApart && others.length === 0) return null;
  const fields = others.map(([name, value]) => {
    const isText = typeof value === "string" && value !== "";
    const text = isText ? value : spelled(value === "" ? '""' : value);
    return field(
      isText ? name : `${name} (JSON)`,
      h("pre", { class: "text", tabindex: 0 }, visibly(text)),
    );
  });
  if (fields.length > 0)
    return card(
      title,
      !isApart ? "Exactly as submitted" : "All but the Markdown, as submitted",
      fields,
    );
  return card(
    title,
    null,
    h("p", { class: "hint" }, content ? "It is empty." : "It is no longer kept."),
  );
}

/** @type {(run: Run) => string} */
const linesOf = (run) => run.text.replace(/\n$/, "");

/** @type {(run: Run, isFirst: boolean, isLast: boolean) => Child} */
function unchanged(run, isFirst, isLast) {
  const lines = linesOf(run).split("\n");
  const head = isFirst ? 0 : CONTEXT_LINES;
  const left = lines.length - head - (isLast ? 0 : CONTEXT_LINES);
  /** @type {(some: string[]) => Child} */
  const shown = (some) => some.length > 0 && h("div", {}, visibly(some.join("\n") + "\n"));
  if (left < 2) return shown(lines);
  return [
    shown(lines.slice(0, head)),
    h("div", { class: "gap" }, count(left, "unchanged line")),
    shown(lines.slice(head + left)),
  ];
}

/** @type {(line: Child) => HTMLElement} */
const removedLine = (line) => h("del", { class: "bad" }, line, "\n");

/** @type {(line: Child) => HTMLElement} */
const addedLine = (line) => h("ins", { class: "good" }, line, "\n");

/** Each changed line stands under the one that it came from. @type {(runs: Run[]) => Child} */
function changed(runs) {
  /** @type {(other: Run["change"]) => string[]} */
  const linesWithout = (other) =>
    runs.filter((run) => run.change !== other).flatMap((run) => linesOf(run).split("\n"));
  const removed = linesWithout("added");
  const added = linesWithout("removed");
  if (Math.max(removed.length, added.length) > LINES_APART_MAX)
    return [
      removed.length > 0 && removedLine(visibly(removed.join("\n"))),
      added.length > 0 && addedLine(visibly(added.join("\n"))),
    ];
  let [row, column] = [0, 0];
  /** @type {[number, number][]} */
  const stops = [...pairedLines(removed, added), [removed.length, added.length]];
  return stops.map(([nextRow, nextColumn]) => {
    const unpaired = [
      removed.slice(row, nextRow).map((line) => removedLine(visibly(line))),
      added.slice(column, nextColumn).map((line) => addedLine(visibly(line))),
    ];
    const [before, after] = [removed[nextRow], added[nextColumn]];
    [row, column] = [nextRow + 1, nextColumn + 1];
    if (before === undefined || after === undefined) return unpaired;
    if (before === after && stops.length > 2) return [unpaired, h("div", {}, visibly(after), "\n")];
    const [left, right] = markedWords(before, after);
    return [unpaired, removedLine(left), addedLine(right)];
  });
}

/** @type {(runs: Run[]) => Child} */
function drawRuns(runs) {
  /** @type {Child[]} */
  const drawn = [];
  /** @type {Run[]} */
  let stretch = [];
  runs.forEach((run, index) => {
    const isLast = index === runs.length - 1;
    // Any blank line matches any other, so it says nothing of which paragraph became which.
    if (run.change !== "same" || (stretch.length > 0 && !isLast && !run.text.trim())) {
      stretch.push(run);
      return;
    }
    drawn.push(changed(stretch), unchanged(run, index === 0, isLast));
    stretch = [];
  });
  return [drawn, changed(stretch)];
}

/** @type {(review: Review) => Child} */
export function differenceCard({ previous, operation }) {
  if (!previous)
    return (
      operation.subject !== "" &&
      card(
        "What changes",
        null,
        h("p", { class: "hint" }, "Onceward has published no earlier version of this subject."),
      )
    );
  const against = [
    "Against ",
    h("a", { href: addressOf(previous) }, previous.id),
    ", the last published, from ",
    since(previous.created_at),
  ];
  const { difference } = previous;
  if (difference?.length)
    return card(
      "What changes",
      against,
      difference.map(({ field: name, runs }) =>
        field(name, h("div", { class: "text diff", tabindex: 0 }, drawRuns(runs))),
      ),
    );
  return card(
    "What changes",
    against,
    h(
      "p",
      { class: "hint" },
      difference
        ? "Nothing: the content is the same."
        : "That is not known: one content is no longer kept.",
    ),
  );
}

/** @type {(review: Review) => Child} */
export const rejectionNotices = ({ rejections }) =>
  rejections.map((rejection) =>
    notice(
      "bad",
      `${rejection.by} rejected this content as `,
      h("a", { href: addressOf(rejection) }, rejection.id),
      ", ",
      since(rejection.at),
      rejection.note ? [": ", h("span", { class: "note" }, visibly(rejection.note))] : ".",
    ),
  );

// The content as it is bound, and how two texts differ.
/** @import { Child, Review, Run } from "./types" */
import { h, visibly } from "./dom.js";
import { addressOf, card, notice, since } from "./parts.js";
import { count, spelled } from "./words.js";

const CONTEXT_LINES = 2;
const LINES_APART_MAX = 500;

/** @type {(name: string, body: Child) => HTMLElement} */
const field = (name, body) => h("div", { class: "part" }, h("h3", {}, visibly(name)), body);

/** @type {(review: Review, title: string) => HTMLElement} */
export function contentCard({ content }, title) {
  const fields = Object.entries(content ?? {}).map(([name, value]) => {
    const isText = typeof value === "string" && value !== "";
    const text = isText ? value : spelled(value === "" ? '""' : value);
    return field(
      isText ? name : `${name} (JSON)`,
      h("pre", { class: "text", tabindex: 0 }, visibly(text)),
    );
  });
  if (fields.length > 0) return card(title, "Exactly as submitted", fields);
  return card(
    title,
    null,
    h("p", { class: "hint" }, content ? "It is empty." : "It is no longer kept."),
  );
}

/**
 * Marks the words of `text` that lie between the beginning and the end it shares with `other`.
 * @type {(text: string, other: string | undefined) => Child}
 */
export function marked(text, other) {
  if (other === undefined) return visibly(text);
  const own = text.split(/(\s+)/);
  const others = other.split(/(\s+)/);
  const most = Math.min(own.length, others.length);
  let start = 0;
  let end = 0;
  while (start < most && own[start] === others[start]) start++;
  while (start + end < most && own.at(-1 - end) === others.at(-1 - end)) end++;
  const middle = own.slice(start, own.length - end).join("");
  return [
    visibly(own.slice(0, start).join("")),
    middle && h("mark", {}, visibly(middle)),
    visibly(own.slice(own.length - end).join("")),
  ];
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

/** @type {(run: Run, index: number, runs: Run[]) => Child} */
function drawRun(run, index, runs) {
  if (run.change === "same") return unchanged(run, index === 0, index === runs.length - 1);
  const isAdded = run.change === "added";
  const twin = runs[isAdded ? index - 1 : index + 1];
  const tag = isAdded ? "ins" : "del";
  const tone = isAdded ? "good" : "bad";
  const lines = linesOf(run).split("\n");
  if (lines.length > LINES_APART_MAX) return h(tag, { class: tone }, visibly(linesOf(run)));
  const twins = twin && twin.change !== "same" ? linesOf(twin).split("\n") : [];
  return lines.map((line, at) => h(tag, { class: tone }, marked(line, twins[at]), "\n"));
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
        field(name, h("div", { class: "text diff", tabindex: 0 }, runs.map(drawRun))),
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
      rejection.note ? [": ", visibly(rejection.note)] : ".",
    ),
  );

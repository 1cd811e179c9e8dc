// The pieces that several views share.
/** @import { Problem } from "./api.js" */
/** @import { Child, Fields, Named, Standing, Tone } from "./types" */
import { h, svg, visibly } from "./dom.js";
import { ago, label, moment, plainly, sentence, spelled, toneOf } from "./words.js";

/** Each tone has a shape too, for those who do not see its colour. */
export const SHAPES = {
  good: "M3.5 8.5l3 3 6-7",
  doubt: "M5.5 5.7a2.5 2.5 0 1 1 3.7 2.2C8.4 8.4 8 8.8 8 9.7M8 12.7v.1",
  bad: "M4.5 4.5l7 7m0-7l-7 7",
  person: "M8 7.5a2.25 2.25 0 1 0 0-4.5 2.25 2.25 0 0 0 0 4.5M3.5 13c.5-2 2.2-3 4.5-3s4 1 4.5 3",
  busy: "M3 8h10M9 4l4 4-4 4",
  plain: "M4.5 8h7",
  pause: "M6 4v8m4-8v8",
  copies: "M6 6h7v7H6zM3 10V3h7",
  away: "M5 11l6-6M6 5h5v5",
  search: "M7 11.5a4.5 4.5 0 1 0 0-9 4.5 4.5 0 0 0 0 9m3.3-1.2l3.2 3.2",
  theme: "M13.5 9.5A5.8 5.8 0 0 1 6.5 2.5a5.8 5.8 0 1 0 7 7",
};

/** @typedef {keyof typeof SHAPES} Shape */

/** @type {(shape: Shape) => SVGElement} */
export const icon = (shape) =>
  svg(
    "svg",
    { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" },
    svg("path", { d: SHAPES[shape] }),
  );

/** @type {(tone: Tone, shape?: Shape) => HTMLElement} */
export const disc = (tone, shape = tone) => h("span", { class: `disc ${tone}` }, icon(shape));

/** @type {(outcome: Standing) => HTMLElement} */
export const stateBadge = (outcome) =>
  h("span", { class: `badge ${toneOf(outcome)}` }, icon(toneOf(outcome)), label(outcome.state));

/** @type {(time: string) => HTMLElement} */
export const since = (time) =>
  h("time", { class: "since", datetime: time, title: moment(time) }, ago(time));

export function keepTimesCurrent() {
  setInterval(() => {
    for (const time of document.querySelectorAll("time.since"))
      time.textContent = ago(time.getAttribute("datetime") ?? "");
  }, 15_000);
}

/** @type {(operation: {title?: string, subject: string, id: string}) => string} */
export const nameOf = ({ title, subject, id }) => title || subject || id;

/** The names that nameOf() has passed over. @type {(operation: {title?: string, subject: string, id: string}) => string[]} */
export const otherNamesOf = (operation) =>
  [...new Set([operation.subject, operation.id])].filter(
    (name) => name && name !== nameOf(operation),
  );

/** @type {(names: string[], rows: HTMLElement[], style?: string) => HTMLElement} */
export const table = (names, rows, style = "") =>
  h(
    "div",
    { class: "card" },
    h(
      "table",
      { class: `operations ${style}` },
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          names.map((name) => h("th", { scope: "col" }, name)),
        ),
      ),
      h("tbody", {}, rows),
    ),
  );

/** @type {(operation: Named) => string} */
export const addressOf = ({ id, caller }) =>
  `#/operations/${id}?${new URLSearchParams({ caller })}`;

/**
 * A service chooses what is in a result, so only a web address becomes a link.
 * @type {(value: unknown) => value is string}
 */
export const isWebAddress = (value) =>
  typeof value === "string" && /^https?:\/\/[^\s]+$/i.test(value);

/** @type {(url: string, text: Child, style?: string) => HTMLElement} */
export const linkAway = (url, text, style = "away") =>
  h(
    "a",
    { class: style, href: url, target: "_blank", rel: "noopener noreferrer" },
    text,
    icon("away"),
  );

/** @type {(value: unknown) => Child} */
export const valueOf = (value) =>
  isWebAddress(value) ? linkAway(value, visibly(value)) : visibly(spelled(value));

/**
 * Rows with no value are left out.
 * @type {(rows: [string, Child][]) => HTMLElement}
 */
export const facts = (rows) =>
  h(
    "dl",
    { class: "facts" },
    rows.map(([name, value]) => value && [h("dt", {}, visibly(name)), h("dd", {}, value)]),
  );

/** @type {(fields: Fields) => [string, Child][]} */
export const rowsOf = (fields) =>
  Object.entries(fields).map(([name, value]) => [name, valueOf(value)]);

/** @type {(title: string, aside: Child, ...body: Child[]) => HTMLElement} */
export const card = (title, aside, ...body) =>
  h(
    "section",
    { class: "card" },
    h("header", {}, h("h2", {}, title), aside && h("p", {}, aside)),
    body,
  );

/** @type {(title: string, lead: Child) => HTMLElement} */
export const heading = (title, lead) =>
  h("header", { class: "heading" }, h("h1", {}, title), h("p", {}, lead));

/** @type {(tone: Tone, ...body: Child[]) => HTMLElement} */
export const notice = (tone, ...body) =>
  h(
    "div",
    { class: `notice ${tone}`, role: tone === "bad" || tone === "doubt" ? "alert" : "status" },
    icon(tone),
    h("p", {}, body),
  );

/** @type {(mark: Child, title: string, ...advice: Child[]) => HTMLElement} */
export const emptiness = (mark, title, ...advice) =>
  h("div", { class: "card empty" }, mark, h("h2", {}, title), h("p", {}, advice));

/**
 * The API's messages put names and commands in backticks.
 * @type {(message: string) => Child}
 */
export const coded = (message) =>
  message
    .split(/`([^`]*)`/)
    .map((piece, index) => (index % 2 ? h("code", {}, visibly(piece)) : visibly(piece)));

/** @type {(message: string) => Child} */
export const prose = (message) => coded(plainly(sentence(message)));

/** @type {(problem: Problem) => HTMLElement} */
export const trouble = (problem) =>
  emptiness(
    disc("bad"),
    problem.code === "not_found" ? "Not found" : "This cannot be shown",
    prose(problem.message),
  );

export const loading = () => h("p", { class: "loading" }, "Loading…");

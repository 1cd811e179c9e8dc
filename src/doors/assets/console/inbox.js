// What needs a person, oldest first.
/** @import { Shape } from "./parts.js" */
/** @import { Child, Operation, Page, Tone, Visit } from "./types" */
import { Batch } from "./batch.js";
import { h, visibly } from "./dom.js";
import { liveListing } from "./listing.js";
import {
  addressOf,
  coded,
  disc,
  emptiness,
  heading,
  nameOf,
  otherNamesOf,
  since,
} from "./parts.js";

/** @type {(operation: Operation) => {need: string, verb: string, tone: Tone, shape?: Shape}} */
function needOf({ state, needs_operator, duplicates }) {
  if (state === "awaiting_approval")
    return { need: "Awaiting approval", verb: "Review", tone: "person" };
  if (state === "unknown")
    return {
      need: needs_operator ? "Unknown outcome" : "Unknown, still looking",
      verb: "Resolve",
      tone: "doubt",
    };
  if (duplicates.length > 0)
    return { need: "Duplicates", verb: "Clean up", tone: "bad", shape: "copies" };
  return { need: "Paused", verb: "Look", tone: "busy", shape: "pause" };
}

/** @type {(operation: Operation, all: Operation[], batch: Batch | null) => HTMLElement} */
function item(operation, all, batch) {
  const { need, verb, tone, shape } = needOf(operation);
  const href = addressOf(operation);
  const versions = all.filter(
    ({ destination, intent, subject }) =>
      subject &&
      subject === operation.subject &&
      destination === operation.destination &&
      intent === operation.intent,
  );
  return h(
    "li",
    {},
    batch?.tickFor(operation),
    h(
      "a",
      { href, id: href },
      disc(tone, shape),
      h(
        "div",
        {},
        h(
          "p",
          {},
          h("span", { class: `need ${tone}` }, need),
          versions.length > 1 &&
            h(
              "span",
              { class: "chip" },
              `${versions.indexOf(operation) + 1} of ${versions.length} for this subject`,
            ),
        ),
        h("h2", {}, visibly(nameOf(operation))),
        h("p", { class: "gist" }, coded(operation.summary)),
        h(
          "p",
          { class: "meta" },
          h("span", {}, `${operation.server ?? operation.destination}.${operation.intent}`),
          otherNamesOf(operation).map((name) => h("span", {}, visibly(name))),
          h("span", {}, `from ${operation.caller}`),
          since(operation.created_at),
        ),
      ),
      h("span", { class: "button" }, verb),
    ),
  );
}

/** @type {(page: Page, batch: Batch | null) => Child} */
function draw({ operations, total }, batch) {
  if (operations.length > 0)
    return [
      operations.length > 1 && batch?.tickForAll(operations),
      h(
        "ul",
        { class: "card inbox" },
        operations.map((operation) => item(operation, operations, batch)),
      ),
    ];
  if (total) return emptiness(disc("good"), "This page is done", "Older operations still wait.");
  return emptiness(
    disc("good"),
    "Nothing needs you",
    "Approvals, unknown outcomes, pauses and duplicates appear here by themselves. ",
    h("a", { href: "#/operations" }, "See all operations"),
  );
}

/** @type {(visit: Visit) => Child} */
export function inboxView(visit) {
  /** @type {Batch | null} */
  const batch = visit.session.roles.length > 0 ? new Batch(() => refresh()) : null;
  const { element, refresh } = liveListing(visit, {
    source: "inbox",
    address: "#/",
    turns: ["Oldest", "Older", "Newer"],
    draw: (/** @type {Page} */ page) => draw(page, batch),
  });
  return [
    heading("Inbox", "What onceward cannot settle by itself, oldest first."),
    batch?.report.element,
    element,
    batch?.panel.element,
  ];
}

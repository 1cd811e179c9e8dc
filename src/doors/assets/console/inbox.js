// What needs a person, oldest first.
/** @import { Shape } from "./parts.js" */
/** @import { Child, Operation, Page, Tone, Visit } from "./types" */
import { h, visibly } from "./dom.js";
import { liveListing } from "./listing.js";
import { addressOf, disc, emptiness, heading, since } from "./parts.js";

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

/** @type {(operation: Operation) => HTMLElement} */
function item(operation) {
  const { need, verb, tone, shape } = needOf(operation);
  const href = addressOf(operation);
  return h(
    "li",
    {},
    h(
      "a",
      { href, id: href },
      disc(tone, shape),
      h(
        "div",
        {},
        h("p", { class: `need ${tone}` }, need),
        h("h2", {}, visibly(operation.subject || operation.title || operation.id)),
        h("p", { class: "gist" }, visibly(operation.summary)),
        h(
          "p",
          { class: "meta" },
          h("span", {}, `${operation.server ?? operation.destination}.${operation.intent}`),
          (operation.subject || operation.title) && h("span", {}, operation.id),
          h("span", {}, `from ${operation.caller}`),
          since(operation.created_at),
        ),
      ),
      h("span", { class: "button" }, verb),
    ),
  );
}

/** @type {(page: Page) => Child} */
function draw({ operations, total }) {
  if (operations.length > 0) return h("ul", { class: "card inbox" }, operations.map(item));
  if (total) return emptiness(disc("good"), "This page is done", "Older operations still wait.");
  return emptiness(
    disc("good"),
    "Nothing needs you",
    "Approvals, unknown outcomes, pauses and duplicates appear here by themselves. ",
    h("a", { href: "#/operations" }, "See all operations"),
  );
}

/** @type {(visit: Visit) => Child} */
export const inboxView = (visit) => [
  heading("Inbox", "What onceward cannot settle by itself, oldest first."),
  liveListing(visit, { source: "inbox", address: "#/", turns: ["Oldest", "Newer"], draw }).element,
];

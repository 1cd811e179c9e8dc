// What the page of an operation has to read: its head, its plan and its details.
/** @import { Child, Operation, Review } from "./types" */
import { contentCard, differenceCard } from "./content.js";
import { h, visibly } from "./dom.js";
import {
  card,
  coded,
  facts,
  isWebAddress,
  linkAway,
  rowsOf,
  since,
  stateBadge,
  valueOf,
} from "./parts.js";
import { stepsOf } from "./plan.js";
import { ladder } from "./progress.js";
import { whereToLookCard } from "./resolve.js";
import { moment } from "./words.js";

const TITLE_MAX = 120;

/** @type {(review: Review) => Child} */
export function head(review) {
  const { operation } = review;
  const { url } = operation.result;
  const title = operation.title ?? review.content?.title;
  const hasTitle = typeof title === "string" && title.trim() !== "" && title.length <= TITLE_MAX;
  const name = operation.subject || operation.id;
  return [
    h(
      "header",
      { class: "heading" },
      h(
        "div",
        { class: "title" },
        h("h1", {}, visibly(hasTitle ? title : name)),
        stateBadge(operation),
      ),
      h(
        "p",
        { class: "meta" },
        h("span", {}, `${operation.server ?? operation.destination}.${operation.intent}`),
        hasTitle && title !== name && h("span", {}, visibly(name)),
        h("span", {}, `from ${operation.caller}`),
        since(operation.created_at),
      ),
    ),
    h(
      "section",
      { class: "card known", "aria-label": "What is known" },
      h(
        "div",
        {},
        h("p", {}, coded(operation.summary)),
        isWebAddress(url) && linkAway(url, "Open the result", "button"),
      ),
      ladder(review),
    ),
  ];
}

/** @type {(review: Review) => Child} */
function planCard({ plan, target, actions }) {
  return (
    plan &&
    card(
      actions.approve ? "Where it will go" : "Plan",
      target && valueOf(target),
      plan.has_changed &&
        h(
          "p",
          { class: "hint" },
          "This is the plan of today, which is not the one that the operation was accepted with.",
        ),
      stepsOf(plan),
    )
  );
}

/**
 * What a decision rests on comes before its form, and the rest after it.
 * @type {(review: Review) => [Child, Child]}
 */
export function papers(review) {
  if (review.actions.resolve)
    return [[whereToLookCard(review), contentCard(review, "What was sent")], planCard(review)];
  if (review.actions.approve)
    return [[differenceCard(review), contentCard(review, "Content"), planCard(review)], null];
  return [
    null,
    [review.previous && differenceCard(review), contentCard(review, "Content"), planCard(review)],
  ];
}

/** @type {(operation: Operation) => Child} */
export function details({ id, destination, subject, version, result, created_at, updated_at }) {
  const history = `#/operations?${new URLSearchParams({ destination, subject })}`;
  return [
    Object.keys(result).length > 0 && card("Result", null, facts(rowsOf(result))),
    card(
      "Details",
      null,
      facts([
        ["Id", h("code", {}, id)],
        ["Subject", subject && h("a", { href: history, id: "history" }, visibly(subject))],
        ["Version", h("code", {}, version)],
        ["Started", moment(created_at)],
        ["Updated", moment(updated_at)],
      ]),
    ),
  ];
}

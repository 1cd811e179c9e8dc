// One operation, with all its evidence and the decisions that it admits.
/** @import { Problem } from "./api.js" */
/** @import { Child, Desk, Operation, Review, Visit } from "./types" */
import { asProblem, get, poll, post } from "./api.js";
import { contentCard, differenceCard, rejectionNotices } from "./content.js";
import { actionsCard, awaitsDecision, decisionCards } from "./decisions.js";
import { h, Slot, visibly } from "./dom.js";
import {
  card,
  facts,
  isWebAddress,
  linkAway,
  loading,
  notice,
  prose,
  rowsOf,
  since,
  stateBadge,
  trouble,
  valueOf,
} from "./parts.js";
import { stepsOf } from "./plan.js";
import { checksCard, ladder } from "./progress.js";
import { whereToLookCard } from "./resolve.js";
import { timelineCard } from "./timeline.js";
import { moment } from "./words.js";

const TITLE_MAX = 120;

/** @type {Record<string, string>} */
const RECEIPTS = {
  approve: "Your approval is recorded.",
  reject: "Your rejection is recorded.",
  resolve: "Your decision is recorded.",
  acknowledge: "The duplicates are recorded as dealt with.",
  resume: "It is resumed.",
  recheck: "A new check has started.",
  retry: "It is reopened.",
  cancel: "It is cancelled.",
};

/** @type {(review: Review) => Child} */
function head(review) {
  const { operation } = review;
  const { url } = operation.result;
  const title = review.content?.title;
  const hasTitle = typeof title === "string" && title.trim() !== "" && title.length <= TITLE_MAX;
  const name = operation.subject || operation.title || operation.id;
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
        hasTitle && h("span", {}, visibly(name)),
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
        h("p", {}, visibly(operation.summary)),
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
function papers(review) {
  if (review.actions.resolve)
    return [[whereToLookCard(review), contentCard(review, "What was sent")], planCard(review)];
  if (review.actions.approve)
    return [
      [
        rejectionNotices(review),
        differenceCard(review),
        contentCard(review, "Content"),
        planCard(review),
      ],
      null,
    ];
  return [
    null,
    [review.previous && differenceCard(review), contentCard(review, "Content"), planCard(review)],
  ];
}

/** @type {(operation: Operation) => Child} */
function details({ id, destination, subject, version, result, created_at, updated_at }) {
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

/** @type {(problem: Problem) => Child} */
function refusal(problem) {
  if (problem.code === "unreachable")
    return notice(
      "doubt",
      h("b", {}, "No answer came, so your decision may or may not be recorded. "),
      "See the timeline once onceward is back.",
    );
  return notice(
    "bad",
    h("b", {}, "Your decision was refused. "),
    prose(problem.message),
    " This view is now up to date.",
  );
}

class OperationPage {
  root = new Slot();
  message = new Slot();
  head = new Slot();
  grounds = new Slot();
  checks = new Slot();
  decisions = new Slot();
  actions = new Slot();
  details = new Slot();
  timeline = new Slot();
  rest = new Slot();

  /** @type {Review | null} */
  shown = null;
  seenRecord = "";
  mustCatchUp = true;
  note = "";

  /** @param {Visit} visit @param {string} id */
  constructor({ query, session, signal }, id) {
    this.path = `operations/${encodeURIComponent(id)}`;
    this.query = new URLSearchParams({ caller: query.get("caller") ?? session.caller });
    this.root.show("loading", loading);
    this.refresh = poll(
      signal,
      () => this.load(),
      (problem) => {
        if (this.shown && problem.code === "unreachable") return;
        this.root.show(problem.message, () => trouble(problem));
        this.mustCatchUp = true;
      },
    );
  }

  /** The record is small, so the review is fetched only when that has changed. */
  async load() {
    const mustCatchUp = this.mustCatchUp;
    if (!mustCatchUp && JSON.stringify(await get(`${this.path}?${this.query}`)) === this.seenRecord)
      return;
    /** @type {Review} */
    const review = await get(`${this.path}/review?${this.query}`);
    this.seenRecord = JSON.stringify(review.operation);
    if (mustCatchUp) this.mustCatchUp = false;
    // A form never changes under a person's hand: the click would bind what they have not read.
    if (
      !mustCatchUp &&
      this.shown &&
      awaitsDecision(this.shown) &&
      this.shown.revision !== review.revision
    )
      this.warnOfNews();
    else this.show(review);
  }

  catchUp() {
    this.mustCatchUp = true;
    return this.refresh();
  }

  warnOfNews() {
    const onclick = () => {
      this.message.clear();
      this.catchUp();
    };
    this.message.show("news", () =>
      notice(
        "doubt",
        "This operation has changed, so a decision on this view would be refused. ",
        h("button", { onclick }, "Show it as it is now"),
      ),
    );
  }

  /** @type {Desk["decide"]} */
  async decide(action, body) {
    let answer;
    try {
      await post(`${this.path}/${action}?${this.query}&wait=0`, {
        ...body,
        revision: this.shown?.revision,
      });
      this.note = "";
      answer = notice("good", RECEIPTS[action], " ", h("a", { href: "#/" }, "Back to the inbox"));
    } catch (error) {
      answer = refusal(asProblem(error));
    }
    await this.catchUp();
    const message = h("div", { tabindex: -1 }, answer);
    this.message.show(Date.now(), () => message);
    message.focus();
  }

  /** @param {Review} review */
  show(review) {
    const { operation, revision, actions, evidence, plan } = review;
    this.shown = review;
    this.root.show("shown", () => [
      this.message.element,
      this.head.element,
      h(
        "div",
        { class: "columns" },
        h("div", { class: "grounds" }, this.grounds.element, this.checks.element),
        h(
          "div",
          { class: "side" },
          this.decisions.element,
          this.actions.element,
          this.details.element,
        ),
        h("div", { class: "rest" }, this.timeline.element, this.rest.element),
      ),
    ]);
    const stage = [revision, plan, review.rejections, !actions.approve, !actions.resolve];
    this.head.show([operation, plan], () => head(review));
    this.grounds.show(stage, () => papers(review)[0]);
    this.rest.show(stage, () => papers(review)[1]);
    this.checks.show(evidence.length, () => checksCard(review));
    this.timeline.show(evidence.length, () => timelineCard(review));
    this.decisions.show(stage, () => decisionCards(review, this));
    this.actions.show([actions, operation.state], () => actionsCard(review, this));
    this.details.show(operation, () => details(operation));
  }
}

/** @type {(visit: Visit, id: string) => Child} */
export function operationView(visit, id) {
  // A browser would read these as steps in the path, and so ask for another operation.
  if (id === "." || id === "..")
    return notice("plain", "An operation with this id can be seen only on the command line.");
  return new OperationPage(visit, id).root.element;
}

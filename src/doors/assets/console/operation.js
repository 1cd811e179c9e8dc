// One operation, with all its evidence and the decisions that it admits.
/** @import { Child, Desk, Named, Operation, Page, Review, Visit } from "./types" */
import { act, asProblem, get, pathOf, poll, post } from "./api.js";
import { rejectionNotices } from "./content.js";
import { actionsCard, awaitsDecision, decisionCards } from "./decisions.js";
import { h, Slot, visibly } from "./dom.js";
import { Draft } from "./draft.js";
import { rivalNotices } from "./holds.js";
import { details, head, papers } from "./papers.js";
import { addressOf, disc, emptiness, loading, notice, trouble } from "./parts.js";
import { articleCard } from "./preview.js";
import { checksCard } from "./progress.js";
import { receipt, refusal } from "./receipts.js";
import { decisionsIn, timelineCard } from "./timeline.js";

// Other operations and the configuration change a review, and leave its record as it is.
const POLLS_PER_REVIEW = 3;

class OperationPage {
  root = new Slot();
  message = new Slot();
  strayNote = new Slot();
  head = new Slot();
  warnings = new Slot();
  article = new Slot();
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
  polls = 0;
  mustCatchUp = true;

  /** @param {Visit} visit @param {Named} named */
  constructor({ session, signal }, named) {
    this.named = named;
    this.session = session;
    this.signal = signal;
    this.draft = new Draft(`${session.caller} ${addressOf(named)}`, this.root.element);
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

  /** The record is small, so the review is mostly fetched only when that has changed. */
  async load() {
    const mustCatchUp = this.mustCatchUp;
    const isDue = mustCatchUp || ++this.polls % POLLS_PER_REVIEW === 0;
    if (!isDue && JSON.stringify(await get(pathOf(this.named))) === this.seenRecord) return;
    /** @type {Review} */
    const review = await get(pathOf(this.named, "review"));
    this.seenRecord = JSON.stringify(review.operation);
    if (mustCatchUp) this.mustCatchUp = false;
    // A form never changes under a person's hand: the click would bind what they have not read.
    if (
      !mustCatchUp &&
      this.shown &&
      awaitsDecision(this.shown) &&
      this.shown.revision !== review.revision
    )
      this.warnOfNews(decisionsIn(review.evidence.slice(this.shown.evidence.length)));
    else this.show(review);
  }

  catchUp() {
    this.mustCatchUp = true;
    return this.refresh();
  }

  /** @param {Child[]} decisions */
  warnOfNews(decisions) {
    const onclick = () => {
      this.message.clear();
      this.catchUp();
    };
    this.message.show(["news", decisions.length], () =>
      notice(
        "doubt",
        "This operation has changed, so a decision on this view would be refused. ",
        decisions,
        h("button", { onclick }, "Show it as it is now"),
      ),
    );
  }

  /** @type {Desk["decide"]} */
  async decide(action, body) {
    const seen = /** @type {Review} */ (this.shown);
    const { destination, intent, subject } = seen.operation;
    /** @type {Promise<Partial<Operation>>} */
    const asked =
      action === "adopt" || action === "release"
        ? post(`subjects/${action}`, { destination, intent, subject, ...body })
        : act(seen, action, body);
    const { record, problem } = await asked.then(
      (record) => ({ record, problem: null }),
      (error) => ({ record: {}, problem: asProblem(error) }),
    );
    if (!problem) this.draft.clear();
    this.root.element.classList.toggle("unconfirmed", !!problem?.members.unconfirmed);
    await this.catchUp();
    const missed = decisionsIn(this.shown?.evidence.slice(seen.evidence.length) ?? []);
    const message = h(
      "div",
      { tabindex: -1 },
      problem ? refusal(problem, missed) : receipt(action, record),
    );
    this.message.show(Date.now(), () => message);
    message.focus();
  }

  /** A note whose form is gone. */
  showStrayNote() {
    const note =
      !this.decisions.element.querySelector("textarea") && this.draft.values.note?.trim();
    const onclick = () => {
      this.draft.clear();
      this.strayNote.clear();
    };
    this.strayNote.show(
      note,
      () =>
        note &&
        notice(
          "plain",
          "Your note, which is not recorded: ",
          h("span", { class: "note deed" }, visibly(note)),
          h("button", { onclick }, "Discard it"),
        ),
    );
  }

  /** @param {Review} review */
  show(review) {
    const { operation, revision, actions, evidence, plan, rivals, holds } = review;
    this.shown = review;
    // An approver reads the article first. It keeps that place, since a frame that moves reloads.
    this.root.show("shown", () => [
      this.message.element,
      this.strayNote.element,
      this.head.element,
      this.warnings.element,
      actions.approve && this.article.element,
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
      !actions.approve && this.article.element,
    ]);
    const stage = [revision, plan, !actions.approve, !actions.resolve];
    this.head.show([operation, plan], () => head(review));
    this.warnings.show([rivals, review.rejections, !actions.approve], () => [
      rivalNotices(review),
      actions.approve && rejectionNotices(review),
    ]);
    this.article.show(!review.content, () => articleCard(review, this.signal));
    this.grounds.show(stage, () => papers(review)[0]);
    this.rest.show(stage, () => papers(review)[1]);
    this.checks.show(evidence.length, () => checksCard(review));
    this.timeline.show(evidence.length, () => timelineCard(review));
    const forms = [
      actions.approve,
      actions.resolve,
      actions.retry,
      operation.needs_operator,
      holds,
    ];
    this.decisions.show([stage, forms], () => decisionCards(review, this));
    this.actions.show([actions, operation.state, revision], () => actionsCard(review, this));
    this.details.show(operation, () => details(operation));
    this.draft.restore(revision);
    this.showStrayNote();
  }
}

/**
 * An address with no caller means one's own operation, or else whoever's has that id.
 * @type {(visit: Visit, id: string) => Promise<Child>}
 */
async function whoeverHas(visit, id) {
  const own = { id, caller: visit.session.caller };
  /** @type {Page | null} */
  const page = await get(`operations?${new URLSearchParams({ search: id, limit: "1000" })}`).catch(
    () => null,
  );
  const namesakes = page?.operations.filter((operation) => operation.id === id) ?? [];
  const hasOwn = namesakes.some(({ caller }) => caller === own.caller);
  if (visit.signal.aborted) return null;
  if (hasOwn || namesakes.length < 2)
    return new OperationPage(visit, hasOwn ? own : (namesakes[0] ?? own)).root.element;
  return emptiness(
    disc("doubt"),
    "Several callers have this id",
    namesakes.map((each) => h("a", { href: addressOf(each), class: "deed" }, each.caller)),
  );
}

/** @type {(visit: Visit, id: string) => Child} */
export function operationView(visit, id) {
  // A browser would read these as steps in the path, and so ask for another operation.
  if (id === "." || id === "..")
    return notice("plain", "An operation with this id can be seen only on the command line.");
  const caller = visit.query.get("caller");
  if (caller) return new OperationPage(visit, { id, caller }).root.element;
  const slot = new Slot();
  slot.show("loading", loading);
  whoeverHas(visit, id).then((view) => slot.show("found", () => view));
  return slot.element;
}

// Settling several items of the inbox at once. Each is a decision of its own, on the revision that
// it had when it was ticked.
/** @import { Child, Fields, Operation, Review } from "./types" */
import { act, asProblem, get, pathOf } from "./api.js";
import { h, Slot, visibly } from "./dom.js";
import { decisionForm, noteField, noteIn } from "./forms.js";
import { addressOf, nameOf, notice, prose } from "./parts.js";
import { needsPerson } from "./resolve.js";
import { count } from "./words.js";

/** @typedef {{name: string, action: string, outcome?: string, effect: string}} Choice */

/** @type {Choice[]} */
const CHOICES = [
  { name: "Approve and send", action: "approve", effect: "Each of these is sent at once:" },
  { name: "Reject", action: "reject", effect: "Each of these ends as denied:" },
  {
    name: "Certainly not there",
    action: "resolve",
    outcome: "not_applied",
    effect:
      "Each of these may be sent again. If its first request lands after all, there will be two:",
  },
  {
    name: "I cannot tell",
    action: "resolve",
    outcome: "abandon",
    effect: "Each of these ends as abandoned, still unknown:",
  },
  {
    name: "Mark as dealt with",
    action: "acknowledge",
    effect: "The duplicates of these leave the inbox:",
  },
  {
    name: "Resume",
    action: "resume",
    effect: "Each of these goes on, and sends only what is safe:",
  },
];

/** @type {(review: Review, choice: Choice) => boolean} */
function admits(review, { action }) {
  const { actions, rejections, rivals = [] } = review;
  if (!actions[action]?.allowed) return false;
  // Its own page has a warning, which a list would hide.
  if (action === "approve") return rejections.length === 0 && rivals.length === 0;
  return action !== "resume" || !(actions.approve || needsPerson(review));
}

/** @type {(operation: Operation, choice: Choice) => Fields} */
function termsOf({ version, attempts }, { action, outcome }) {
  if (action === "approve") return { version };
  return outcome ? { outcome, attempt: attempts.length } : {};
}

/** @type {(operation: Operation) => HTMLElement} */
const linkTo = (operation) => h("a", { href: addressOf(operation) }, visibly(nameOf(operation)));

export class Batch {
  panel = new Slot();
  report = new Slot();

  /** By address; null while its review is on the way. @type {Map<string, Review | null>} */
  #ticked = new Map();

  /** @param {() => Promise<void>} refresh */
  constructor(refresh) {
    this.refresh = refresh;
  }

  /** @param {Operation} operation */
  tickFor(operation) {
    const address = addressOf(operation);
    const box = h("input", {
      type: "checkbox",
      id: `tick${address}`,
      checked: this.#ticked.has(address),
      "aria-label": `Select ${nameOf(operation)}`,
      onchange: () => this.#tick(operation, box.checked),
    });
    return h("label", { class: "pick" }, box);
  }

  /** @param {Operation[]} operations */
  tickForAll(operations) {
    const onclick = () => operations.forEach((operation) => this.#tick(operation, true));
    return h("p", {}, h("button", { class: "quiet", onclick }, "Select all on this page"));
  }

  /** @param {Operation} operation @param {boolean} isTicked */
  async #tick(operation, isTicked) {
    const address = addressOf(operation);
    if (isTicked) this.#ticked.set(address, null);
    else this.#ticked.delete(address);
    this.#draw(null);
    if (!isTicked) return;
    try {
      /** @type {Review} */
      const review = await get(pathOf(operation, "review"));
      if (this.#ticked.has(address)) this.#ticked.set(address, review);
    } catch (error) {
      this.#ticked.delete(address);
      this.report.show(address, () => notice("bad", prose(asProblem(error).message)));
    }
    this.#draw(null);
  }

  /** @param {Choice | null} choice */
  #draw(choice) {
    /** @type {NodeListOf<HTMLInputElement>} */
    const boxes = document.querySelectorAll(".pick input");
    for (const box of boxes) box.checked = this.#ticked.has(box.id.slice("tick".length));
    const reviews = [...this.#ticked.values()].flatMap((review) => review ?? []);
    const isReady = reviews.length === this.#ticked.size;
    this.panel.show(
      [[...this.#ticked.keys()], isReady, choice],
      () =>
        this.#ticked.size > 0 &&
        h(
          "section",
          { class: "card decision person batch", tabindex: -1 },
          h("h2", {}, `${this.#ticked.size} selected`),
          isReady && (choice ? this.#confirmation(reviews, choice) : this.#choices(reviews)),
        ),
    );
    if (choice) this.panel.element.querySelector("textarea")?.focus();
  }

  #clear() {
    this.#ticked.clear();
    this.#draw(null);
  }

  /** @param {Review[]} reviews */
  #choices(reviews) {
    const shared = CHOICES.filter((choice) => reviews.every((review) => admits(review, choice)));
    const warned = reviews.filter(
      ({ actions, rejections, rivals }) => actions.approve && (rejections.length || rivals?.length),
    );
    return [
      shared.length === 0 && h("p", { class: "hint" }, "No decision of yours fits all of these."),
      warned.map(({ operation }) =>
        h(
          "p",
          { class: "hint" },
          linkTo(operation),
          " has another version or an earlier rejection. Approve it on its own page.",
        ),
      ),
      h(
        "div",
        { class: "buttons" },
        shared.map((choice) =>
          h("button", { onclick: () => this.#draw(choice) }, `${choice.name}…`),
        ),
        h("button", { class: "quiet", onclick: () => this.#clear() }, "Select none"),
      ),
    ];
  }

  /** @param {Review[]} reviews @param {Choice} choice */
  #confirmation(reviews, choice) {
    const needsNote = choice.action === "resolve";
    return decisionForm(
      (fields) => this.#settle(reviews, choice, noteIn(fields)),
      h("p", {}, choice.effect),
      h(
        "ul",
        {},
        reviews.map(({ operation }) =>
          h(
            "li",
            {},
            linkTo(operation),
            h("span", { class: "hint" }, ` to ${operation.destination}`),
          ),
        ),
      ),
      noteField(needsNote ? "What you saw (required)" : "Note (optional)", needsNote),
      h(
        "div",
        { class: "buttons" },
        h("button", { class: "primary" }, `${choice.name}: ${count(reviews.length, "item")}`),
        h("button", { type: "button", onclick: () => this.#draw(null) }, "Back"),
      ),
    );
  }

  /** @param {Review[]} reviews @param {Choice} choice @param {string} [note] */
  async #settle(reviews, choice, note) {
    /** @type {Child[]} */
    const failures = [];
    for (const review of reviews) {
      const { operation } = review;
      await act(review, choice.action, { ...termsOf(operation, choice), note }).catch((error) => {
        const { code, message } = asProblem(error);
        const words = code === "unreachable" ? " may or may not be recorded. " : " was refused. ";
        failures.push(notice("bad", linkTo(operation), words, prose(message)));
      });
    }
    this.#clear();
    await this.refresh();
    const done = reviews.length - failures.length;
    const report = h(
      "div",
      { tabindex: -1, class: "notices" },
      done > 0 && notice("good", `Recorded for ${done} of ${count(reviews.length, "item")}.`),
      failures,
      failures.length > 0 &&
        note &&
        notice("plain", "Your note was: ", h("span", { class: "note" }, note)),
    );
    this.report.show(Date.now(), () => report);
    report.focus();
  }
}

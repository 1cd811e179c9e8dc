// The forms for the actions that an operation admits. The API says which those are.
/** @import { Child, Desk, Review } from "./types" */
import { h } from "./dom.js";
import { decisionCard, decisionForm, noteField, noteIn, refusalOf } from "./forms.js";
import { holdCard } from "./holds.js";
import { card, facts, rowsOf } from "./parts.js";
import { correctionForm, needsPerson, resolveCard } from "./resolve.js";
import { count, duration } from "./words.js";

/** @type {(review: Review, desk: Desk) => HTMLElement} */
function approveCard(review, desk) {
  const { version, destination } = review.operation;
  /** @type {(fields: FormData, action: string) => Promise<void>} */
  const submit = (fields, action) =>
    desk.decide(action, {
      note: noteIn(fields),
      version: action === "approve" ? version : undefined,
    });
  const mayApprove = review.actions.approve?.allowed;
  const mayReject = review.actions.reject?.allowed;
  return decisionCard(
    "person",
    "Approve this version?",
    h(
      "p",
      { class: "hint" },
      "It goes to ",
      h("b", {}, destination),
      ` at once. The approval lasts ${duration(review.plan?.approval_ms ?? 0)}, and holds only for this plan and this version:`,
    ),
    h("code", { class: "version" }, version),
    refusalOf(review, "approve"),
    (mayApprove || mayReject) &&
      decisionForm(
        submit,
        noteField("Note (optional)", false),
        h(
          "div",
          { class: "buttons" },
          mayApprove && h("button", { class: "primary", value: "approve" }, "Approve and send"),
          mayReject && h("button", { class: "danger", value: "reject" }, "Reject"),
        ),
      ),
  );
}

/** @type {(review: Review, desk: Desk) => HTMLElement} */
function duplicatesCard(review, desk) {
  const { duplicates } = review.operation;
  return decisionCard(
    "bad",
    `${count(duplicates.length, "duplicate")} to clean up`,
    h(
      "p",
      { class: "hint" },
      "Onceward deletes nothing. Keep the result, and remove the rest at the destination:",
    ),
    duplicates.map((duplicate) => facts(rowsOf(duplicate))),
    refusalOf(review, "acknowledge") ||
      decisionForm(
        (fields) => desk.decide("acknowledge", { note: noteIn(fields) }),
        noteField("Note (optional)", false),
        h("button", { class: "primary" }, "Mark as dealt with"),
      ),
  );
}

/** @type {(review: Review) => boolean} */
const awaitsNewPlan = ({ operation, plan, actions }) =>
  !!plan?.has_changed &&
  !!actions.retry &&
  !!actions.cancel &&
  !actions.resume &&
  operation.needs_operator;

/** @type {(review: Review, desk: Desk) => HTMLElement} */
const newPlanCard = (review, desk) =>
  decisionCard(
    "busy",
    "Accept the changed plan?",
    h(
      "p",
      { class: "hint" },
      "The configuration has changed since this was accepted, and nothing is sent until an operator agrees. Steps that are done are not sent again.",
    ),
    refusalOf(review, "retry") ||
      decisionForm(
        (fields) => desk.decide("retry", { note: noteIn(fields) }),
        noteField("Note (optional)", false),
        h("button", { class: "primary" }, "Accept and go on"),
      ),
  );

/** @type {(review: Review) => {action: string, name: string, effect: string, isGrave?: boolean}[]} */
function otherActions(review) {
  const { operation, plan, actions } = review;
  const offers = [
    {
      action: "resume",
      name: operation.state === "unknown" ? "Look again" : "Resume",
      effect: "It looks first where there is doubt, and sends only what is safe to send.",
    },
    { action: "recheck", name: "Check again", effect: "Nothing is sent, and the state stays." },
    {
      action: "retry",
      name: "Retry",
      isGrave: true,
      effect: plan?.has_changed
        ? "This accepts the changed plan, and goes on with it."
        : "This reopens it on the route that refused it. Mend the cause first.",
    },
    {
      action: "reject",
      name: "Reject",
      isGrave: true,
      effect: "This takes the approval back, and ends it as denied.",
    },
    {
      action: "cancel",
      name: "Cancel",
      isGrave: true,
      effect: "This ends it for good, and undoes nothing.",
    },
  ];
  const pointless = [
    actions.approve && "reject",
    (actions.approve || needsPerson(review)) && "resume",
    awaitsNewPlan(review) && "retry",
  ];
  return offers.filter(({ action }) => actions[action]?.allowed && !pointless.includes(action));
}

/** @type {(review: Review, desk: Desk) => Child} */
export function actionsCard(review, desk) {
  const forms = otherActions(review).map(({ action, name, effect, isGrave }) => {
    const form = decisionForm(
      () => desk.decide(action, {}),
      h("button", { class: isGrave && "danger" }, isGrave ? `Yes, ${action}` : name),
      h("p", { class: "hint" }, effect),
    );
    return isGrave ? h("details", {}, h("summary", {}, `${name}…`), form) : form;
  });
  const all = [...forms, correctionForm(review, desk)].filter(Boolean);
  return all.length > 0 && card("Actions", null, h("div", { class: "actions" }, all));
}

/** @type {(review: Review) => boolean} */
export const awaitsDecision = ({ actions }) =>
  ["approve", "resolve", "acknowledge"].some((action) => actions[action]?.allowed);

/** @type {(review: Review, desk: Desk) => Child} */
export const decisionCards = (review, desk) => [
  review.actions.approve && approveCard(review, desk),
  review.actions.resolve && resolveCard(review, desk),
  review.actions.acknowledge && duplicatesCard(review, desk),
  awaitsNewPlan(review) && newPlanCard(review, desk),
  holdCard(review, desk),
];

// What a person is told after a decision. It is only what has happened.
/** @import { Problem } from "./api.js" */
/** @import { Child, Operation } from "./types" */
import { h } from "./dom.js";
import { notice, prose } from "./parts.js";

/** @type {Record<string, string>} */
const RECEIPTS = {
  approve: "Your approval is recorded.",
  reject: "Your rejection is recorded.",
  resolve: "Your decision is recorded.",
  correct: "The result is as you entered it.",
  acknowledge: "The duplicates are recorded as dealt with.",
  resume: "Onceward has taken it up again.",
  recheck: "A new check has started.",
  retry: "It is reopened.",
  cancel: "It is cancelled.",
  adopt: "The subject is adopted.",
  release: "The subject is released.",
};

/** `record` is the decision's own answer. @type {(action: string, record: Partial<Operation>) => Child} */
export function receipt(action, record) {
  const back = h("a", { href: "#/" }, "Back to the inbox");
  if (!record.needs_operator) return notice("good", RECEIPTS[action], " ", back);
  if (action === "resume") return notice("doubt", "It is still paused. ", record.summary);
  return notice("busy", RECEIPTS[action], " It still needs a person. ", back);
}

/** `decisions` are those of others that the person had not seen. @type {(problem: Problem, decisions: Child[]) => Child} */
export function refusal(problem, decisions) {
  if (problem.code === "unreachable")
    return notice(
      "doubt",
      h("b", {}, "No answer came, so your decision may or may not be recorded. "),
      "See the timeline once onceward is back.",
    );
  return notice(
    "bad",
    h("b", {}, "Your decision was refused. "),
    decisions.length > 0
      ? ["Another came first, and this view now shows it.", decisions]
      : prose(problem.message),
  );
}

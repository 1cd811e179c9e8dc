// An intent's steps: where each goes, why it may be repeated, and how its effect is looked for.
/** @import { Call, Child, Plan, Step } from "./types" */
import { h, visibly } from "./dom.js";
import { contractWords, duration, spaced, spelled } from "./words.js";

/** @type {(call: Call) => Child} */
export const requestOf = ({ request, before = [] }) =>
  request && [
    h("pre", { class: "text", tabindex: 0 }, visibly(spelled(request))),
    before.length > 0 &&
      h(
        "pre",
        { class: "text", tabindex: 0 },
        "It may first send: ",
        visibly(spelled(before.map((call) => call.request))),
      ),
  ];

/** @type {(name: string, call: Call, remark: string) => HTMLElement} */
function callLine(name, call, remark) {
  const line = [
    h("b", {}, name),
    h("span", { class: "where" }, visibly(call.where ?? call.transport)),
    h("span", { class: "chip" }, remark),
  ];
  if (!call.request) return h("li", {}, h("div", { class: "call" }, line));
  return h("li", {}, h("details", {}, h("summary", { class: "call" }, line), requestOf(call)));
}

/** @type {(step: Step) => Child} */
function lookupLine({ job, lookup }) {
  if (job) return callLine("Job", job, "Polled until it ends");
  if (!lookup) return null;
  const proof = lookup.absence_is_proof_after_ms;
  return callLine(
    "Lookup",
    lookup,
    proof === undefined ? "No match proves nothing" : `No match is proof after ${duration(proof)}`,
  );
}

/** @type {(step: Step) => HTMLElement} */
function stepItem(step) {
  const name = [
    h("b", {}, step.name),
    " ",
    h(
      "span",
      { class: "hint" },
      step.applied ? "done" : `reaches ${spaced(step.reaches)}`,
      step.creates && ", once for a subject",
    ),
  ];
  const calls = h(
    "ul",
    {},
    step.routes.map((route, index) =>
      callLine(index ? `or ${route.name}` : route.name, route, contractWords(route.contract)),
    ),
    lookupLine(step),
    h("li", { class: "call hint" }, step.summary),
  );
  // A step is copied for each of an article's files, and the first copy stands for all.
  const isLaterCopy = /\.(?!1$)\d+$/.test(step.name);
  return h(
    "li",
    {},
    isLaterCopy ? h("details", {}, h("summary", {}, name), calls) : [h("p", {}, name), calls],
  );
}

/** @type {(plan: Plan) => HTMLElement} */
export const stepsOf = (plan) => h("ol", { class: "steps" }, plan.steps.map(stepItem));

// Settling an unknown outcome: what was sent, where to look, and what each answer will do.
/** @import { Child, Desk, Fields, Review, Step } from "./types" */
import { h, visibly } from "./dom.js";
import {
  decisionCard,
  decisionForm,
  noteField,
  noteIn,
  refusalOf,
  resultFields,
  resultIn,
  uncheckedField,
} from "./forms.js";
import { card, facts, rowsOf, valueOf } from "./parts.js";
import { requestOf } from "./plan.js";
import { moment, spelled } from "./words.js";

/** @type {(review: Review) => Step | undefined} */
const stepInDoubt = ({ plan, step_in_doubt }) =>
  plan?.steps.find((step) => step.name === step_in_doubt);

/**
 * With no lookup and no contract, trying again could teach nothing.
 * @type {(review: Review) => boolean}
 */
export function needsPerson(review) {
  const step = stepInDoubt(review);
  return !!step && !step.lookup && step.routes.every(({ contract }) => contract.kind === "none");
}

/** @type {(review: Review) => HTMLElement} */
export function whereToLookCard(review) {
  const { operation, target, step_in_doubt } = review;
  const step = stepInDoubt(review);
  const attempts = operation.attempts.filter((attempt) => attempt.step === step_in_doubt);
  const routes =
    step?.routes.filter((route) => attempts.some((attempt) => attempt.route === route.name)) ?? [];
  const key =
    step?.key &&
    routes.some((route) => spelled(route.request ?? "").includes(step.key ?? "")) &&
    step.key;
  return card(
    "Where to look",
    `For the step ${step_in_doubt}`,
    facts([
      ["Destination", valueOf(target ?? routes[0]?.where ?? operation.destination)],
      ...rowsOf(operation.result),
      ["Sent", attempts.map(({ at, route }) => h("p", {}, `${moment(at)}, over ${route}`))],
      ["It carries the key", key && h("code", {}, key)],
      ["The lookup asks", step?.lookup?.request?.url ? valueOf(step.lookup.request.url) : null],
      [
        "For an item with",
        step?.lookup?.match && h("code", {}, visibly(JSON.stringify(step.lookup.match))),
      ],
    ]),
    review.plan?.has_changed &&
      h(
        "p",
        { class: "hint" },
        "The configuration has changed since, so the request may have been another.",
      ),
    routes.map(
      (route) =>
        route.request &&
        h(
          "details",
          { class: "part" },
          h("summary", {}, `The request over ${route.name}`),
          requestOf(route),
        ),
    ),
  );
}

/** @type {(review: Review) => [string, string, string][]} */
function choices({ plan, operation, step_in_doubt }) {
  const hasMore = plan && (plan.steps.at(-1)?.name !== step_in_doubt || plan.check !== "none");
  const again = plan
    ? "Onceward may then send the step again."
    : "Its caller may then send it again.";
  return [
    [
      "applied",
      "It is there",
      `This step is never sent again, and ${hasMore ? "the operation goes on from there" : "the operation is complete"}.`,
    ],
    [
      "not_applied",
      "It is certainly not there",
      `${again} If the first request lands after all, there will be two.`,
    ],
    [
      "abandon",
      "I cannot tell",
      `The operation ends as abandoned, still unknown, and nothing more is sent.${operation.subject ? " Its subject may stay held until it is released." : ""}`,
    ],
  ];
}

/** @type {(review: Review, names: string[]) => Child} */
function outcomeFields(review, names) {
  const result = h(
    "fieldset",
    { class: "result", disabled: true },
    resultFields(names),
    uncheckedField(),
  );
  return choices(review).map(([value, name, consequence]) => [
    h(
      "label",
      { class: "choice" },
      h("input", {
        type: "radio",
        name: "outcome",
        value,
        required: true,
        onchange: () => (result.disabled = value !== "applied"),
      }),
      h("b", {}, name),
      h("span", { class: "hint" }, consequence),
    ),
    value === "applied" && names.length > 0 && result,
  ]);
}

/** @type {(review: Review, desk: Desk) => Child} */
export function resolveCard(review, desk) {
  const title = "Was it applied?";
  const refusal = refusalOf(review, "resolve");
  if (refusal) return decisionCard("doubt", title, refusal);

  const names = stepInDoubt(review)?.result_fields ?? [];
  const attempt = review.operation.attempts.length;
  const options = outcomeFields(review, names);
  /** @type {(fields: FormData) => Promise<void>} */
  const submit = (fields) => {
    /** @type {Fields} */
    const body = { outcome: fields.get("outcome"), attempt, note: noteIn(fields) };
    if (body.outcome === "applied")
      Object.assign(body, { result: resultIn(fields, names), unchecked: fields.has("unchecked") });
    return desk.decide("resolve", body);
  };
  return decisionCard(
    "doubt",
    title,
    decisionForm(
      submit,
      h(
        "fieldset",
        {},
        h(
          "legend",
          { class: "hint" },
          `Sent ${attempt === 1 ? "once" : `${attempt} times`} in all. Look at the destination first.`,
        ),
        options,
      ),
      noteField("What you saw (required)", true),
      h("button", { class: "primary" }, "Resolve"),
    ),
  );
}

/** @type {(review: Review, desk: Desk) => Child} */
export function correctionForm({ actions, plan, step_to_correct, evidence }, desk) {
  const names = plan?.steps.find((step) => step.name === step_to_correct)?.result_fields;
  if (!actions.correct?.allowed || !names) return null;
  const entered = evidence.findLast(
    ({ kind, step }) => step === step_to_correct && (kind === "resolved" || kind === "corrected"),
  );
  const form = decisionForm(
    (fields) =>
      desk.decide("correct", {
        result: resultIn(fields, names),
        unchecked: fields.has("unchecked"),
      }),
    h(
      "p",
      { class: "hint" },
      `${entered?.by} entered this for the step ${step_to_correct}, which is not sent again.`,
    ),
    resultFields(names, entered?.result),
    uncheckedField(),
    h("button", {}, "Correct it"),
  );
  return h("details", { class: "correction" }, h("summary", {}, "Correct the result…"), form);
}

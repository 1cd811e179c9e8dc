// Each intent's plan, standing denials and recent outcomes.
/** @import { Child, Denial, Destination, Outcome, Plan, Tone, Visit } from "./types" */
import { get, poll } from "./api.js";
import { h, Slot, visibly } from "./dom.js";
import { stepsOf } from "./plan.js";
import {
  addressOf,
  disc,
  emptiness,
  heading,
  icon,
  loading,
  since,
  trouble,
  valueOf,
} from "./parts.js";
import { count, duration, label, moment, toneOf } from "./words.js";

const BARS = 40;

/** @type {Record<Tone, string>} */
const LEGEND = {
  good: "complete",
  busy: "under way",
  person: "to approve",
  doubt: "unknown",
  bad: "failed or denied",
  plain: "withdrawn",
};

/** @type {Record<string, string | undefined>} */
const TRAITS = {
  once: "Once for a subject",
  latest: "The latest version wins",
  article: "Checked as a reader",
  readback: "Read back",
  gone: "Checked to be gone",
};

/** @type {(recent: Outcome[], href: string) => Child} */
function chart(recent, href) {
  if (recent.length === 0) return h("p", { class: "hint" }, "No operations yet.");
  const bars = Array.from({ length: BARS }, (_, index) => recent[BARS - 1 - index]).map((outcome) =>
    h(
      "span",
      outcome && {
        class: toneOf(outcome),
        title: `${outcome.id}: ${label(outcome.state)}, ${moment(outcome.created_at)}`,
      },
    ),
  );
  const legend = Object.entries(LEGEND).map(([tone, words]) => {
    const number = recent.filter((outcome) => toneOf(outcome) === tone).length;
    return number > 0 && h("li", { class: tone }, `${number} ${words}`);
  });
  return [
    h("p", {}, h("a", { href, id: href }, count(recent.length, "recent operation"))),
    h("div", { class: "chart", "aria-hidden": "true" }, bars),
    h("ul", { class: "legend" }, legend),
  ];
}

/** @type {(denial: Denial) => Child} */
function denialLine({ step, route, scope, id, caller, at, detail }) {
  const what = scope.startsWith("sha256:") ? "one content" : h("code", {}, visibly(scope));
  return h(
    "li",
    {},
    h("b", {}, `${step} over ${route}`),
    scope
      ? [" denied ", what, ", so no other route is used for that."]
      : " last answered with a denial, so no route after it is used.",
    id &&
      caller &&
      at &&
      h(
        "p",
        {},
        h("a", { href: addressOf({ id, caller }) }, id),
        ", ",
        since(at),
        detail && [": ", visibly(detail)],
      ),
  );
}

/** @type {(denials: Denial[]) => HTMLElement} */
function standingDenials(denials) {
  const lines = denials.map(denialLine);
  return h(
    "div",
    { class: "notice bad denials" },
    icon("bad"),
    h("div", {}, h("h4", {}, "Standing denials"), h("ul", {}, lines)),
  );
}

/** @type {(destination: string, plan: Plan) => HTMLElement} */
function intent(destination, plan) {
  const approval =
    plan.approval_ms !== undefined && `Needs approval, good for ${duration(plan.approval_ms)}`;
  const traits = [approval, TRAITS[plan.per_subject], TRAITS[plan.check]];
  return h(
    "div",
    { class: "intent" },
    h(
      "div",
      {},
      h(
        "h3",
        {},
        plan.name,
        traits.map((trait) => trait && h("span", { class: "chip" }, trait)),
      ),
      plan.description && h("p", { class: "hint" }, plan.description),
      stepsOf(plan),
      !!plan.denials?.length && standingDenials(plan.denials),
    ),
    h(
      "div",
      { class: "recent" },
      chart(
        plan.recent ?? [],
        `#/operations?${new URLSearchParams({ destination, intent: plan.name })}`,
      ),
    ),
  );
}

/** @type {(destinations: Destination[]) => Child} */
function draw(destinations) {
  if (destinations.length === 0)
    return emptiness(
      disc("plain"),
      "No destinations",
      "None is configured, or this caller may use none.",
    );
  return destinations.map(({ name, target, intents }) =>
    h(
      "section",
      { class: "card destination" },
      h("header", {}, h("h2", {}, name), target && h("p", {}, valueOf(target))),
      intents.map((plan) => intent(name, plan)),
    ),
  );
}

/** @type {(visit: Visit) => Child} */
export function destinationsView({ signal }) {
  const slot = new Slot();
  slot.show("loading", loading);
  const load = async () => {
    /** @type {{destinations: Destination[]}} */
    const { destinations } = await get("destinations");
    slot.show(destinations, () => draw(destinations));
  };
  poll(signal, load, (problem) => slot.show(problem.message, () => trouble(problem)));
  return [
    heading(
      "Destinations",
      "Where effects happen, and what onceward may do when an answer is lost.",
    ),
    slot.element,
  ];
}

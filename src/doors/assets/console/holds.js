// What an operation and the others on its subject mean to each other, and the way on.
/** @import { Child, Desk, Review, Rival } from "./types" */
import { h, visibly } from "./dom.js";
import { decisionCard, decisionForm, resultFields, resultIn } from "./forms.js";
import { addressOf, notice, since } from "./parts.js";
import { spaced } from "./words.js";

/** @type {(review: Review, rival: Rival) => string} */
function wayOn({ plan }, { state, is_newer }) {
  if (state === "abandoned") return "It may hold the subject until that is released, on its page.";
  if (state === "unknown") return "It must be settled first, on its page.";
  if (state !== "awaiting_approval" || plan?.per_subject !== "latest") return "";
  return is_newer
    ? "Approve that one instead, and it takes this one's place."
    : "Approving this one ends that one as superseded.";
}

/** @type {(review: Review) => Child} */
export const rivalNotices = (review) =>
  review.rivals?.map((rival) =>
    notice(
      rival.is_newer || rival.state !== "awaiting_approval" ? "doubt" : "busy",
      h("b", {}, `${rival.is_newer ? "A newer" : "An older"} version is ${spaced(rival.state)}: `),
      h("a", { href: addressOf(rival) }, rival.id),
      `, from ${rival.caller}, `,
      since(rival.created_at),
      ". ",
      wayOn(review, rival),
    ),
  );

/** @type {(review: Review, desk: Desk) => Child} */
function liftingForms({ plan }, desk) {
  const names = plan?.steps.find((step) => step.creates)?.result_fields;
  return [
    names &&
      decisionForm(
        (fields) => desk.decide("adopt", { result: resultIn(fields, names) }),
        h("p", { class: "hint" }, "If it is there, the next version can take it over."),
        resultFields(names),
        h("button", {}, "Adopt it"),
      ),
    decisionForm(
      () => desk.decide("release", {}),
      h(
        "p",
        { class: "hint" },
        "If it is not, the next one starts afresh. Should it be there after all, there will be two.",
      ),
      h("button", { class: "danger" }, "Release the subject"),
    ),
  ];
}

/** @type {(review: Review, desk: Desk) => Child} */
export function holdCard(review, desk) {
  const { id, subject } = review.operation;
  if (!review.holds) return null;
  if (review.holds === "content")
    return decisionCard(
      "doubt",
      "It still holds its content",
      h(
        "p",
        { class: "hint" },
        "The same content is refused, since it may be there. To send it all the same, its caller adds ",
        h("code", { class: "deed" }, `--distinct-from ${id}`),
      ),
    );
  return decisionCard(
    "doubt",
    "It still holds its subject",
    h(
      "p",
      { class: "hint" },
      "It may have made ",
      h("b", {}, visibly(subject)),
      ", so nothing more is sent for that until an operator adopts or releases it.",
    ),
    desk.session.roles.includes("operator") && liftingForms(review, desk),
  );
}

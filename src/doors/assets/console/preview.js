// An article as it renders, beside its source.
/** @import { Child, Review } from "./types" */
import { asProblem, get, pathOf } from "./api.js";
import { h, Slot, visibly } from "./dom.js";
import { card, notice, prose } from "./parts.js";

/** @type {(review: Review) => string | undefined} */
export const sourceOf = ({ content }) =>
  typeof content?.markdown === "string" ? content.markdown : undefined;

/** @type {(slot: Slot, review: Review, signal: AbortSignal) => Promise<void>} */
async function render(slot, review, signal) {
  slot.show("waiting", () => h("p", { class: "hint" }, "Rendering…"));
  try {
    /** @type {{html: string}} */
    const { html } = await get(pathOf(review.operation, "preview"));
    if (signal.aborted) return;
    const src = URL.createObjectURL(new Blob([html], { type: "text/html" }));
    signal.addEventListener("abort", () => URL.revokeObjectURL(src));
    // An empty sandbox: no script, no form, no window, and an origin that is nobody's.
    slot.show(src, () => h("iframe", { sandbox: "", src, title: "The article, rendered" }));
  } catch (error) {
    const again = h("button", { onclick: () => render(slot, review, signal) }, "Try again");
    slot.show("failed", () => notice("plain", prose(asProblem(error).message), " ", again));
  }
}

/** @type {(review: Review, signal: AbortSignal) => Child} */
export function articleCard(review, signal) {
  const source = sourceOf(review);
  if (source === undefined) return null;
  const rendering = new Slot();
  render(rendering, review, signal);
  return card(
    "The article",
    "The destination has its own theme. Links lead nowhere here.",
    h(
      "div",
      { class: "article" },
      h("div", { class: "part" }, h("h3", {}, "Rendered"), rendering.element),
      h(
        "div",
        { class: "part" },
        h("h3", {}, "Source, exactly as submitted"),
        h("pre", { class: "text", tabindex: 0 }, visibly(source)),
      ),
    ),
  );
}

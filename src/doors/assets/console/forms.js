// What the forms of all decisions have in common.
/** @import { Child, Fields, Review } from "./types" */
import { parseExactly, storedToken } from "./api.js";
import { h } from "./dom.js";
import { notice, prose } from "./parts.js";

const SETTLING_MS = 500;

/** @type {(name: string, required: boolean) => HTMLElement} */
export function noteField(name, required) {
  const note = h("textarea", {
    name: "note",
    rows: 2,
    required,
    oninput: () =>
      note.setCustomValidity(required && !note.value.trim() ? "Say what you saw." : ""),
  });
  return h("label", { class: "field" }, name, note);
}

/** @type {(names: string[], known?: Fields) => Child} */
export const resultFields = (names, known = {}) =>
  names.map((name) =>
    h(
      "label",
      { class: "field" },
      `Its ${name} there`,
      h("input", {
        name: `result.${name}`,
        value: name in known && typed(known[name]),
        required: true,
        pattern: ".*\\S.*",
        autocomplete: "off",
        autocapitalize: "off",
      }),
    ),
  );

/** Services' ids are mostly numbers, and 12 is not the same result as "12". */
const LITERAL = /^(0|-?[1-9]\d{0,18}|"[^"\\]*")$/;

/** @type {(value: unknown) => string} */
const typed = (value) =>
  typeof value === "string" && !LITERAL.test(value) ? value : JSON.stringify(value);

/** @type {(fields: FormData, names: string[]) => Fields} */
export const resultIn = (fields, names) =>
  Object.fromEntries(
    names.map((name) => {
      const text = String(fields.get(`result.${name}`)).trim();
      return [name, LITERAL.test(text) ? parseExactly(text) : text];
    }),
  );

/** It shows once the destination has not confirmed a result. */
export const uncheckedField = () =>
  h(
    "label",
    { class: "tick unchecked" },
    h("input", { type: "checkbox", name: "unchecked" }),
    "I am sure: record it unchecked",
  );

/**
 * A form that takes one decision at a time. `submit` gets the fields, and the value of the button.
 * @type {(submit: (fields: FormData, button: string) => Promise<void>, ...body: Child[]) => HTMLElement}
 */
export function decisionForm(submit, ...body) {
  /** @type {(event: Event) => Promise<void>} */
  const onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    // The second half of a double tap must not land on whatever has moved under the finger.
    document.body.classList.add("settling");
    setTimeout(() => document.body.classList.remove("settling"), SETTLING_MS);
    await submit(
      new FormData(form),
      /** @type {SubmitEvent} */ (event).submitter?.getAttribute("value") ?? "",
    );
    form.ariaBusy = null;
  };
  const form = h("form", { onsubmit }, body);
  return form;
}

/** @type {(fields: FormData) => string | undefined} */
export const noteIn = (fields) => String(fields.get("note") ?? "").trim() || undefined;

/** @type {(review: Review, action: string) => Child} */
export function refusalOf(review, action) {
  const { allowed, code, reason = "" } = review.actions[action] ?? { allowed: true };
  if (allowed) return null;
  if (code === "held" && review.rivals?.length)
    return notice("plain", "Another operation on this subject must be settled first.");
  return notice(
    "plain",
    prose(reason),
    code === "forbidden" && !storedToken() && " Sign in to decide.",
  );
}

/** @type {(tone: string, title: string, ...body: Child[]) => HTMLElement} */
export const decisionCard = (tone, title, ...body) =>
  h("section", { class: `card decision ${tone}` }, h("h2", {}, title), body);

// Making elements. A string only ever becomes a text node, so nothing that is shown can be markup.
/** @import { Child } from "./types" */

/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => void)>} Attributes */

/** @type {<E extends Element>(element: E, attributes: Attributes, children: Child[]) => E} */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value !== undefined && value !== false)
      element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children) {
    if (Array.isArray(child)) fill(element, {}, child);
    else if (child) element.append(child);
  }
  return element;
}

/** @type {<T extends keyof HTMLElementTagNameMap>(tag: T, attributes?: Attributes, ...children: Child[]) => HTMLElementTagNameMap[T]} */
export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @type {(tag: string, attributes: Attributes, ...children: Child[]) => SVGElement} */
export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const CONTROLS = "a, button, input, select, textarea, summary, [tabindex]";

/** What tells a control from its neighbours, from one drawing to the next. @param {Element} control */
const likenessOf = (control) =>
  control.id ||
  [control.tagName, ...["name", "value", "href"].map((name) => control.getAttribute(name))].join() +
    (control.matches("button, summary") ? control.textContent : "");

/**
 * Returns a function that gives the focus, and what was unfolded, back to a redrawn `place`.
 * @param {HTMLElement} place
 */
function keepHands(place) {
  const controls = () => [
    .../** @type {NodeListOf<HTMLElement>} */ (place.querySelectorAll(CONTROLS)),
  ];
  const before = controls();
  /** @type {(old: HTMLElement, now: HTMLElement[]) => HTMLElement | undefined} */
  const successorOf = (old, now) => {
    const isAlike = (/** @type {Element} */ other) => likenessOf(other) === likenessOf(old);
    return now.filter(isAlike)[before.filter(isAlike).indexOf(old)];
  };
  const unfolded = before.filter((control) => control.matches("[open] > summary"));
  const focused = before.find((control) => control === document.activeElement);
  return () => {
    const now = controls();
    for (const summary of unfolded)
      successorOf(summary, now)?.parentElement?.setAttribute("open", "");
    if (!focused) return;
    // In place of a link that is gone comes its neighbour, but never a button that would act.
    const neighbour = now.slice(before.indexOf(focused)).find((control) => control.matches("a"));
    (successorOf(focused, now) ?? neighbour ?? place.closest("main"))?.focus({
      preventScroll: true,
    });
  };
}

/** A place that is redrawn only when its data changes, so that reading and typing go undisturbed. */
export class Slot {
  element = h("div", { class: "slot" });
  #shown = "";

  /** @type {(data: unknown, draw: () => Child) => void} */
  show(data, draw) {
    const key = JSON.stringify([data]);
    if (key === this.#shown) return;
    this.#shown = key;
    const giveBack = keepHands(this.element);
    this.element.replaceChildren();
    fill(this.element, {}, [draw()]);
    giveBack();
  }

  clear() {
    this.show(null, () => null);
  }
}

// The joiners are left alone: they are part of words and of emoji.
const INVISIBLE = /((?![\n\t\u200c]|\u200d)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}])/u;
const MARKS_MAX = 500;

/**
 * Spells out the characters that hide or reorder text.
 * @type {(text: string) => Child}
 */
export function visibly(text) {
  const pieces = text.split(INVISIBLE).map((piece, index) => {
    if (index % 2 === 0) return piece;
    return `<U+${piece.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}>`;
  });
  if (pieces.length > 2 * MARKS_MAX) return pieces.join("");
  return pieces.map((piece, index) =>
    index % 2 ? h("span", { class: "invisible" }, piece) : piece,
  );
}

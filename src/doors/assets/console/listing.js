// A page of a list that keeps itself current, with links to the pages around it.
/** @import { Child, Visit } from "./types" */
import { get, poll } from "./api.js";
import { h, Slot } from "./dom.js";
import { loading, trouble } from "./parts.js";

/**
 * @template Page
 * @typedef {object} Listing
 * @property {string} source The API's path.
 * @property {string} address The view's.
 * @property {[string, string, string]} turns The names of the first, previous and next page.
 * @property {(page: Page) => Child} draw
 */

/**
 * A cursor leads only onwards, so the address has in `via` those of the pages before.
 * @type {(address: string, query: URLSearchParams, cursors: string[]) => string}
 */
export function pageAddress(address, query, cursors) {
  const changed = new URLSearchParams(query);
  const places = { after: cursors.at(-1), via: cursors.slice(0, -1).join(".") };
  for (const [name, value] of Object.entries(places)) {
    if (value) changed.set(name, value);
    else changed.delete(name);
  }
  return `${address}?${changed}`;
}

/** @type {(query: URLSearchParams) => string[]} */
export const cursorsOf = (query) =>
  [...(query.get("via") ?? "").split("."), query.get("after") ?? ""].filter(Boolean);

/** @type {(listing: Omit<Listing<never>, "draw">, query: URLSearchParams, next: string | null) => Child} */
function pager({ address, turns }, query, next) {
  const cursors = cursorsOf(query);
  /** @type {(name: string, to: string[]) => HTMLElement} */
  const turn = (name, to) =>
    h("a", { class: "button", id: `turn-${name}`, href: pageAddress(address, query, to) }, name);
  const links = [
    cursors.length > 1 && turn(turns[0], []),
    cursors.length > 0 && turn(turns[1], cursors.slice(0, -1)),
    next && turn(turns[2], [...cursors, next]),
  ];
  return links.some(Boolean) && h("nav", { class: "pager", "aria-label": "Pages" }, links);
}

/**
 * `refresh` is for whoever changes the visit's query, or what is listed.
 * @template {{next: string | null}} Page
 * @param {Visit} visit
 * @param {Listing<Page>} listing
 */
export function liveListing({ query, signal }, listing) {
  const slot = new Slot();
  let shownQuery = /** @type {string | null} */ (null);
  slot.show("loading", loading);
  const load = async () => {
    const asked = String(query);
    const filter = new URLSearchParams(query);
    filter.delete("via");
    /** @type {Page} */
    const page = await get(`${listing.source}?${filter}`);
    shownQuery = asked;
    slot.show([asked, page], () => [listing.draw(page), pager(listing, query, page.next)]);
  };
  const refresh = poll(signal, load, (problem) => {
    if (problem.code !== "unreachable" || shownQuery !== String(query))
      slot.show(problem.message, () => trouble(problem));
  });
  return { element: slot.element, refresh };
}

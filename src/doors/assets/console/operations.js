// All operations, newest first. The address holds the filters.
/** @import { Child, Destination, Operation, Page, Visit } from "./types" */
import { asProblem, get } from "./api.js";
import { h, visibly } from "./dom.js";
import { cursorsOf, liveListing, pageAddress } from "./listing.js";
import {
  addressOf,
  disc,
  emptiness,
  heading,
  icon,
  nameOf,
  notice,
  otherNamesOf,
  since,
  stateBadge,
  table,
} from "./parts.js";
import { label, STATES } from "./words.js";

const ADDRESS = "#/operations";
const TYPING_MS = 200;

/** @type {(operation: Operation) => HTMLElement} */
function row(operation) {
  const href = addressOf(operation);
  return h(
    "tr",
    {},
    h(
      "td",
      { class: "name" },
      h("a", { href, id: href }, visibly(nameOf(operation))),
      h("small", {}, visibly(otherNamesOf(operation).join(" · "))),
    ),
    h(
      "td",
      { class: "state" },
      stateBadge(operation),
      operation.needs_operator && h("small", {}, "Needs a person"),
    ),
    h(
      "td",
      {},
      `${operation.destination}.${operation.intent}`,
      operation.server && h("small", {}, operation.server),
    ),
    h("td", { class: "caller" }, operation.caller),
    h("td", { class: "when" }, since(operation.created_at)),
  );
}

/** @type {(page: Page, query: URLSearchParams) => Child} */
function draw({ operations, partial, older_titles }, query) {
  const warning = [
    partial && notice("busy", "Too many begin with that to search them all. Type more of it."),
    older_titles &&
      notice(
        "busy",
        "Not all titles were searched. ",
        h(
          "a",
          { href: pageAddress(ADDRESS, query, [...cursorsOf(query), older_titles]) },
          "Search older ones",
        ),
      ),
  ];
  if (operations.length === 0 && query.size === 0)
    return emptiness(
      disc("plain"),
      "No operations yet",
      "Start one with ",
      h("code", {}, "onceward publish post.md"),
      ", or through the API.",
    );
  if (operations.length === 0)
    return [
      warning,
      emptiness(
        disc("plain", "search"),
        "Nothing matches",
        "A search finds words in a title, or the exact beginning of an id or a subject. ",
        h("a", { href: ADDRESS }, "Clear the filters"),
      ),
    ];
  const names = ["Operation", "State", "Destination", "Caller", "Started"];
  return [warning, table(names, operations.map(row))];
}

/** @type {(query: URLSearchParams, name: string, attributes?: Record<string, string>) => HTMLElement} */
const textFilter = (query, name, attributes = {}) =>
  h("input", {
    name,
    value: query.get(name) ?? "",
    "aria-label": label(name),
    placeholder: `Any ${name}`,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    ...attributes,
  });

/** Only suggestions: the ledger also has the operations of proxies, and of destinations now gone. */
function destinationNames() {
  const list = h("datalist", { id: "destination-names" });
  get("destinations").then(
    (/** @type {{destinations: Destination[]}} */ { destinations }) =>
      list.append(...destinations.map(({ name }) => h("option", { value: name }))),
    asProblem,
  );
  return list;
}

/** @type {(visit: Visit, refresh: () => void) => HTMLElement} */
function filters({ query, session, signal }, refresh) {
  let timer = 0;
  /** @type {(event: Event) => void} */
  const apply = (event) => {
    event.preventDefault();
    query.delete("after");
    query.delete("via");
    for (const [name, value] of new FormData(form)) {
      if (String(value).trim()) query.set(name, String(value).trim());
      else query.delete(name);
    }
    clearTimeout(timer);
    timer = window.setTimeout(() => {
      if (signal.aborted) return;
      history.replaceState(history.state, "", query.size ? `${ADDRESS}?${query}` : ADDRESS);
      refresh();
    }, TYPING_MS);
  };
  const form = h(
    "form",
    { class: "filters", role: "search", oninput: apply, onsubmit: apply },
    h(
      "div",
      { class: "search" },
      icon("search"),
      textFilter(query, "search", { type: "search", placeholder: "Title, id or subject…" }),
    ),
    h(
      "select",
      { name: "state", "aria-label": "State" },
      h("option", { value: "" }, "Any state"),
      STATES.map((state) =>
        h("option", { value: state, selected: state === query.get("state") }, label(state)),
      ),
    ),
    textFilter(query, "destination", { list: "destination-names" }),
    ["intent", "subject"].map((name) => query.has(name) && textFilter(query, name)),
    session.roles.length > 0 && textFilter(query, "caller"),
    destinationNames(),
  );
  return form;
}

/** @type {(visit: Visit) => Child} */
export function operationsView(visit) {
  const { element, refresh } = liveListing(visit, {
    source: "operations",
    address: ADDRESS,
    turns: ["Newest", "Newer", "Older"],
    draw: (/** @type {Page} */ page) => draw(page, visit.query),
  });
  const whose =
    visit.session.roles.length > 0
      ? "Everything in the ledger"
      : `Those of ${visit.session.caller}`;
  return [heading("Operations", `${whose}, newest first.`), filters(visit, refresh), element];
}

// The frame around the views, and which view an address names.
/** @import { Child, Page, Session, Visit } from "./types" */
import { asProblem, connection, get, poll, storedToken, storeToken } from "./api.js";
import { articlesView } from "./articles.js";
import { destinationsView } from "./destinations.js";
import { h, Slot } from "./dom.js";
import { forgetDrafts } from "./draft.js";
import { inboxView } from "./inbox.js";
import { operationView } from "./operation.js";
import { operationsView } from "./operations.js";
import { disc, emptiness, icon, keepTimesCurrent, notice, trouble } from "./parts.js";
import { keepPlace } from "./place.js";
import { signInView } from "./signin.js";

const THEME = "onceward.theme";
const RETRY_MS = 3000;

const main = h("main", { tabindex: -1 });
const tabs = new Slot();
const account = new Slot();
const outage = new Slot();
const tally = h("span", { class: "tally" });

/** @type {Session | null} */
let session = null;
let visit = new AbortController();
let title = "";
let inboxCount = "";

function showTitle() {
  tally.textContent = inboxCount;
  document.title = `${inboxCount && `(${inboxCount}) `}${title} · onceward`;
}

/** @type {(name: string, view: Child) => void} */
function show(name, view) {
  const isFirst = !title;
  title = name;
  showTitle();
  main.replaceChildren(h("div", {}, view));
  if (!isFirst) main.focus({ preventScroll: true });
  scrollTo(0, 0);
}

/** @type {(current: string) => void} */
function showFrame(current) {
  /** @type {(path: string, ...name: Child[]) => HTMLElement} */
  const tab = (path, ...name) =>
    h("a", { href: `#/${path}`, "aria-current": path === current && "page" }, name);
  tabs.show(
    [!session, current],
    () =>
      session &&
      h(
        "nav",
        { "aria-label": "Views" },
        tab("", "Inbox", tally),
        tab("articles", "Articles"),
        tab("operations", "Operations"),
        tab("destinations", "Destinations"),
      ),
  );
  account.show(
    session,
    () =>
      session && [
        h(
          "span",
          { class: "who" },
          h("b", {}, session.caller),
          h("span", {}, session.roles.join(", ") || "no role"),
        ),
        storedToken()
          ? h("button", { class: "quiet", onclick: signOut }, "Sign out")
          : h("button", { onclick: () => askForToken() }, "Sign in"),
      ],
  );
}

function leave() {
  visit.abort();
  visit = new AbortController();
  return visit.signal;
}

/** @type {(refusal?: string) => void} */
function askForToken(refusal) {
  leave();
  session = null;
  inboxCount = "";
  showFrame("");
  show("Sign in", signInView(signIn, refusal));
}

/** @type {(token: string | null, beyondThisTab?: boolean) => void} */
function signIn(token, beyondThisTab) {
  storeToken(token, beyondThisTab);
  session = null;
  route();
}

function signOut() {
  forgetDrafts();
  signIn(null);
}

/** @type {(path: string, visit: Visit) => [string, Child]} */
function viewAt(path, visit) {
  // An id, or a key of the proxy's. A link may have had its signs escaped on the way.
  const plain = path.replace(/%(3a|2b|2f|3d|7e)/gi, (escape) => decodeURIComponent(escape));
  const id = /^operations\/([\w.:+/=~-]+)$/.exec(plain)?.[1];
  if (id) return [id, operationView(visit, id)];
  if (path === "") return ["Inbox", inboxView(visit)];
  if (path === "articles") return ["Articles", articlesView(visit)];
  if (path === "operations") return ["Operations", operationsView(visit)];
  if (path === "destinations") return ["Destinations", destinationsView(visit)];
  return [
    "No such page",
    emptiness(disc("doubt"), "No such page", h("a", { href: "#/" }, "Go to the inbox")),
  ];
}

/** Takes the token out of the address, so that it is in no link that is copied from here. */
function takeLinkToken() {
  const token = /^#token=(\w+)$/.exec(location.hash)?.[1];
  if (!token) return;
  history.replaceState(null, "", "#/");
  storeToken(token);
  session = null;
}

/** @type {(signal: AbortSignal) => Promise<Session | null>} */
async function askWhoThisIs(signal) {
  try {
    return await get("session");
  } catch (error) {
    const problem = asProblem(error);
    if (!signal.aborted) {
      show("Not available", trouble(problem));
      setTimeout(() => signal.aborted || route(), RETRY_MS);
    }
    return null;
  }
}

async function route() {
  const signal = leave();
  takeLinkToken();
  const known = session ?? (await askWhoThisIs(signal));
  if (!known || signal.aborted) return;
  session = known;
  const [path = "", query] = location.hash.replace(/^#\/?/, "").split(/\?(.*)/);
  showFrame(path.replace(/\/.*/, ""));
  show(...viewAt(path, { session, query: new URLSearchParams(query), signal }));
  keepPlace(main, signal);
  poll(
    signal,
    () => refreshFrame(signal),
    () => {},
  ); // The view says what is wrong.
}

/** @param {AbortSignal} signal */
async function refreshFrame(signal) {
  /** @type {[Page, Session]} */
  const [{ total }, current] = await Promise.all([get("inbox?limit=1"), get("session")]);
  if (signal.aborted) return;
  inboxCount = total ? String(total) : "";
  showTitle();
  if (JSON.stringify(current) === JSON.stringify(session)) return;
  session = current; // The server was restarted with other roles.
  route();
}

function switchTheme() {
  const root = document.documentElement;
  const systems = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const chosen = (root.dataset.theme || systems) === "dark" ? "light" : "dark";
  root.dataset.theme = chosen === systems ? "" : chosen;
  localStorage.setItem(THEME, root.dataset.theme);
}

connection.addEventListener("unauthenticated", () => {
  const had = storedToken();
  if (!had && main.querySelector(".signin")) return; // It may hold what was typed.
  storeToken(null);
  askForToken(
    had
      ? "That token is not accepted. A link from `onceward serve` lasts only until that server stops."
      : undefined,
  );
});
connection.addEventListener("unreachable", () =>
  outage.show(
    !session,
    () =>
      session &&
      notice("doubt", "Onceward does not answer, so this may be out of date. Trying again…"),
  ),
);
connection.addEventListener("reachable", () => outage.clear());
addEventListener("hashchange", route);

document.documentElement.dataset.theme = localStorage.getItem(THEME) ?? "";
document.body.append(
  h(
    "header",
    { class: "bar" },
    h("button", { class: "skip", onclick: () => main.focus() }, "Skip to the content"),
    h(
      "a",
      { class: "brand", href: "#/" },
      h("img", { src: "console/mark.svg", alt: "" }),
      "onceward",
    ),
    tabs.element,
    h(
      "div",
      { class: "account" },
      account.element,
      h(
        "button",
        { class: "quiet", "aria-label": "Switch between light and dark", onclick: switchTheme },
        icon("theme"),
      ),
    ),
  ),
  h("div", { class: "outage" }, outage.element),
  main,
);
keepTimesCurrent();
route();

// Each article, with what readers got when it was last checked.
/** @import { Article, Child, Visit } from "./types" */
import { h, visibly } from "./dom.js";
import { liveListing } from "./listing.js";
import {
  addressOf,
  disc,
  emptiness,
  heading,
  icon,
  isWebAddress,
  linkAway,
  nameOf,
  since,
  stateBadge,
  table,
} from "./parts.js";
import { spaced } from "./words.js";

const ADDRESS = "#/articles";

/** @type {(article: Article) => Child} */
function lastCheck({ last_check }) {
  if (!last_check) return h("span", { class: "hint" }, "Not checked");
  const { ok, failed, at } = last_check;
  const tone = ok ? "good" : "bad";
  return [
    h("span", { class: `badge ${tone}` }, icon(tone), ok ? "Passed" : "Failed"),
    h("small", {}, failed.length > 0 && `${failed.join(", ")} · `, since(at)),
  ];
}

/** @type {(article: Article) => HTMLElement} */
function row(article) {
  const { destination, subject, url, pending } = article;
  const href = addressOf(article);
  return h(
    "tr",
    {},
    h(
      "td",
      { class: "name" },
      h("a", { href, id: href }, visibly(nameOf(article))),
      h("small", {}, isWebAddress(url) ? linkAway(url, visibly(subject)) : visibly(subject)),
    ),
    h(
      "td",
      { class: "state" },
      stateBadge(article.unpublished ? { state: "unpublished", complete: false } : article),
      pending &&
        h(
          "small",
          {},
          h("a", { href: addressOf(pending) }, `A newer one is ${spaced(pending.state)}`),
        ),
    ),
    h(
      "td",
      {},
      h("a", { href: `${ADDRESS}?${new URLSearchParams({ destination })}` }, destination),
    ),
    h("td", { class: "when" }, lastCheck(article)),
  );
}

/** @type {(page: {articles: Article[], next: string | null}) => Child} */
const draw = ({ articles }) =>
  articles.length > 0
    ? table(["Article", "State", "Destination", "Last check"], articles.map(row), "articles")
    : emptiness(
        disc("plain"),
        "No articles",
        "Publish one with ",
        h("code", {}, "onceward publish post.md"),
        ".",
      );

/** @type {(visit: Visit) => Child} */
export function articlesView(visit) {
  const destination = visit.query.get("destination");
  return [
    heading("Articles", [
      "The current version of each, the last worked on first. ",
      destination && [`Only those of ${destination}. `, h("a", { href: ADDRESS }, "Show all")],
    ]),
    liveListing(visit, {
      source: "articles",
      address: ADDRESS,
      turns: ["Newest", "Newer", "Older"],
      draw,
    }).element,
  ];
}

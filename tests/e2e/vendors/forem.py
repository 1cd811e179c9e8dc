"""DEV's API for articles, its pages and its feed, after the source of Forem."""
import re
from html import escape
from operator import itemgetter
from urllib.parse import quote

from support import Json
from support.web import Request, Response, json_response
from support.website import HTML
from vendors.mock import Mock

KEY = "forem-good-key"
USER = "bot"
PANEL = ('<div class="highlight__panel js-actions-panel"><div class="highlight__panel-action">'
         "<svg><title>Enter fullscreen mode</title></svg></div></div>")


def error(status: int, message: str) -> Response:
    return json_response({"error": message, "status": status}, status)


def inline(text: str) -> str:
    """A picture goes through an image proxy, and each line break is kept."""
    text = re.sub(r"\*(.+?)\*", r"<em>\1</em>", re.sub("`(.+?)`", r"<code>\1</code>", escape(text)))
    return re.sub(r"!\[(.*?)\]\((.+?)\)", lambda picture: (
        f'<img src="https://media.example/width=800/{quote(picture[2], safe="")}" '
        f'alt="{picture[1]}">'), text).replace("\n", "<br>\n")


def render(block: str) -> str:
    """As much of Markdown as the tests write."""
    if block.startswith("<!--"):
        return ""
    if block.startswith("## "):
        return f'<h2>\n<a name="part" href="#part">\n</a>\n{inline(block[3:])}\n</h2>'
    if block.startswith("```"):
        code = escape(block.partition("\n")[2].removesuffix("```"))
        return f'<div class="highlight"><pre><code>{code}</code></pre>{PANEL}</div>'
    if block.startswith("- "):
        return f"<ul>{''.join(f'<li>{inline(line[2:])}</li>' for line in block.splitlines())}</ul>"
    return f"<p>{inline(block)}</p>"


class Forem(Mock):
    def add(self, title: str, **fields: Json) -> Json:
        number = len(self.effects) + 1
        path = f"/{USER}/{re.sub('[^a-z0-9]+', '-', title.lower())}-{number:x}k"
        self.effects.append({"id": number, "title": title, "path": path, "url": self.url + path,
                             "user": {"username": USER}, "body_markdown": "", "published": False,
                             "canonical_url": self.url + path, **fields})
        return self.effects[-1]

    def handle(self, request: Request) -> Response:
        if not request.path.startswith("/api/"):
            return self._public(request.path)
        if request.headers["api-key"] != KEY:
            return error(401, "unauthorized")
        if request.path == "/api/articles":
            return self._create(request.json["article"])
        assert request.path == "/api/articles/me/all"
        size = min(int(request.query.get("per_page", 30)), 1000)
        end = int(request.query.get("page", 1)) * size
        # Drafts come first, and nothing tells of a next page.
        return json_response(sorted(reversed(self.effects),
                                    key=itemgetter("published"))[end - size:end])

    def _create(self, article: Json) -> Response:
        if len(article["tags"]) > 4:
            return error(422, "Tag list exceed the maximum of 4 tags")
        for field in "title", "canonical_url":
            if article.get(field) in [other[field] for other in self.effects if other["published"]]:
                return error(422, f"{field} has already been taken")
        return json_response(self.add(**article), 201)

    def _public(self, path: str) -> Response:
        published = {article["path"]: article for article in self.effects if article["published"]}
        if path == f"/feed/{USER}":
            items = "".join(f"<item><title>{escape(each['title'])}</title>"
                            f"<link>{each['url']}</link></item>" for each in published.values())
            return Response(200, f'<rss version="2.0"><channel>{items}</channel></rss>'.encode(),
                            {"Content-Type": "application/xml; charset=utf-8"})
        if path not in published:
            return Response(404, b"<title>Not found</title>", {"Content-Type": HTML})
        article, title = published[path], escape(published[path]["title"])
        body = "".join(map(render, article["body_markdown"].strip().split("\n\n")))
        page = (f"<!doctype html><title>{title} - DEV Community</title>"
                f'<link rel="canonical" href="{escape(article["canonical_url"])}">'
                f'<meta property="og:url" content="{article["url"]}">'
                f'<meta property="og:title" content="{title}">'
                f'<article><header><h1>{title}</h1></header><div id="article-body">{body}</div>')
        return Response(200, page.encode(), {"Content-Type": HTML})

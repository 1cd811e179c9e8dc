"""A fake public site, which serves whatever a test puts on it."""
from collections.abc import Callable
from html import escape

from support.ports import Ports
from support.web import Request, Response, WebServer

HTML = "text/html; charset=utf-8"


def article_page(title: str, body_html: str, canonical: str) -> str:
    return (f'<!doctype html><html><head><title>{escape(title)} | A blog</title>'
            f'<link rel="canonical" href="{escape(canonical)}"></head>'
            f'<body><nav><a href="/">Home</a></nav><h1>{escape(title)}</h1>'
            f'<article>{body_html}</article><footer>Thanks for reading.</footer></body></html>')


def listing_page(titles_by_url: dict[str, str]) -> str:
    entries = "".join(f'<li><a href="{escape(url)}">{escape(title)}</a></li>'
                      for url, title in titles_by_url.items())
    return f"<!doctype html><title>A blog</title><ul>{entries}</ul>"


class Website(WebServer):
    def __init__(self, ports: Ports) -> None:
        super().__init__(ports)
        # By path, or by path and query.
        self.pages: dict[str, Response | Callable[[Request], Response | None]] = {}
        self._listed: dict[str, str] = {}

    def put(self, path: str, body: str | bytes, content_type: str = HTML) -> str:
        """Returns the page's URL."""
        raw = body.encode() if isinstance(body, str) else body
        self.pages[path] = Response(200, raw, {"Content-Type": content_type})
        return self.url + path

    def redirect(self, path: str, location: str) -> None:
        self.pages[path] = Response(301, headers={"Location": location})

    def publish(self, slug: str, title: str, body_html: str) -> str:
        """Serves a well-formed article, lists it on the front page, and returns its URL."""
        url = f"{self.url}/{slug}/"
        self._listed[url] = title
        self.put("/", listing_page(self._listed))
        return self.put(f"/{slug}/", article_page(title, body_html, url))

    def answer(self, request: Request) -> Response | None:
        missing = Response(404, b"<title>Not found</title>", {"Content-Type": HTML})
        page = self.pages.get(request.target, self.pages.get(request.path, missing))
        return page if isinstance(page, Response) else page(request)

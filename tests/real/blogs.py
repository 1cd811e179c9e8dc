"""Posts an article through each system's own API, so that only the reader's checks are on trial."""
import base64
import hmac
import json
import subprocess
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Protocol

from real.git_site import git
from support import Json
from support.program import PROGRAM
from support.web import fetch

ARTICLES = Path(__file__).parent / "articles"


@dataclass(frozen=True)
class Article:
    slug: str
    source: str = field(repr=False)

    @classmethod
    def named(cls, slug: str) -> "Article":
        return cls(slug, (ARTICLES / f"{slug}.md").read_text())

    def repeated(self, times: int) -> "Article":
        """A long one, in which each chapter has footnotes of its own."""
        body = self.source.split("---\n", 2)[2]
        chapters = (f"\n## Night {n}\n" + body.replace("[^", f"[^{n}-") for n in range(times))
        return Article("long", '---\ntitle: "Every night"\nslug: long\n---\n' + "".join(chapters))

    @property
    def title(self) -> str:
        return str(json.loads(self.source.splitlines()[1].removeprefix("title:")))

    @cached_property
    def html(self) -> str:
        task = json.dumps({"task": "render", "wants_html": True,
                           "markdown": self.source.split("---\n", 2)[2]})
        done = subprocess.run([PROGRAM, "task"], input=task.encode(), capture_output=True)
        return str(json.loads(done.stdout)["html"])


class Blog(Protocol):
    def post(self, article: Article) -> str:
        """Returns its public URL."""

    def wear(self, theme: str) -> None:
        """Changes the look of all its pages."""


def call(method: str, url: str, body: Json, headers: Mapping[str, str]) -> Json:
    answer = fetch(method, url, body, headers)
    assert answer.status < 300, answer.text
    return answer.json if answer.body else None


@dataclass
class WordPress:
    env: Mapping[str, str]

    def post(self, article: Article) -> str:
        post = {"title": escape(article.title, quote=False), "slug": article.slug,
                "status": "publish", "content": f"<!-- wp:html -->{article.html}<!-- /wp:html -->"}
        return str(self.api("POST", "/posts", post)["link"])

    def api(self, method: str, path: str, body: Json = None) -> Json:
        login = f"{self.env['WP_EDITOR_USER']}:{self.env['WP_EDITOR_PASSWORD']}"
        return call(method, self.env["WP_API"] + path, body,
                    {"Authorization": "Basic " + base64.b64encode(login.encode()).decode()})

    def wear(self, theme: str) -> None:
        Path(self.env["WP_THEME_FILE"]).write_text(theme)


def lexical_of(html: str) -> str:
    """A document of Ghost's editor that has this as its one card."""
    card = {"type": "html", "version": 1, "html": html}
    return json.dumps({"root": {"type": "root", "version": 1, "children": [card]}})


@dataclass
class Ghost:
    env: Mapping[str, str]

    def post(self, article: Article) -> str:
        post = {"title": article.title, "slug": article.slug, "status": "published",
                "lexical": lexical_of(article.html)}
        return str(self.api("POST", "/posts/", {"posts": [post]})["posts"][0]["url"])

    def wear(self, theme: str) -> None:
        self.api("PUT", f"/themes/{theme}/activate/")

    def api(self, method: str, path: str, body: Json = None) -> Json:
        return call(method, self.env["GHOST_API"] + path, body,
                    {"Authorization": f"Ghost {self._token()}"})

    def _token(self) -> str:
        def encode(part: bytes) -> str:
            return base64.urlsafe_b64encode(part).decode().rstrip("=")

        key_id, secret = self.env["GHOST_ADMIN_KEY"].split(":")
        now = int(time.time())
        parts = [{"alg": "HS256", "typ": "JWT", "kid": key_id},
                 {"iat": now, "exp": now + 300, "aud": "/admin/"}]
        signed = ".".join(encode(json.dumps(part).encode()) for part in parts)
        return f"{signed}.{encode(hmac.digest(bytes.fromhex(secret), signed.encode(), 'sha256'))}"


@dataclass
class Hugo:
    """Its looks are ways to number the lines of code, each of which builds other markup."""

    env: Mapping[str, str]
    clone: Path

    LOOKS = {"plain": "", "numbers-in-a-table": "lineNos = true\nnoClasses = false\n",
             "numbers-inline": "lineNos = true\nlineNumbersInTable = false\n"}

    def __post_init__(self) -> None:
        git(self.clone, "clone", self.env["HUGO_REPO"], ".")
        self._config = (self.clone / "config.toml").read_text()

    def post(self, article: Article) -> str:
        self._push(f"content/posts/{article.slug}.md", article.source)
        return f"{self.env['HUGO_URL']}/posts/{article.slug}/"

    def wear(self, theme: str) -> None:
        self._push("config.toml", f"{self._config}[markup.goldmark.renderer]\nunsafe = true\n"
                                  f"[markup.highlight]\n{self.LOOKS[theme]}")

    def _push(self, path: str, text: str) -> None:
        (self.clone / path).write_text(text)
        git(self.clone, "add", path)
        git(self.clone, "commit", "--allow-empty", "--message", f"Write {path}")
        git(self.clone, "push")

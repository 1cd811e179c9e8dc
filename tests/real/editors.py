"""What a person sees and does in a blog's own editor, done through the blog's API."""
import html
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from real.blogs import Ghost, WordPress, lexical_of
from support import Json


@dataclass
class Post:
    id: int | str
    slug: str
    status: str  # "draft", "scheduled" or "public"; WordPress has "trash" too.
    text: str
    excerpt: str
    date: str
    tags: list[str]


class Editor(Protocol):
    url: str

    def destination(self, **with_changes: str) -> Json:
        """For onceward's configuration."""

    def posts(self, slug: str) -> list[Post]:
        """All whose slug starts so, which a duplicate's would."""

    def write(self, slug: str, text: str) -> Post:
        """Publishes a post without onceward."""

    def edit(self, post: Post, **fields: Json) -> None:
        """Changes the `title`, or sets the `status` to draft."""

    def reword(self, post: Post, old: str, new: str) -> None:
        """In its body."""

    def delete(self, post: Post) -> None:
        """Does what the editor's button does."""


class WordPressEditor:
    def __init__(self, env: Mapping[str, str]) -> None:
        self.env = env
        self.url = env["WP_URL"]
        self.api = WordPress(env).api

    def destination(self, **with_changes: str) -> Json:
        return {"recipe": "wordpress",
                "with": {"url": self.url, **self.login("editor"), **with_changes}}

    def login(self, role: str) -> dict[str, str]:
        return {"user": role, "password": self.env[f"WP_{role.upper()}_PASSWORD"]}

    def posts(self, slug: str) -> list[Post]:
        newest = self.api("GET", "/posts?status=any,trash&orderby=id&per_page=30&_fields=id,slug")
        return [self._read(post["id"]) for post in newest if post["slug"].startswith(slug)]

    def write(self, slug: str, text: str) -> Post:
        fields = {"title": slug, "slug": slug, "content": text, "status": "publish"}
        return self._read(self.api("POST", "/posts", fields)["id"])

    def edit(self, post: Post, **fields: Json) -> None:
        self.api("POST", f"/posts/{post.id}", fields)

    def reword(self, post: Post, old: str, new: str) -> None:
        content = self.api("GET", f"/posts/{post.id}?context=edit")["content"]["raw"]
        self.edit(post, content=content.replace(old, new))

    def delete(self, post: Post) -> None:
        self.api("DELETE", f"/posts/{post.id}")

    def _read(self, id: int) -> Post:
        post = self.api("GET", f"/posts/{id}?context=edit")
        tags = self.api("GET", f"/tags?post={id}") if post["tags"] else []
        status = {"publish": "public", "future": "scheduled"}.get(post["status"], post["status"])
        return Post(id, post["slug"], status, post["title"]["raw"] + post["content"]["raw"],
                    html.unescape(post["excerpt"]["raw"]), post["date_gmt"][:10],
                    sorted(html.unescape(tag["name"]) for tag in tags))


class GhostEditor:
    def __init__(self, env: Mapping[str, str]) -> None:
        self.env = env
        self.url = env["GHOST_URL"]
        self.api = Ghost(env).api

    def destination(self, **with_changes: str) -> Json:
        return {"recipe": "ghost",
                "with": {"url": self.url, "admin_key": self.env["GHOST_ADMIN_KEY"], **with_changes}}

    def posts(self, slug: str) -> list[Post]:
        query = f"formats=html&limit=30&filter=slug:~%5E%27{slug}%27"
        found = self.api("GET", f"/posts/?{query}")["posts"]
        return [Post(post["id"], post["slug"], post["status"].replace("published", "public"),
                     post["title"] + post["html"], post["custom_excerpt"] or "",
                     (post["published_at"] or "")[:10], sorted(tag["name"] for tag in post["tags"]))
                for post in found]

    def write(self, slug: str, text: str) -> Post:
        self.api("POST", "/posts/", {"posts": [
            {"title": slug, "slug": slug, "lexical": lexical_of(text), "status": "published"}]})
        return self.posts(slug)[0]

    def edit(self, post: Post, **fields: Json) -> None:
        stamp = self.api("GET", f"/posts/{post.id}/")["posts"][0]["updated_at"]
        self.api("PUT", f"/posts/{post.id}/", {"posts": [{**fields, "updated_at": stamp}]})

    def reword(self, post: Post, old: str, new: str) -> None:
        lexical = self.api("GET", f"/posts/{post.id}/?formats=lexical")["posts"][0]["lexical"]
        self.edit(post, lexical=lexical.replace(old, new))

    def delete(self, post: Post) -> None:
        self.api("DELETE", f"/posts/{post.id}/")

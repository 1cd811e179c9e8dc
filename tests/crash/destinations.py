"""Destinations that can be counted right after a crash, and used for many trials."""
import time

from support import Json, config
from support.service import Service
from support.web import Request, Response, WebServer, fetch
from support.website import HTML, article_page, listing_page

TITLE = "After the crash"
BODY = "Every word is still here."
ARTICLE = f"# {TITLE}\n\n{BODY}\n"


def settle(server: WebServer) -> None:
    """Returns once it has dealt with all that dead processes had sent."""
    assert server._listener
    fetch("GET", server.url)  # Connections are accepted in order.
    connections = server._listener.connections
    while connections:
        if connections[-1].fileno() == -1:
            connections.pop()
        else:
            time.sleep(0.001)


class Tracker(Service):
    def reset(self) -> None:
        self.effects.clear()
        self.requests.clear()

    def settled_effects(self) -> list[Json]:
        settle(self)
        return self.effects


class Blog(Tracker):
    """A post is made as a draft and then released. Either step, repeated, makes a second effect."""

    def destination(self) -> Json:
        def step(name: str, reaches: str) -> Json:
            route = config.route(self)
            route["http"]["json"]["step"] = name
            lookup = config.lookup(self, paging="none", absence_is_proof_after="1ms")
            return config.step(route, name=name, reaches=reaches, lookup=lookup)
        return config.destination(
            step("draft", "saved"), step("release", "delivery_started"), intent="publish",
            per_subject="latest",
            verify={"article": {"url": f"{self.url}/post/", "listing": f"{self.url}/posts/"}})

    def answer(self, request: Request) -> Response | None:
        url = f"{self.url}/post/"
        page = {"/post/": article_page(TITLE, f"<p>{BODY}</p>", url),
                "/posts/": listing_page({url: TITLE})}.get(request.path)
        if not page:
            return super().answer(request)
        if not any(effect["step"] == "release" for effect in self.effects):
            return Response(404)
        return Response(200, page.encode(), {"Content-Type": HTML})

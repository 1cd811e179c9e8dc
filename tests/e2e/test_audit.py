"""`audit`, as a command and on a schedule."""
import threading

import pytest

from support import Json, config
from support.articles import article
from support.program import Onceward
from support.service import Service
from support.waiting import wait_for
from support.web import Request, Response
from support.website import Website, listing_page

FERRY = "/ferry/"


class Blog:
    """Writes go nowhere, and the test decides what readers get."""

    def __init__(self, onceward: Onceward, website: Website, service: Service) -> None:
        self.onceward, self.website, self.service = onceward, website, service
        self.looks = 0
        self.failures_left = 0
        self._lock = threading.Lock()
        self.configure()
        self.publish("ferry")
        self._page = website.pages[FERRY]
        website.pages[FERRY] = self._answer

    def _answer(self, _: Request) -> Response:
        assert isinstance(self._page, Response)
        with self._lock:
            self.looks += 1
            self.failures_left -= 1
            return Response(503) if self.failures_left >= 0 else self._page

    def configure(self, **changes: Json) -> None:
        blog = {"recipe": "site", **changes, "with": {
            "content": "content", "public": "public", "url": self.website.url, "build": ["true"]}}
        hook = {"recipe": "webhook", "with": {"url": config.route(self.service)["http"]["url"]}}
        self.onceward.configure(config.document(
            {"blog": blog, "hook": hook}, notices={"ops": {"to": "hook", "about": ["lapsed"]}},
            retry={"first_delay": "10ms", "max_delay": "20ms", "patience": "0s"}))

    def publish(self, slug: str, *options: str) -> None:
        self.website.publish(slug, slug, f"<p>On {slug}.</p>")
        file = self.onceward.write(f"{slug}.md", article(f"On {slug}.", title=slug))
        self.onceward.run("publish", file, "--id", slug, *options).expect(0)

    def audit(self, status: int, *options: str) -> dict[str, str]:
        report = self.onceward.run("audit", "--json", *options).expect(status).json
        return {each["subject"]: each["outcome"] for each in report["articles"]}

    def await_looks(self, count: int) -> None:
        goal = self.looks + count
        wait_for(lambda: self.looks >= goal, "more audits")

    @property
    def evidence(self) -> list[str]:
        return self.onceward.run("export", "--subject", "ferry").expect(0).stdout.splitlines()

    @property
    def notices(self) -> int:
        return len(self.onceward.run("list", "--caller", "onceward", "--json").json["operations"])


@pytest.fixture
def blog(onceward: Onceward, website: Website, service: Service) -> Blog:
    return Blog(onceward, website, service)


@pytest.mark.parametrize("has_server", [False, True])
def test_each_article_has_its_outcome(blog: Blog, has_server: bool) -> None:
    onceward, website = blog.onceward, blog.website
    blog.publish("bus", "--caller", "night-desk")
    blog.publish("tram")
    onceward.run("publish", onceward.write("late.md", article("Soon.", title="late"))).expect(6)
    del website.pages["/tram/"]
    website.put("/", listing_page({f"{website.url}/{slug}/": slug for slug in ("ferry", "bus")}))
    onceward.run("unpublish", "tram").expect(0)
    options = []
    if has_server:
        server = onceward.serve()
        options, onceward.env["ONCEWARD_TOKEN"] = ["--server", server.url], server.token
    expected = {"ferry": "intact", "bus": "intact", "tram": "gone", "late": "unfinished"}
    assert blog.audit(0, *options) == expected

    website.publish("bus", "bus", "<p>Defaced.</p>")
    website.publish("tram", "tram", "<p>On tram.</p>")
    assert blog.audit(6, "--to", "blog", *options) == {**expected, "bus": "lost", "tram": "back"}
    assert "On bus." in onceward.run("audit", *options).expect(6).stdout
    assert "no article" in onceward.run("audit", "--to", "blgo", *options).expect(2).stderr


def test_one_failed_request_is_no_loss_and_no_news_adds_no_evidence(blog: Blog) -> None:
    before = blog.evidence
    blog.failures_left = 1
    assert blog.audit(0) == {"ferry": "intact"}
    assert (blog.looks, blog.notices, blog.evidence) == (2, 0, before)


def test_the_schedule_tells_once_of_each_loss(blog: Blog) -> None:
    for slug in "abcde":  # The ferry is on the second page.
        blog.publish(slug)
    before = len(blog.evidence)
    blog.configure(audit="50ms")
    blog.onceward.serve()
    for losses in (1, 2):
        blog.failures_left = 10 ** 6
        wait_for(lambda: len(blog.service.requests) == losses, "the notice")
        blog.await_looks(2)
        blog.failures_left = 0
        wait_for(lambda: bool(blog.onceward.record("ferry")["complete"]), "the recovery")
        assert (blog.notices, len(blog.evidence)) == (losses, before + 2 * losses)


def test_nodes_and_restarts_share_one_schedule(blog: Blog) -> None:
    blog.configure(audit="24h")
    nodes = [blog.onceward.serve() for _ in range(2)]
    wait_for(lambda: blog.looks, "the audit")
    blog.publish("bus", "--server", nodes[1].url)  # Time for another to begin, if it would.
    blog.publish("tram", "--server", blog.onceward.serve().url)
    assert blog.looks == 1

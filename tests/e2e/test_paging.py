"""Lookups on long lists. A mistake in `paging` must never read as "no match"."""
from collections.abc import Callable, Iterator

import pytest

from support import Json, config
from support.ports import Ports
from support.program import Onceward
from support.web import Request, Response, WebServer, json_response

SIZE = 2
FIRST_ID = 10**30  # More than a double or an integer holds.


class Lists(WebServer):
    """Keeps each write behind five older items, and loses its answer. Pages in every way."""

    def __init__(self, ports: Ports) -> None:
        super().__init__(ports)
        self.items: list[Json] = [{"id": FIRST_ID + n} for n in range(5)]
        self.writes = 0

    def answer(self, request: Request) -> Response | None:
        if request.path == "/items":
            self.writes += 1
            self.items.append({"id": FIRST_ID + len(self.items), **request.json})
            return None
        if request.path == "/closed":
            return Response(403)
        asked = request.json.get("variables", {}) if request.body else request.query
        assert request.target.count("page=") < 2
        starts: dict[str, Callable[[int], int]] = {
            "after": lambda id: id - FIRST_ID + 1, "skip": lambda count: count,
            "from_one": lambda place: place - 1, "page": lambda page: (page - 1) * SIZE,
            "page_from_zero": lambda page: page * SIZE}
        start = next((starts[name](int(asked[name])) for name in starts if name in asked), 0)
        page = self.items[start:start + SIZE]
        return json_response({"data": page, "total": len(self.items), "one": 1,
                              "info": {"has_more": start + SIZE < len(self.items),
                                       "end": page[-1]["id"] if page else None}})


@pytest.fixture
def lists(ports: Ports) -> Iterator[Lists]:
    with Lists(ports) as server:
        yield server


def configure(onceward: Onceward, lists: Lists, paging: Json, path: str = "/list",
              match: str = "{{op.key}}", **http: Json) -> None:
    lookup = config.lookup(lists, http={"url": lists.url + path, **http}, items="/data",
                           match={"/key": match}, result={"id": "/id"}, paging=paging,
                           absence_is_proof_after="0s")
    onceward.configure(config.tracker(config.route(lists), lookup=lookup,
                                      retry=config.IMPATIENT_RETRY))


GRAPHQL: Json = {"method": "POST", "json": {"query": "query($after: ID) { ... }"}}
RIGHT: list[tuple[Json, Json]] = [
    ({"last": "/id", "parameter": "after", "more": "/info/has_more"}, {}),
    ({"last": "/id", "parameter": "after"}, {"follow": "/other?limit=2"}),
    ({"token": "/info/end", "parameter": "/variables/after", "more": "/info/has_more"}, GRAPHQL),
    ({"offset": "skip", "total": "/total"}, {}),
    ({"offset": "from_one", "total": "/total"}, {}),
    ({"offset": "/variables/skip"}, GRAPHQL),
    ({"page": "page", "total": "/total"}, {"path": "/list?page=1&limit=2"}),
    ({"page": "page"}, {}),
    ({"page": "page_from_zero", "more": "/info/has_more"}, {}),
]
WRONG = [
    ("link", '"has_more" tells of one'),
    ({"token": "/info/ned", "parameter": "after"}, '"has_more" tells of one'),
    ({"token": "/info/ned", "parameter": "after", "more": "/info/has_more"}, "no next page"),
    ({"last": "/ID", "parameter": "after"}, '"/ID" of `paging` cannot lead'),
    ({"last": "/id", "parameter": "afetr"}, 'ignores "afetr"'),
    ({"page": "pgae"}, 'ignores "pgae"'),
    ({"offset": "skip", "more": "/has_more"}, "neither true nor false"),
    ({"offset": "skip", "total": "/count"}, "leads to no number"),
    ({"offset": "skip", "total": "/one"}, "less than the number of items"),
]


@pytest.mark.parametrize("paging, http", RIGHT, ids=str)
def test_an_effect_is_found_on_the_last_page(onceward: Onceward, lists: Lists, paging: Json,
                                             http: Json) -> None:
    configure(onceward, lists, paging, **http)
    assert onceward.send("first").expect(0).json["result"] == {"id": FIRST_ID + 5}
    assert lists.writes == 1


@pytest.mark.parametrize("paging, http", RIGHT, ids=str)
def test_no_page_is_skipped_and_the_list_ends(onceward: Onceward, lists: Lists, paging: Json,
                                              http: Json) -> None:
    for item in lists.items:
        item["key"] = "copy"
    configure(onceward, lists, paging, match="copy", **http)
    onceward.send("first")
    assert '"5 matches"' in onceward.run("export").stdout


@pytest.mark.parametrize("paging, complaint", WRONG, ids=str)
def test_a_mistake_never_frees_a_second_send(onceward: Onceward, lists: Lists, paging: Json,
                                             complaint: str) -> None:
    configure(onceward, lists, paging)
    record = onceward.send("first").json
    assert record["state"] == "unknown" and lists.writes == 1
    assert complaint in record["summary"]


def test_a_total_shows_that_a_page_was_skipped(onceward: Onceward, lists: Lists) -> None:
    del lists.items[SIZE:]
    configure(onceward, lists, {"page": "page_from_zero", "total": "/total"})
    assert "no next page" in onceward.send("first").json["summary"] and lists.writes == 1


@pytest.mark.parametrize("paging, complaint", [
    ({"more": "/more"}, 'this needs "token"'), ({"last": "/id"}, "parameter: this key is"),
    ({"offset": "/at", "parameter": "skip"}, "names the parameter itself"),
    ({"offset": "/variables/skip"}, 'needs a request with "json"')], ids=str)
def test_paging_that_cannot_work_is_refused(onceward: Onceward, lists: Lists, paging: Json,
                                            complaint: str) -> None:
    configure(onceward, lists, paging)
    assert complaint in onceward.send("first").expect(2).json["detail"]


def paging_probe(onceward: Onceward, status: int) -> Json:
    probes = onceward.run("doctor", "--json").expect(status).json["steps"][0]["probes"]
    return next(probe for probe in probes if probe["name"] == "paging")


@pytest.mark.parametrize("paging, complaint", WRONG, ids=str)
def test_doctor_shows_a_mistake(onceward: Onceward, lists: Lists, paging: Json,
                                complaint: str) -> None:
    configure(onceward, lists, paging)
    assert complaint in paging_probe(onceward, 1)["detail"]


def test_doctor_reads_two_pages_and_nothing_else(onceward: Onceward, lists: Lists) -> None:
    configure(onceward, lists, {"offset": "skip"}, "/list?q={{content.title}}")
    assert paging_probe(onceward, 0)["detail"] == "two pages were read"
    assert [(request.method, request.target) for request in lists.requests] == [
        ("GET", "/list?q=sample"), ("GET", "/list?q=sample&skip=2")]


@pytest.mark.parametrize("paging, path, detail", [("none", "/list", "no second was tried"),
                                                  ({"offset": "skip"}, "/closed", "HTTP 403")])
def test_doctor_says_what_it_could_not_try(onceward: Onceward, lists: Lists, paging: Json,
                                           path: str, detail: str) -> None:
    configure(onceward, lists, paging, path)
    assert detail in paging_probe(onceward, 0)["detail"]

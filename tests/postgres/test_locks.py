"""One node's commit is held back, while another node gets a request that depends on it."""
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait

import pytest

from postgres.cluster import Cluster
from postgres.wire import Cut
from support import Json, config
from support.program import Onceward
from support.service import Service, refuse
from support.web import Response

Request = Callable[[], Response]


def race(cluster: Cluster, marker: bytes, first: Request, second: Request) -> list[Response]:
    """`second` has a second to get ahead of the commit that follows `marker`."""
    rivals: list[Future[Response]] = []
    with ThreadPoolExecutor() as pool:
        def start_rival() -> None:
            rivals.append(pool.submit(second))
            wait(rivals, timeout=1)

        cluster.wire.cut = Cut(marker, commits=True, instead=start_rival)
        return [first(), rivals[0].result()]


@pytest.mark.parametrize("changes, ours, theirs", [
    ({"per_subject": "once"}, {"subject": "disk"}, {"subject": "disk"}),
    ({}, {"content": {"title": "same"}}, {"content": {"title": "same"}}),
], ids=["subject", "content"])
def test_a_hold_that_is_being_committed_holds(cluster: Cluster, service: Service, changes: Json,
                                              ours: Json, theirs: Json) -> None:
    first, second, _ = cluster.start(config.plain(service, **changes))
    assert first.put("earlier", subject="other").status == 200
    won, lost = race(cluster, b'"accepted"', lambda: first.put("a", **ours),
                     lambda: second.put("b", **theirs))
    assert (won.status, lost.status, lost.json["held_by"]) == (200, 409, "a")
    assert len(service.writes) == 2


def test_a_denial_that_is_being_committed_bars_the_other_route(cluster: Cluster,
                                                               service: Service) -> None:
    hook = service.second_entrance()
    first, second, _ = cluster.start(
        config.tracker(config.route(service), config.route(hook, "hook")))
    service.script(refuse(403))

    def try_while_down() -> Response:
        service.down()
        return second.put("b", {"title": "a"}, distinct_from=["a"])

    denied, barred = race(cluster, b'"denied"', lambda: first.put("a"), try_while_down)
    assert (denied.json["state"], barred.json["state"]) == ("denied", "queued")
    assert not hook.requests


def test_a_rate_is_counted_across_nodes(cluster: Cluster, service: Service) -> None:
    document = config.plain(service)
    document["destinations"]["tracker"]["rate"] = "2/1h"
    first, second, _ = cluster.start(document)
    assert first.put("earlier").status == 200
    sent, waiting = race(cluster, b'"accepted"', lambda: first.put("a"),
                         lambda: second.put("b", wait=0))
    assert (sent.status, waiting.json["state"]) == (200, "queued")
    assert len(service.writes) == 2


@pytest.mark.parametrize("key", ["k", None], ids=["by key", "by content"])
def test_a_request_that_is_being_committed_is_not_sent_again(
        cluster: Cluster, onceward: Onceward, service: Service, key: str | None) -> None:
    first, second = (onceward.proxy(service.url, "--ledger", url, "--by-content", "/items")
                     for url in (cluster.wire.url, cluster.ledger))
    answers = race(cluster, b'"accepted"', lambda: first.post(key, {"n": 1}),
                   lambda: second.post(key, {"n": 1}))
    assert [answer.status for answer in answers] == [201, 201] and len(service.writes) == 1


def test_a_request_to_the_proxy_takes_four_round_trips(cluster: Cluster, onceward: Onceward,
                                                       service: Service) -> None:
    proxy = onceward.proxy(service.url, "--ledger", cluster.wire.url)
    counts = []
    for number in range(10):
        before = cluster.wire.round_trips
        assert proxy.post(f"key-{number}").status == 201
        counts.append(cluster.wire.round_trips - before)
    assert min(counts) == 4  # Some have the search for orphans beside them.

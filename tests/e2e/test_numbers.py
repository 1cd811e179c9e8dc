"""A number is sent digit for digit, at every door."""
import pytest

from support import config
from support.assistant import Assistant
from support.program import Onceward
from support.service import Service, commit_then_cut
from support.web import Response

LONG = ["1.000000000000000001", "9223372036854775808", "-123456789012345678901234567890",
        "9007199254740993.0", "1e-400", "0.30000000000000004"]


def send(onceward: Onceward, id: str, number: str) -> int:
    return onceward.run("send", "tracker", "--id", id, "--content", f'{{"n": {number}}}').status


@pytest.mark.parametrize("number", LONG)
def test_it_arrives_as_it_was_written(onceward: Onceward, service: Service, number: str) -> None:
    http = {"url": service.url + "/{{content.n}}", "json": {"n": "{{content.n}}", "fee": "FEE"}}
    path = onceward.configure(config.tracker({"name": "api", "http": http}))
    path.write_text(path.read_text().replace('"FEE"', "0.100000000000000000001"))
    assert send(onceward, "a", number) == 0
    sent = service.writes[0]
    assert sent.body.decode() == f'{{"n":{number},"fee":0.100000000000000000001}}'
    assert sent.path == "/" + number and number in onceward.run("review", "a").stdout


def test_another_amount_is_no_repeat(onceward: Onceward, service: Service) -> None:
    onceward.configure(config.tracker({"name": "api", "http": {"url": service.url,
                                                               "json": "{{content}}"}}))
    assert [send(onceward, "a", n) for n in ("1.0", "1.00", "1.000000000000000001")] == [0, 0, 3]
    assert [send(onceward, "b", n) for n in ("0.1", "0.10000000000000001")] == [0, 0]
    proxy = onceward.proxy(service.url)
    headers = {"Content-Type": "application/json"}
    statuses = [proxy.post("k", f'{{"n": {n}}}'.encode(), headers).status
                for n in ("1.000000000000000001", "1.000000000000000002")]
    assert statuses == [201, 422]


def test_a_large_id_is_found_and_not_taken_for_its_neighbour(onceward: Onceward,
                                                             service: Service) -> None:
    route = {"name": "api", "http": {"url": service.url, "json": "{{content}}"}}
    onceward.configure(config.tracker(route, lookup=config.lookup(
        service, match={"/n": "{{content.n}}"}, result={"id": "/n"})))
    service.script(commit_then_cut())
    service.on_read = lambda honest: Response(body=b'[{"n": %d}, {"n": %d}]' % (2**64, 2**64 + 1))
    assert send(onceward, "a", str(2**64 + 1)) == 0
    record = onceward.record("a")
    assert (record["result"], record["duplicates"]) == ({"id": 2**64 + 1}, [])


def test_the_api_and_the_tools_take_one(onceward: Onceward, service: Service,
                                        assistant: Assistant) -> None:
    onceward.configure(config.tracker(config.route(service)))
    assert onceward.serve().put("a", {"title": 2**70}).status == 200
    assert not assistant.start("mcp").call("tracker_create", content={"title": 2**71})["isError"]
    assert [effect["title"] for effect in service.effects] == [2**70, 2**71]

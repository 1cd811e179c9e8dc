"""The proxy with other keys than the usual one, and with paths that settle their own doubts."""
import gzip
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import Json
from support.ports import Ports
from support.program import Onceward
from support.proxy import Proxy
from support.service import (Hold, Service, commit_then, commit_then_cut, commit_then_fail, cut,
                             refuse)
from support.sockets import connect, request_head
from support.waiting import wait_for
from support.web import Response, fetch

FORM = {"Content-Type": "application/x-www-form-urlencoded"}
ORDER = {"ref": "a&b", "note": "private words"}


def with_path(onceward: Onceward, service: Service, **settings: Json) -> Proxy:
    onceward.configure({"proxy": {"*": {"POST /items": settings}}})
    return onceward.proxy(service.url)


def lookup(service: Service, **changes: Json) -> Json:
    return {"http": {"url": f"{service.url}/items"}, "items": "",
            "match": {"/ref": "{{content.body.ref}}"}, "result": {"id": "/id"}, **changes}


def test_a_named_header_is_the_key_though_each_delivery_is_signed_anew(onceward: Onceward,
                                                                       service: Service) -> None:
    proxy = onceward.proxy(service.url, "--key-header", "X-GitHub-Delivery,webhook-id")
    ids = [proxy.post(key, headers={"Webhook-Id": id, "webhook-signature": key}).json["id"]
           for id, key in zip("aab", "wxy")]
    assert ids == [1, 1, 2]
    assert proxy.post(None, headers={"Webhook-Id": "a"}).status == 409
    assert len(service.writes) == 2


@pytest.mark.parametrize("body, headers", [
    ({"requestId": "ann@example.org|42"}, {}), ({"requestId": 42}, {}), ({"requestId": "a"}, FORM),
    (b'\xef\xbb\xbf{\r\n"requestId": "a"}', {}), (b"to=ann&requestId=a%20b", FORM),
    ({"more": "x" * 100_000, "requestId": "a"}, {})], ids=range(6))
def test_a_field_is_the_key(onceward: Onceward, service: Service, body: Json,
                            headers: dict[str, str]) -> None:
    proxy = onceward.proxy(service.url, "--key-field", "/requestId")
    assert [proxy.post(None, body, headers).json["id"] for _ in range(2)] == [1, 1]
    assert [proxy.post(None, {"requestId": None}).json["id"] for _ in range(2)] == [2, 3]


@pytest.mark.parametrize("body, headers", [
    (rb'{"requestId": "a", "t": "\ud83d"}', {}), (b'{"requestId": "a", "t": 1, "t": 1}', FORM),
    (rb'{"requestId": "a\u0000b"}', {}),
    (gzip.compress(b'{"requestId": "a"}'), {"Content-Encoding": "gzip"})], ids=range(4))
def test_a_field_that_cannot_be_read_is_not_passed_over(
        onceward: Onceward, service: Service, body: bytes, headers: dict[str, str]) -> None:
    proxy = onceward.proxy(service.url, "--key-field", "/requestId")
    assert proxy.post(None, body, headers).status == 400 and not service.writes


def test_a_named_path_knows_a_write_by_its_content(onceward: Onceward, service: Service) -> None:
    proxy = onceward.proxy(service.url, "--by-content", "post /users/*/mail")

    def mail(text: str, path: str = "/users/7/mail", token: str = "ann") -> Response:
        return proxy.post(None, {"text": text}, {"Authorization": token}, path)
    assert [mail(text).json["id"] for text in "aaba"] == [1, 1, 2, 1]
    assert mail("a", token="bob").json["id"] == 3
    assert [mail("a", "/users/7/8/mail").json["id"] for _ in range(2)] == [4, 5]
    service.script(refuse(404), commit_then_cut())
    assert [mail("c").status for _ in range(3)] == [404, 504, 409]
    assert mail("c", token="refreshed").json["code"] == "held"
    assert len(service.effects) == 6


def test_content_is_known_only_for_a_while_unless_it_is_in_doubt(onceward: Onceward,
                                                                 service: Service) -> None:
    proxy = onceward.proxy(service.url, "--by-content", "/items", "--repeat-window", "50ms")
    service.script(commit_then_cut())
    assert proxy.post(None, ORDER).status == 504
    assert proxy.post(None).json["id"] == 2
    wait_for(lambda: bool(proxy.post(None).json["id"] == 3))
    assert proxy.post(None, ORDER).status == 409


@pytest.mark.parametrize("fault", [commit_then_cut(), commit_then_fail()])
def test_a_lookup_gives_the_repeat_the_service_s_item(onceward: Onceward, service: Service,
                                                      fault: Json) -> None:
    proxy = with_path(onceward, service, lookup=lookup(service))
    service.add({"ref": "another"})
    service.script(fault)
    assert proxy.post("k", ORDER).status >= 500
    for _ in range(2):
        answer = proxy.post("k", ORDER)
        assert (answer.status, answer.json) == (200, service.effects[1])
        assert answer.header("Idempotent-Replayed")
    record = onceward.record("k")
    assert (record["complete"], record["result"], record["title"]) == (True, {"id": 2},
                                                                       "POST /items")
    assert len(service.writes) == 1


@pytest.mark.parametrize("argv, part", [(["true"], {"state": "saved"}),
                                        (["echo", "there"], {"state": "saved"}),
                                        (["echo", '{"id": 1}'], {"id": 1})])
def test_a_command_that_looks_need_not_print_json(onceward: Onceward, service: Service,
                                                  argv: list[str], part: Json) -> None:
    proxy = with_path(onceward, service, lookup={"exec": {"argv": argv}})
    service.script(commit_then_cut())
    assert proxy.post("k", ORDER).status == 504
    answer = proxy.post("k", ORDER)
    assert answer.status == 200 and part.items() <= answer.json.items()
    assert onceward.record("k")["state"] == "saved" and len(service.writes) == 1


def test_it_settles_with_no_repeat_and_after_a_crash(onceward: Onceward, service: Service) -> None:
    proxy = with_path(onceward, service, lookup=lookup(service),
                      answer={"status": 201,
                              "json": {"order": "{{item}}", "key": "{{content.key}}"}})
    service.script(hold := Hold())
    body = json.dumps(ORDER).encode()
    with connect(proxy, request_head("Idempotency-Key: k", "Content-Type: application/json",
                                     f"Content-Length: {len(body)}") + body):
        hold.wait_for_request()
        proxy.restart()
    wait_for(lambda: bool(onceward.record("k")["complete"]))
    answer = proxy.post("k", ORDER)
    assert (answer.status, answer.json) == (201, {"order": service.effects[0], "key": "k"})
    hold.release()


def test_a_repeat_is_sent_once_absence_is_proved(onceward: Onceward, service: Service) -> None:
    proxy = with_path(onceward, service,
                      lookup=lookup(service, paging="link", absence_is_proof_after="200ms"))
    service.script(cut())
    assert proxy.post("k", ORDER).header("X-Should-Retry") == "true"
    assert proxy.post("k", ORDER).status == 201
    assert len(service.effects) == 1


def test_a_lookup_that_fails_frees_nothing(onceward: Onceward, service: Service) -> None:
    proxy = with_path(onceward, service,
                      lookup=lookup(service, paging="link", absence_is_proof_after="0s"))
    service.on_read = refuse(403)
    service.script(commit_then_cut())
    assert [proxy.post("k", ORDER).status for _ in range(2)] == [504, 409]
    assert len(service.writes) == 1


def test_a_path_s_verdicts_read_its_answers(onceward: Onceward, service: Service) -> None:
    proxy = with_path(onceward, service, verdicts={
        "throttled": [503], "rejected": [{"status": 200, "body": {"/ok": False}}]})
    service.script(refuse(503), refuse(200, body={"ok": False}), refuse(503))
    assert [proxy.post("k").status for _ in range(3)] == [503, 200, 200]
    assert onceward.record("k")["state"] == "failed"
    assert [proxy.post("other", path="/other").status for _ in range(2)] == [503, 503]
    assert len(service.writes) == 3


@pytest.mark.parametrize("keeps", [False, True])
def test_only_what_is_asked_for_is_kept(onceward: Onceward, service: Service, keeps: bool) -> None:
    proxy = with_path(onceward, service, lookup=lookup(service), keep_request=keeps)
    service.on_write = commit_then(Response(201))
    proxy.post("k", {**ORDER, "password": "hunter22"},
               {"Cookie": "sid=biscuit", "X-Api-Key": "sesame77"}, "/items?sig=1&token=abcdefgh")
    proxy.post("l", b"ref=b&pwd=hunter22&payload=%7B%22token%22%3A%22sesame77%22%7D", FORM)
    proxy.post("m", b"<password>hunter22</password>", FORM, "/items?code=abcdefgh")
    proxy.stop()
    kept = onceward.ledger_bytes()
    assert b"a&b" in kept and (b"private words" in kept) == keeps
    assert not [each for each in (b"hunter22", b"biscuit", b"sesame7", b"abcdefgh") if each in kept]


@pytest.mark.parametrize("yaml, words", [
    ("proxy: {/items: {keep_request: true}}", "--name"),
    ("proxy: {a: {items: {}}}", "POST /orders"),
    ("proxy: {a: {/items: {answer: {status: 201}}}}", "lookup"),
    ("proxy: {a: {/items: {lookup: {http: {url: 'http://a.example/{{content.ref}}'}}}}}", "body")])
def test_a_mistake_in_a_path_is_named(onceward: Onceward, yaml: str, words: str) -> None:
    onceward.configure(yaml)
    assert words in onceward.run("list").expect(2).stderr


@pytest.mark.parametrize("encoding, status", [("gzip", 201), ("br", 406)])
def test_a_repeat_gets_no_answer_that_it_cannot_read(onceward: Onceward, service: Service,
                                                     encoding: str, status: int) -> None:
    proxy = onceward.proxy(service.url)
    packed = gzip.compress(b"made") if encoding == "gzip" else b"\x8b\x01\x80made\x03"
    service.script(commit_then(Response(201, packed, {"Content-Encoding": encoding})))
    for _ in range(2):
        assert proxy.post("k", headers={"Accept-Encoding": "br, gzip"}).body == packed
    plain = proxy.post("k")
    assert (plain.status, plain.header("Content-Encoding")) == (status, None)
    assert plain.body == b"made" or "Accept-Encoding: br" in plain.json["error"]["message"]


def test_health_and_metrics_have_an_address_of_their_own(onceward: Onceward, service: Service,
                                                         ports: Ports) -> None:
    address = ports.address()
    proxy = onceward.proxy(service.url, "--metrics", address)
    service.script(commit_then_cut())
    proxy.post("k")
    assert fetch("GET", f"http://{address}/healthz").json == {"status": "ok"}
    metrics = fetch("GET", f"http://{address}/metrics").text
    assert re.search(r'onceward_operations_needing_operator{destination="[\w-]+"} 1\n', metrics)
    assert fetch("GET", f"http://{address}/v1/operations").status == 404
    assert fetch("GET", f"{proxy.url}/metrics").json == service.effects


def test_a_repeat_that_waits_is_counted_once(onceward: Onceward, service: Service,
                                             ports: Ports) -> None:
    address, hold = ports.address(), Hold()
    proxy = onceward.proxy(service.url, "--metrics", address)
    service.script(hold)
    with ThreadPoolExecutor() as threads:
        threads.submit(proxy.post, "k")
        hold.wait_for_request()
        threads.submit(proxy.post, "k")
        wait_for(lambda: "replayed_total{" in fetch("GET", f"http://{address}/metrics").text)
        hold.release()
    assert re.search(r"replayed_total{.*} 1\n", fetch("GET", f"http://{address}/metrics").text)

"""The proxy as a reverse proxy: what goes over the wire, in both directions."""
import gzip
from pathlib import Path

import pytest

from support.ports import HOST, Ports
from support.program import Onceward
from support.proxy import Proxy
from support.service import Service, commit_then, commit_then_cut, reply
from support.sockets import answer_from, by_hand, connect, read_until, request_head
from support.tls import make_certificate
from support.web import Response

EVERY_BYTE = bytes(range(256)) * 8
keyed_or_not = pytest.mark.parametrize("key", ["k", None])


@keyed_or_not
def test_binary_and_compressed_bodies_pass_unchanged(service: Service, proxy: Proxy,
                                                     key: str | None) -> None:
    packed = gzip.compress(EVERY_BYTE)
    encoded = {"Content-Encoding": "gzip", "Content-Type": "application/octet-stream"}
    service.on_write = commit_then(Response(200, packed, encoded))
    for _ in range(2):
        answer = proxy.post(key, packed, {**encoded, "Accept-Encoding": "gzip"})
        assert (answer.body, answer.header("Content-Encoding")) == (packed, "gzip")
    assert [each.body for each in service.writes] == [packed] * (1 if key else 2)


@keyed_or_not
def test_hop_by_hop_headers_stop_here(service: Service, proxy: Proxy, key: str | None) -> None:
    hop = {"Connection": "X-Hop", "X-Hop": "1", "Keep-Alive": "timeout=5", "X-End": "kept"}
    service.script(commit_then(Response(201, b"ok", hop)))
    answer = proxy.post(key, headers={**hop, "Proxy-Authorization": "x", "X-Empty": "",
                                      "X-Forwarded-For": "192.0.2.1"})
    assert set(answer.headers) == {"Server", "Date", "X-End", "Content-Length"}
    seen = dict(service.writes[0].headers.items())
    assert seen.pop("Idempotency-Key", None) == key
    assert seen == {"Host": f"{HOST}:{service.port}", "X-End": "kept", "X-Empty": "",
                    "Accept-Encoding": "identity", "Content-Type": "application/json",
                    "Content-Length": "25", "X-Forwarded-For": f"192.0.2.1, {HOST}",
                    "X-Forwarded-Host": proxy.address}


def test_no_connection_is_reused_once_one_has_died_under_a_request(service: Service,
                                                                   proxy: Proxy) -> None:
    proxy.post(None)
    service.script(commit_then_cut())
    assert [proxy.post(None).status for _ in range(3)] == [504, 201, 201]
    first, lost, *later = (each.port for each in service.writes)
    assert first == lost and len({lost, *later}) == 3


def test_a_chunked_request_that_expects_100(service: Service, proxy: Proxy) -> None:
    head = request_head("Idempotency-Key: k", "Expect: 100-continue", "Transfer-Encoding: chunked")
    with connect(proxy, head) as client:
        assert client.recv(100).startswith(b"HTTP/1.1 100 ")
        client.sendall(b"2\r\nab\r\n1\r\nc\r\n0\r\n\r\n")
        assert answer_from(client).status == 201
    assert proxy.post("k", b"abc").header("Idempotent-Replayed") == "true"
    [seen] = service.writes
    assert seen.body == b"abc" and not {"Expect", "Content-Type"} & set(seen.headers)


@keyed_or_not
def test_a_chunked_answer_after_an_interim_one(onceward: Onceward, ports: Ports,
                                               key: str | None) -> None:
    request = request_head(*[f"Idempotency-Key: {key}"] * bool(key))
    with by_hand(onceward, ports, request) as (client, upstream, _):
        upstream.sendall(b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n"
                         b"HTTP/1.1 201 Made It\r\nTransfer-Encoding: chunked\r\nA: 1\r\nA: 2\r\n"
                         b"\r\n2\r\nab\r\n1\r\nc\r\n0\r\nLate: x\r\n\r\n")
        answer = answer_from(client)
        assert (answer.status, answer.read()) == (201, b"abc")
        assert answer.headers.get_all("A") == ["1", "2"] and "Link" not in answer.headers


def test_only_a_keyed_answer_has_a_limit(onceward: Onceward, service: Service) -> None:
    onceward.configure("limits: {answer: 1KiB, content: 4KiB}")
    proxy = onceward.proxy(service.url)
    large = EVERY_BYTE * 2000
    service.on_write = commit_then(Response(200, large))
    assert proxy.post(None).body == large
    assert [proxy.post("k").status for _ in range(2)] == [504, 409]
    assert proxy.post("big", bytes(5000)).status == 413
    assert len(service.writes) == 2


def test_every_method_passes_once(service: Service, proxy: Proxy) -> None:
    service.on_write = service.on_read = reply(Response(200, b"body"))
    methods = ["HEAD", "POST", "GET", "OPTIONS", "PUT", "DELETE", "PATCH", "PROPFIND", "BREW",
               "HEAD"]
    for method in methods:
        answer = proxy.post(None, None, method=method, path="/a/../b%2F?c=%20")
        assert answer.body == (b"" if method == "HEAD" else b"body")
        assert answer.header("Content-Length") == "4"
    assert [(each.method, each.target) for each in service.requests] == [
        (method, "/a/../b%2F?c=%20") for method in methods]

    service.script(commit_then_cut())
    assert proxy.post(None).status == 504 and len(service.effects) == 1


def test_an_answer_with_no_body_leaves_nothing_behind(onceward: Onceward, ports: Ports) -> None:
    with by_hand(onceward, ports, request_head(line="HEAD /")) as (client, upstream, _):
        upstream.sendall(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
        assert b"Content-Length" not in read_until(client, b"\r\n\r\n")
        assert client.recv(1) == b""


def test_no_other_protocol_gets_past_the_guard(service: Service, proxy: Proxy) -> None:
    proxy.post(None, None, {"Connection": "Upgrade", "Upgrade": "h2c"}, method="GET")
    assert "Upgrade" not in service.requests[0].headers


def test_an_empty_answer_is_replayed(service: Service, proxy: Proxy) -> None:
    service.script(reply(Response(204)))
    answers = [proxy.post("k", None, method="DELETE") for _ in range(2)]
    assert [(each.status, each.header("Content-Length")) for each in answers] == [(204, None)] * 2


def test_a_client_stays_under_the_upstream_s_path(onceward: Onceward, service: Service) -> None:
    proxy = onceward.proxy(service.url + "/api/")
    assert proxy.post("a", path="/%2e%2e/admin").status == 400
    with connect(proxy, request_head(line="POST http://other.invalid/items?a")) as client:
        assert answer_from(client).status == 201
    assert [each.target for each in service.writes] == ["/api/items?a"]


@pytest.mark.parametrize("header", ["Transfer-Encoding : chunked", "Transfer-Encoding: gzip",
                                    "Transfer-Encoding: chunked", "Content-Length: 5",
                                    "Idempotency-Key: a\r\nIdempotency-Key: b"])
def test_an_ambiguous_request_is_refused(service: Service, proxy: Proxy, header: str) -> None:
    with connect(proxy, request_head(header, "Content-Length: 0")) as client:
        # A new libmicrohttpd refuses an unknown encoding itself.
        assert answer_from(client).status in ((400, 501) if "gzip" in header else (400,))
    assert not service.writes


def test_an_https_upstream_must_be_trusted(onceward: Onceward, ports: Ports,
                                           tmp_path: Path) -> None:
    authority, tls = make_certificate(tmp_path)
    with Service(ports, tls) as service:
        assert onceward.proxy(service.url).post("k").json["code"] == "not_sent"
        assert onceward.proxy(service.url, "--ca-file", authority).post("k").status == 201
        assert len(service.writes) == 1

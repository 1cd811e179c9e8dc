"""Bodies that pass the proxy piece by piece, and connections that change their protocol."""
import http.client
import select
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import caps
from support.ports import HOST, Ports
from support.program import Onceward
from support.proxy import Proxy
from support.service import Service
from support.sockets import answer_from, by_hand, connect, read_until, receive, request_head
from support.waiting import PATIENCE_SECONDS, wait_for

MEBIBYTE = bytes(1 << 20)
CHUNKED = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
EVENTS = CHUNKED.replace(b"OK\r\n", b"OK\r\nContent-Type: text/event-stream\r\n")
KEYED = request_head("Idempotency-Key: k")
HANDSHAKE = request_head("Connection: keep-alive, Upgrade", "Upgrade: WebSocket", line="GET /live")
SWITCHED = b"HTTP/1.1 101 Switching\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nA: b\r\n\r\n"


def pour(peer: socket.socket, mebibytes: int) -> None:
    for _ in range(mebibytes):
        peer.sendall(MEBIBYTE)


def drain(peer: socket.socket, mebibytes: int) -> None:
    left = mebibytes << 20
    while left:
        got = peer.recv(min(left, 1 << 20))
        assert got, f"{left} bytes are missing"
        left -= len(got)


def stalls(peer: socket.socket) -> None:
    peer.settimeout(0.5)
    with pytest.raises(TimeoutError):
        pour(peer, 200)
    peer.settimeout(PATIENCE_SECONDS)


def repeat(proxy: Proxy) -> http.client.HTTPResponse:
    with connect(proxy, KEYED) as client:
        return answer_from(client)


def test_an_upload_has_no_limit_and_takes_little_memory(onceward: Onceward, ports: Ports) -> None:
    caps.confine(onceward)
    head = request_head(f"Content-Length: {200 << 20}", line="PUT /file")
    with by_hand(onceward, ports, head) as (client, upstream, _), ThreadPoolExecutor() as pool:
        sending = pool.submit(pour, client, 200)
        drain(upstream, 200)
        sending.result()
        upstream.sendall(b"HTTP/1.1 204 No Content\r\n\r\n")
        assert receive(client).status == 204


def test_an_upload_keeps_the_upstream_s_pace_and_a_cut_shows(onceward: Onceward,
                                                             ports: Ports) -> None:
    head = request_head("Transfer-Encoding: chunked")
    with by_hand(onceward, ports, head + b"3\r\none\r\n") as (client, upstream, _):
        read_until(upstream, b"one\r\n")
        client.sendall(b"fffffff\r\n")
        stalls(client)
        client.close()
        assert not upstream.makefile("rb").read().endswith(b"0\r\n\r\n")


def test_a_refusal_reaches_a_client_that_is_still_sending(onceward: Onceward,
                                                          ports: Ports) -> None:
    head = request_head(f"Content-Length: {50 << 20}")
    with by_hand(onceward, ports, head + b"x") as (client, upstream, _):
        upstream.sendall(b"HTTP/1.1 401 No\r\nContent-Length: 2\r\nConnection: close\r\n\r\nno")
        pour(client, 49)
        assert receive(client).body == b"no"


def test_an_answer_may_begin_before_its_request_ends(onceward: Onceward, ports: Ports) -> None:
    head = request_head("Transfer-Encoding: chunked")
    with by_hand(onceward, ports, head + b"1\r\na\r\n") as (client, upstream, _):
        upstream.sendall(CHUNKED + b"1\r\nA\r\n")
        answer = answer_from(client)
        assert answer.read(1) == b"A"
        client.sendall(b"1\r\nb\r\n0\r\n\r\n")
        assert b"\r\nb\r\n" in read_until(upstream, b"0\r\n\r\n")
        upstream.sendall(b"1\r\nB\r\n0\r\n\r\n")
        assert answer.read() == b"B"


def test_one_connection_carries_streamed_and_whole_requests(onceward: Onceward,
                                                            service: Service) -> None:
    bodies = [MEBIBYTE, b"short", MEBIBYTE * 2, b""]
    with connect(onceward.proxy(service.url)) as client:
        for body in bodies:
            client.sendall(request_head(f"Content-Length: {len(body)}") + body)
            assert receive(client).status == 201
    assert [each.body for each in service.writes] == bodies


def test_an_unkeyed_answer_is_streamed_and_a_cut_shows(onceward: Onceward, ports: Ports) -> None:
    with by_hand(onceward, ports, request_head()) as (client, upstream, _):
        upstream.sendall(CHUNKED + b"3\r\none\r\n")
        answer = answer_from(client)
        assert answer.read(3) == b"one"
        upstream.close()
        with pytest.raises(http.client.IncompleteRead):
            answer.read()


def test_a_stream_keeps_its_client_s_pace_and_ends_with_it(onceward: Onceward,
                                                           ports: Ports) -> None:
    with by_hand(onceward, ports, request_head()) as (client, upstream, _):
        upstream.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        stalls(upstream)
        client.close()
        with pytest.raises(ConnectionError):
            pour(upstream, 200)


def test_a_slow_but_steady_reader_gets_it_all(onceward: Onceward, ports: Ports) -> None:
    with by_hand(onceward, ports, request_head()) as (client, upstream, _):
        upstream.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        with ThreadPoolExecutor() as pool:
            pool.submit(pour, upstream, 20)
            for _ in range(64):
                assert client.recv(8192)
                time.sleep(0.2)
            drain(client, 19)


def test_a_request_that_waits_lets_the_proxy_sleep(onceward: Onceward, ports: Ports) -> None:
    def wakings() -> int:
        status = Path(f"/proc/{proxy.process.pid}/status").read_text()
        return int(status.split("\nvoluntary_ctxt_switches:")[1].split()[0])

    with by_hand(onceward, ports, request_head(line="GET /slow")) as (client, upstream, proxy):
        before = wakings()
        time.sleep(0.5)
        assert wakings() - before < 10
        upstream.sendall(b"HTTP/1.1 204 No Content\r\n\r\n")
        assert receive(client).status == 204


@pytest.mark.parametrize("version, ending", [("1.1", b""), ("1.0", b"0\r\n\r\n")])
def test_a_stream_s_connection_is_freed_while_an_older_one_stays(
        onceward: Onceward, ports: Ports, version: str, ending: bytes) -> None:
    port = ports.reserve()
    proxy = onceward.proxy(f"http://{HOST}:{port}")
    descriptors = Path(f"/proc/{proxy.process.pid}/fd")

    def sockets() -> int:
        return sum(each.is_socket() for each in descriptors.iterdir())

    before = sockets()
    with socket.create_server((HOST, port)) as listener, connect(proxy, b"") as older:
        wait_for(lambda: sockets() == before + 1)
        with connect(proxy, f"GET / HTTP/{version}\r\nHost: a\r\n\r\n".encode()) as client:
            with listener.accept()[0] as upstream:
                read_until(upstream, b"\r\n\r\n")
                head = CHUNKED.replace(b"OK", b"OK\r\nConnection: close")
                upstream.sendall(head + b"2\r\nab\r\n")
                read_until(client, b"ab")
                upstream.sendall(ending)
            wait_for(lambda: sockets() == before + 1)
        assert not select.select([older], [], [], 0)[0]


def test_a_read_ends_when_its_client_leaves(onceward: Onceward, ports: Ports) -> None:
    with by_hand(onceward, ports, request_head(line="GET /poll")) as (client, upstream, _):
        client.close()
        assert upstream.recv(1) == b""


@pytest.mark.parametrize("head", [EVENTS, CHUNKED])
@pytest.mark.parametrize("stays", [True, False])
def test_a_keyed_stream_comes_live_and_is_replayed_whole(onceward: Onceward, ports: Ports,
                                                         head: bytes, stays: bool) -> None:
    with by_hand(onceward, ports, KEYED) as (client, upstream, proxy):
        upstream.sendall(head + b"3\r\none\r\n")
        answer = answer_from(client)
        assert answer.read(3) == b"one"
        if not stays:
            client.shutdown(socket.SHUT_RDWR)
        upstream.sendall(b"3\r\ntwo\r\n0\r\n\r\n")
        assert not stays or answer.read() == b"two"
        assert repeat(proxy).read() == b"onetwo"


def test_a_keyed_stream_that_is_cut_is_unknown(onceward: Onceward, ports: Ports) -> None:
    with by_hand(onceward, ports, KEYED) as (client, upstream, proxy):
        upstream.sendall(EVENTS + b"3\r\none\r\n")
        answer = answer_from(client)
        upstream.close()
        with pytest.raises(http.client.IncompleteRead):
            answer.read()
        assert repeat(proxy).status == 409


def test_a_keyed_stream_past_the_limit_still_reaches_its_client(onceward: Onceward,
                                                                ports: Ports) -> None:
    onceward.configure("limits: {answer: 1KiB}")
    with by_hand(onceward, ports, KEYED) as (client, upstream, proxy):
        upstream.sendall(CHUNKED + b"800\r\n" + bytes(2048) + b"\r\n0\r\n\r\n")
        assert receive(client).body == bytes(2048)
        assert repeat(proxy).status == 409


@pytest.mark.parametrize("closer", ["client", "upstream"])
def test_an_upgraded_connection_carries_both_ways(onceward: Onceward, ports: Ports,
                                                  closer: str) -> None:
    with by_hand(onceward, ports, HANDSHAKE) as (client, upstream, _):
        upstream.sendall(SWITCHED + b"hello")
        head = read_until(client, b"\r\n\r\n")
        assert head.startswith(b"HTTP/1.1 101 ") and b"A: b" in head and b"websocket" in head
        read_until(client, b"hello")
        with ThreadPoolExecutor(4) as pool:
            for each in [pool.submit(move, peer, 20) for move in (pour, drain)
                         for peer in (client, upstream)]:
                each.result()
        first, other = (client, upstream) if closer == "client" else (upstream, client)
        first.sendall(b"bye")
        first.close()
        assert other.makefile("rb").read() == b"bye"


def test_an_upgraded_connection_keeps_each_reader_s_pace(onceward: Onceward, ports: Ports) -> None:
    with by_hand(onceward, ports, HANDSHAKE) as (client, upstream, proxy):
        upstream.sendall(SWITCHED)
        read_until(client, b"\r\n\r\n")
        stalls(client)
        stalls(upstream)
        proxy.process.stop().expect(0)


@pytest.mark.parametrize("rest", [b"Transfer-Encoding: chunked\r\n\r\n2\r\nno\r\n0\r\n\r\n",
                                  b"Connection: close\r\n\r\nno"])
def test_a_refused_upgrade_keeps_a_body_of_no_stated_length(onceward: Onceward, ports: Ports,
                                                            rest: bytes) -> None:
    with by_hand(onceward, ports, HANDSHAKE) as (client, upstream, _):
        upstream.sendall(b"HTTP/1.1 403 No\r\n" + rest)
        if b"close" in rest:
            upstream.shutdown(socket.SHUT_WR)
        answer = receive(client)
        assert (answer.status, answer.body) == (403, b"no")
        client.shutdown(socket.SHUT_WR)
        assert upstream.recv(1) == b""


def test_a_refused_upgrade_is_an_ordinary_answer(onceward: Onceward, ports: Ports) -> None:
    with by_hand(onceward, ports, HANDSHAKE) as (client, upstream, _):
        upstream.sendall(b"HTTP/1.1 401 No\r\nContent-Length: 2\r\n\r\nno")
        answer = receive(client)
        assert (answer.status, answer.body) == (401, b"no")
        client.sendall(KEYED)
        assert upstream.recv(1) == b""

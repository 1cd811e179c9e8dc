"""Many clients, slow clients and many calls, under caps on memory and time."""
import select
import socket
from contextlib import ExitStack, suppress

import pytest

from support import caps, config
from support.assistant import Assistant
from support.mcp_client import text
from support.program import Onceward
from support.proxy import Proxy
from support.serve import Serve
from support.service import Hold, Service
from support.sockets import HEALTH, connect, receive, request_head
from support.waiting import wait_for

CONTENT_BYTES = 1 << 20
DESCRIPTORS = 300


@pytest.fixture(autouse=True)
def confined(onceward: Onceward, service: Service) -> None:
    caps.confine(onceward, DESCRIPTORS)
    onceward.configure({**config.tracker(config.route(service, timeout="5m")),
                        "limits": {"content": CONTENT_BYTES, "calls": 2}})


@pytest.fixture(params=["serve", "proxy"])
def server(request: pytest.FixtureRequest, onceward: Onceward, service: Service) -> Serve | Proxy:
    return onceward.serve() if request.param == "serve" else onceward.proxy(service.url)


def is_served(server: Serve | Proxy) -> bool:
    with connect(server, HEALTH) as client:
        return receive(client).status == 200


def has_answer(client: socket.socket) -> bool:
    return bool(select.select([client], [], [], 0)[0])


def upload(length: int) -> bytes:
    return request_head("Idempotency-Key: a", f"Content-Length: {length}",
                        line="PUT /v1/operations/a")


def test_clients_past_the_cap_are_refused_until_one_leaves(server: Serve | Proxy) -> None:
    with ExitStack() as stack:
        for _ in range(DESCRIPTORS // 2):
            client = stack.enter_context(connect(server, HEALTH))
            assert receive(client).status == 200
        for late in [stack.enter_context(connect(server, HEALTH)) for _ in range(DESCRIPTORS)]:
            refusal = receive(late)
            assert refusal.status == 503 and "150 connections" in refusal.json["detail"]
            late.close()
        client.close()
        wait_for(lambda: is_served(server), "a free place")
    assert "cannot accept" not in server.process.stop().expect(0).stderr


def test_unfinished_uploads_cannot_fill_the_memory(server: Serve | Proxy) -> None:
    nearly_whole = upload(CONTENT_BYTES) + b" " * (CONTENT_BYTES - 1)
    count = caps.MEMORY_BYTES // CONTENT_BYTES + 20
    with ExitStack() as stack:
        clients = [stack.enter_context(connect(server, nearly_whole)) for _ in range(count)]
        refusal = receive(wait_for(lambda: [each for each in clients if has_answer(each)])[0])
        assert refusal.status == 503 and "together larger" in refusal.json["detail"]
        assert is_served(server)

    def has_room() -> bool:
        with connect(server, nearly_whole + b" ") as client:
            return receive(client).status != 503
    wait_for(has_room, "the memory to be given back")


def test_slow_senders_are_told_so_and_delay_nobody(onceward: Onceward, service: Service) -> None:
    servers: list[Serve | Proxy] = [onceward.serve(), onceward.proxy(service.url)]
    with ExitStack() as stack:
        clients = [stack.enter_context(connect(server, start)) for server in servers
                   for start in (b"GET /healthz HTTP/1.1\r\nPadding: ", upload(CONTENT_BYTES))]
        silent = stack.enter_context(connect(servers[0]))
        assert all(map(is_served, servers))

        def are_answered() -> bool:
            for client in clients:
                with suppress(ConnectionError):
                    client.send(b"x")
            return all(map(has_answer, clients))
        wait_for(are_answered, "the deadline")
        assert [receive(client).status for client in clients] == [408] * 4
        assert silent.recv(1) == b""
    assert not service.writes


@pytest.mark.parametrize("keys", ["ab", [None, None]], ids=["keyed", "unkeyed"])
def test_the_proxy_counts_requests_whose_clients_have_left(onceward: Onceward, service: Service,
                                                           keys: list[str | None]) -> None:
    proxy = onceward.proxy(service.url)
    assert proxy.post("done").status == 201
    service.on_write = hold = Hold()
    for key in keys:
        connect(proxy, request_head(*[f"Idempotency-Key: {key}"] * bool(key))).close()
    wait_for(lambda: len(service.effects) == 3)
    late = keys[0] and "late"
    refusal = proxy.post(late)
    assert refusal.status == 503 and "limits.calls" in refusal.json["detail"]
    assert proxy.post("done").header("Idempotent-Replayed")
    onceward.run("status", "late").expect(2)
    hold.release()
    wait_for(lambda: proxy.post(late).status == 201, "a free place")
    assert len(service.effects) == 4


def test_wrap_has_only_so_many_calls_out(assistant: Assistant) -> None:
    client = assistant.wrap()
    calls = [client.begin_call("add", text=word, then="hold") for word in "ab"]
    wait_for(lambda: len(assistant.server.notes) == 2)
    assert "limits.calls" in text(client.call("add", text="c"))
    for call in calls:
        assistant.server.release()
        client.result(call)
    assert text(client.call("add", text="c")) == "note 3 added"


def test_mcp_has_only_so_many_calls_waiting(assistant: Assistant, service: Service) -> None:
    client = assistant.start("mcp")
    service.on_write = hold = Hold()
    calls = [client.begin_call("tracker_create", content={"title": word}) for word in "ab"]
    assert "limits.calls" in text(client.call("tracker_create", content={"title": "c"}))
    hold.release()
    for call in calls:
        client.result(call)
    assert len(service.effects) == 2
    assert client.call("tracker_create", content={"title": "c"})["structuredContent"]["complete"]

"""`serve` as a process: how it starts and stops, and how it treats its connections."""
import json
import signal
import socket
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from support import config
from support.ports import Ports
from support.program import Onceward
from support.serve import Serve
from support.service import Hold, Service
from support.sockets import HEALTH, connect, receive, request_head
from support.waiting import wait_for
from support.web import fetch

TICKET = json.dumps({"destination": "tracker", "content": {"title": "Disk is full"}}).encode()


def put_head(*headers: str) -> bytes:
    return request_head(*headers, line="PUT /v1/operations/a?wait=600")


PUT = put_head(f"Content-Length: {len(TICKET)}") + TICKET


def refuses_connections(server: Serve) -> bool:
    try:
        connect(server).close()
    except ConnectionError:
        return True
    return False


@pytest.fixture(autouse=True)
def tracker(onceward: Onceward, service: Service) -> None:
    onceward.configure(config.tracker(config.route(service, timeout="5m")))


@pytest.fixture
def server(onceward: Onceward) -> Serve:
    return onceward.serve()


# Starting


@pytest.mark.parametrize("address, cause", [
    ("0.0.0.0:0", "loopback"), ("[::]:0", "loopback"),
    ("127.0.0.1", "HOST:PORT"), (":0", "HOST:PORT"), ("127.0.0.1:99999", "HOST:PORT")])
def test_a_bad_address_is_refused(onceward: Onceward, address: str, cause: str) -> None:
    assert cause in onceward.run("serve", "--listen", address).expect(2).stderr
    assert not onceward.ledger.exists()


def test_the_configured_address_may_name_localhost(onceward: Onceward, service: Service,
                                                   ports: Ports) -> None:
    address = f"localhost:{ports.reserve()}"
    onceward.configure({**config.tracker(config.route(service)), "listen": address})
    process = onceward.start("serve")
    wait_for(lambda: "listening on" in process.stderr)
    assert fetch("GET", f"http://{address}/healthz").status == 200
    assert process.stop().expect(0).stdout.startswith("The console: http://")


def test_a_port_in_use_is_one_error(onceward: Onceward, server: Serve) -> None:
    outcome = onceward.run("serve", "--listen", server.address).expect(2)
    assert "in use" in outcome.stderr
    assert "listening" not in outcome.stderr


def test_the_port_stays_shut_if_the_ledger_cannot_be_opened(onceward: Onceward) -> None:
    onceward.ledger.write_text("These are someone's notes.\n" * 100)
    outcome = onceward.run("serve", "--listen", "127.0.0.1:0")
    assert outcome.status > 0
    assert "onceward.db" in outcome.stderr
    assert "listening" not in outcome.stderr


def test_the_token_is_private_and_kept(onceward: Onceward, server: Serve) -> None:
    path, token = onceward.folder / "onceward.db.token", server.token
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert token not in server.stop().expect(0).output
    path.write_text(f"\ufeff{token}\r\n")  # As an editor might leave it.
    path.chmod(0o644)
    server.start()
    assert server.request("GET", "/v1/operations", token=token).status == 200
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_an_empty_token_is_refused(onceward: Onceward) -> None:
    onceward.write("onceward.db.token", "")
    assert "delete it" in onceward.run("serve", "--listen", "127.0.0.1:0").expect(2).stderr


def test_a_sites_pages_are_served_too(onceward: Onceward, ports: Ports) -> None:
    onceward.configure(config.document({"blog": config.site(ports)}))
    article = {"title": "Hello", "markdown": "A first post.\n"}
    record = onceward.serve().put("a", article, destination="blog", subject="hello").json
    assert record["state"] == "publicly_verified"
    assert "A first post." in fetch("GET", record["result"]["url"]).text


# Stopping


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_stopping_waits_for_the_attempt_that_is_out(onceward: Onceward, server: Serve,
                                                    service: Service, number: int) -> None:
    service.script(hold := Hold())
    with connect(server, HEALTH) as idle, connect(server, PUT) as waiting:
        receive(idle)
        hold.wait_for_request()
        server.process.signal(number)
        wait_for(lambda: refuses_connections(server), "the port to close")
        assert idle.recv(1) == b""
        server.process.signal(number)
        hold.release()
        response = receive(waiting)
        server.process.wait().expect(0)
    assert (response.status, response.header("Connection")) == (200, "close")
    assert onceward.record("a")["state"] == "saved"
    assert len(service.writes) == 1


def test_stopping_answers_a_caller_whose_operation_is_open(onceward: Onceward,
                                                           service: Service) -> None:
    slow_retry = {"first_delay": "1h", "max_delay": "1h"}
    onceward.configure(config.tracker(config.route(service), retry=slow_retry))
    service.down()
    server = onceward.serve()
    with connect(server, PUT) as waiting:
        wait_for(lambda: bool(server.record("a").get("attempts")), "the first attempt")
        server.stop().expect(0)
        response = receive(waiting)
    assert (response.status, response.json["state"]) == (202, "queued")


# Connections


def test_a_caller_that_hangs_up_is_forgotten_and_cancels_nothing(server: Serve,
                                                                 service: Service) -> None:
    service.script(hold := Hold())
    with connect(server, PUT):
        hold.wait_for_request()
    with connect(server, PUT) as second:
        second.shutdown(socket.SHUT_WR)
        assert second.recv(1) == b""
    hold.release()
    server.wait_for_state("a", "saved")
    assert len(service.writes) == 1
    server.stop().expect(0)


def test_half_a_request_is_no_request(server: Serve, service: Service) -> None:
    with connect(server, put_head(f"Content-Length: {len(TICKET) + 1}") + TICKET) as client:
        client.shutdown(socket.SHUT_WR)
        assert client.recv(1) == b""
    assert server.get("/v1/operations/a").status == 404
    assert service.requests == []


def test_one_connection_carries_requests_sent_in_a_row(server: Serve) -> None:
    head = HEALTH.replace(b"GET", b"HEAD")
    with connect(server, head + PUT + b"GET /healthz HTTP/1.0\r\n\r\n") as client:
        answers = client.makefile("rb").read().split(b"HTTP/1.")[1:]
    assert [answer[2:5] for answer in answers] == [b"200"] * 3
    assert answers[0].endswith(b"\r\n\r\n")


def test_a_body_may_come_in_chunks_after_100_continue(server: Serve) -> None:
    with connect(server, put_head("Transfer-Encoding: chunked", "Expect: 100-continue")) as client:
        assert client.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        client.sendall(b"%x\r\n%s\r\n0\r\n\r\n" % (len(TICKET), TICKET))
        assert receive(client).status == 200


def test_what_cannot_be_read_gets_a_problem_before_any_body(server: Serve) -> None:
    for sent, status, code in [
        (put_head("Content-Length: 99999999999"), 413, "too_large"),
        (put_head("Content-Length: 99999999", "Expect: 100-continue"), 413, "too_large"),
        (HEALTH.replace(b"/healthz", b"healthz"), 400, "invalid"),
    ]:
        with connect(server, HEALTH) as client:
            receive(client)
            client.sendall(sent)
            response = receive(client)
            assert (response.status, response.json["code"]) == (status, code), sent
            assert response.header("Content-Type") == "application/problem+json"
            assert client.recv(1) == b""


@pytest.mark.parametrize("sent", [put_head("Content-Length: many"), b"Good morning all\r\n\r\n",
                                  put_head("Content-Length: 1", "Content-Length: 2")])
def test_what_is_not_http_is_400(server: Serve, sent: bytes) -> None:
    with connect(server, sent) as client:
        assert client.makefile("rb").read().startswith(b"HTTP/1.1 400 ")


def test_a_read_does_not_queue_behind_a_write(onceward: Onceward, service: Service) -> None:
    onceward.configure(config.tracker(config.route(service)))
    server = onceward.serve()
    server.put("a")
    with closing(sqlite3.connect(onceward.ledger)) as rival, ThreadPoolExecutor() as pool:
        rival.execute("BEGIN IMMEDIATE")
        write = pool.submit(server.put, "b")
        for _ in range(50):
            assert server.record("a")["complete"]
        assert server.get("/v1/operations").status == 200 and not write.done()
        rival.rollback()
        assert write.result().status == 200


def test_a_request_needs_no_id(onceward: Onceward, service: Service) -> None:
    onceward.configure(config.tracker(config.route(service), per_subject="latest"))
    server = onceward.serve()
    ids = [server.request("POST", "/v1/operations", {
        "destination": "tracker", "subject": "s", "content": {"title": title}}).json["id"]
        for title in ("one", "one", "two")]
    assert ids[0] == ids[1] != ids[2]
    assert [effect["title"] for effect in service.effects] == ["one", "two"]

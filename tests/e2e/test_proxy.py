"""What the proxy does with a key. Effects are counted at the service."""
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.openapi import Description
from support.program import Onceward
from support.proxy import Proxy
from support.service import (Behaviour, Hold, Service, commit_then, commit_then_cut,
                             commit_then_fail, commit_then_half_answer, cut, refuse)
from support.sockets import connect, request_head
from support.waiting import wait_for
from support.web import Response, json_response

ALICE = {"Authorization": "Bearer alice-secret"}
BOB = {"Authorization": "Bearer bob-secret"}


def problem(response: Response) -> tuple[int, str]:
    assert response.header("Content-Type") == "application/problem+json"
    return response.status, response.json["code"]


def is_replay(response: Response) -> bool:
    return response.header("Idempotent-Replayed") == "true"


def resolve(onceward: Onceward, outcome: str, *more: str) -> None:
    done = onceward.run("resolve", "k", outcome, "--attempt", "1", "--note", "looked", *more)
    assert done.status in (0, 5), done.output


def test_a_repeat_gets_the_same_answer_but_its_cookie(onceward: Onceward, service: Service,
                                                      proxy: Proxy) -> None:
    service.script(commit_then(json_response({"n": 1}, 201, {"Set-Cookie": "s=fresh-session",
                                                             "Location": "/items/1"})))
    first = proxy.post("k")
    proxy.restart()
    again = proxy.post('"k"')
    assert first.header("Set-Cookie") == "s=fresh-session" and not is_replay(first)
    kept = {name: value for name, value in first.headers.items() if name != "Set-Cookie"}
    assert again.headers == {**kept, "Idempotent-Replayed": "true"}
    assert (again.status, again.body) == (201, first.body)
    assert len(service.writes) == 1 and service.writes[0].headers["Idempotency-Key"] == "k"
    assert onceward.record("k")["state"] == "saved"


def test_json_is_compared_in_canonical_form(service: Service, proxy: Proxy) -> None:
    sent = b'{ "b": 1.0, "a": "\\u00e9" }'
    proxy.post("k", sent)
    assert is_replay(proxy.post("k", '{"a":"é","b":1}'.encode()))
    assert [each.body for each in service.writes] == [sent]

    text = {"Content-Type": "text/plain"}
    proxy.post("text", b"1.0", text)
    assert problem(proxy.post("text", b"1", text)) == (422, "id_reused")


def test_a_key_is_bound_to_method_path_query_and_body(service: Service, proxy: Proxy) -> None:
    proxy.post("k", {"n": 2 ** 53})
    for other in (proxy.post("k", {"n": 2 ** 53 + 1}),
                  proxy.post("k", {"n": 2 ** 53}, method="PUT"),
                  proxy.post("k", {"n": 2 ** 53}, path="/other"),
                  proxy.post("k", {"n": 2 ** 53}, path="/items?draft=1")):
        assert problem(other) == (422, "id_reused")
    assert len(service.writes) == 1


def test_the_same_request_under_a_new_key_is_not_held(service: Service, proxy: Proxy) -> None:
    assert [proxy.post(key).json["id"] for key in ("a", "b", "aGk+/w==")] == [1, 2, 3]


@pytest.mark.parametrize("by_server", [False, True])
def test_a_base64_key_can_be_resolved(onceward: Onceward, service: Service,
                                      by_server: bool) -> None:
    onceward.configure({})
    proxy, key = onceward.proxy(service.url), "aGk+/w=="
    service.script(cut())
    assert problem(proxy.post(key)) == (504, "outcome_unknown")
    options, env = [], {}
    if by_server:
        server = onceward.serve()
        options, env = ["--server", server.url], {"ONCEWARD_TOKEN": server.token}
    onceward.run("status", key, *options, env=env).expect(7)
    onceward.run("resolve", key, "not_applied", "--attempt", "1", "--note", "looked", *options,
                 env=env).expect(5)
    assert proxy.post(key).status == 201 and len(service.effects) == 1


def test_the_api_describes_the_ids_that_keys_give(onceward: Onceward, service: Service) -> None:
    onceward.configure({})
    proxy = onceward.proxy(service.url)
    assert [proxy.post(key).status for key in ("aGk+/w==", "order#42")] == [201, 201]
    server = onceward.serve()
    listed = server.request("GET", "/v1/operations", None, server.token)
    assert len(listed.json["operations"]) == 2
    Description(server.get("/v1/openapi.json").json).check("GET", "/v1/operations", listed)


def test_a_key_for_this_hop_alone_is_not_passed_over(service: Service, proxy: Proxy) -> None:
    for _ in range(2):
        head = request_head("Idempotency-Key: k", "Connection: Idempotency-Key",
                            "Content-Length: 2")
        with connect(proxy, head + b"{}") as client:
            assert client.recv(100).startswith(b"HTTP/1.1 201 ")
    assert len(service.writes) == 1


@pytest.mark.parametrize("key", ["", '""', "x" * 256])
def test_a_bad_key_is_refused(service: Service, proxy: Proxy, key: str) -> None:
    assert problem(proxy.post(key)) == (400, "invalid")
    assert not service.writes


def test_racing_repeats_make_one_effect(onceward: Onceward, service: Service) -> None:
    proxies = [onceward.proxy(service.url) for _ in range(2)]
    with ThreadPoolExecutor(16) as pool:
        posts = [pool.submit(proxies[n % 2].post, f"k{n // 8}") for n in range(64)]
        answers = [post.result() for post in posts]
    assert {each.status for each in answers} == {201}
    assert len(service.writes) == 8


def test_the_answer_is_awaited_after_the_client_left(service: Service, proxy: Proxy) -> None:
    hold = Hold()
    service.script(hold)
    with connect(proxy, request_head("Idempotency-Key: k", "Content-Length: 1") + b"x"):
        hold.wait_for_request()
    with ThreadPoolExecutor(1) as pool:
        twin = pool.submit(proxy.post, "k", b"x")
        assert proxy.post("another").status == 201 and not twin.done()
        hold.release()
        assert is_replay(twin.result())
    assert len(service.writes) == 2


@pytest.mark.parametrize("fault", [commit_then_cut(), commit_then_half_answer()])
def test_a_lost_answer_is_never_sent_again(service: Service, proxy: Proxy,
                                           fault: Behaviour) -> None:
    proxy.post("warm")  # On a reused connection, libcurl would resend by itself.
    service.script(fault)
    assert problem(proxy.post("k")) == (504, "outcome_unknown")
    assert problem(proxy.post("k")) == (409, "outcome_unknown")
    assert len(service.writes) == 2


def test_a_time_out_is_unknown(onceward: Onceward, service: Service) -> None:
    hold = Hold()
    service.script(hold)
    proxy = onceward.proxy(service.url, "--timeout", "1s")
    assert problem(proxy.post("k")) == (504, "outcome_unknown")
    hold.release()
    assert problem(proxy.post("k")) == (409, "outcome_unknown")


def test_a_crash_in_mid_send_is_unknown(onceward: Onceward, service: Service, proxy: Proxy) -> None:
    hold = Hold()
    service.script(hold)
    with ThreadPoolExecutor() as pool:
        pool.submit(proxy.post, "k")
        hold.wait_for_request()
        proxy.restart()
    hold.release()
    assert problem(proxy.post("k")) == (409, "outcome_unknown")
    assert onceward.record("k")["needs_operator"] and len(service.writes) == 1


def test_stopping_waits_for_the_answer(service: Service, proxy: Proxy) -> None:
    hold = Hold()
    service.script(hold)
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(proxy.post, "k")
        hold.wait_for_request()
        stopped = pool.submit(proxy.process.stop)
        wait_for(lambda: "stopping" in proxy.process.stderr, "the signal to arrive")
        hold.release()
        assert answer.result().status == 201 and stopped.result().status == 0
    proxy.start()
    assert is_replay(proxy.post("k"))


@pytest.mark.parametrize("status", [401, 403, 407, 429, 503])
def test_what_was_not_applied_goes_again(onceward: Onceward, service: Service, status: int) -> None:
    proxy = onceward.proxy(service.url, "--not-applied", "502,503")
    service.script(refuse(status))
    assert proxy.post("k").status == status
    assert proxy.post("k").status == 201 and is_replay(proxy.post("k"))
    assert len(service.effects) == 1


def test_an_upstream_that_is_down_got_nothing(service: Service, proxy: Proxy) -> None:
    service.down()
    assert problem(proxy.post("k")) == (502, "not_sent")
    service.up()
    assert proxy.post("k").status == 201


def test_a_refusal_is_replayed(service: Service, proxy: Proxy) -> None:
    service.script(refuse(400))
    assert [proxy.post("k").status for _ in range(2)] == [400, 400]
    assert len(service.writes) == 1


def test_a_5xx_is_replayed_until_it_is_resolved(onceward: Onceward, service: Service,
                                                proxy: Proxy) -> None:
    service.script(commit_then_fail())
    proxy.post("k", headers=ALICE)
    again = proxy.post("k", headers=ALICE)
    assert again.status == 500 and is_replay(again)
    assert onceward.record("k")["state"] == "unknown"
    resolve(onceward, "applied", "--result", '{"id": 1}')
    settled = proxy.post("k", headers=ALICE)
    assert (settled.status, settled.json["result"]) == (200, {"id": 1}) and is_replay(settled)
    assert len(service.writes) == 1


@pytest.mark.parametrize("outcome, status", [("not_applied", 201), ("abandon", 409)])
def test_an_operator_settles_a_lost_answer(onceward: Onceward, service: Service, proxy: Proxy,
                                           outcome: str, status: int) -> None:
    service.script(cut())
    proxy.post("k")
    resolve(onceward, outcome)
    assert proxy.post("k").status == status
    assert len(service.effects) == (status == 201)


@pytest.mark.parametrize("header", ["Authorization", "Cookie", "X-Api-Key", "X-Tenant-Token"])
def test_other_credentials_neither_read_nor_repeat(onceward: Onceward, service: Service,
                                                   header: str) -> None:
    proxy = onceward.proxy(service.url, "--credential-header", "x-tenant-token")
    proxy.post("k", headers={header: "a=first"})
    assert problem(proxy.post("k", headers={header: "a=second"})) == (409, "held")
    assert problem(proxy.post("k")) == (409, "held")
    assert proxy.post("k", {"title": "Another"}, {header: "a=second"}).json["id"] == 2
    assert proxy.post("k", headers={header: "a=first"}).json["id"] == 1


def test_a_refused_token_holds_nothing(service: Service, proxy: Proxy) -> None:
    service.script(refuse(401))
    proxy.post("k", headers=ALICE)
    assert proxy.post("k", headers=BOB).status == 201
    assert problem(proxy.post("k", headers=ALICE)) == (409, "held")


def test_only_the_named_cookies_count(onceward: Onceward, service: Service) -> None:
    proxy = onceward.proxy(service.url, "--credential-cookie", "session")
    proxy.post("k", headers={"Cookie": "seen=1; session=a"})
    assert is_replay(proxy.post("k", headers={"Cookie": "session=a; seen=2; sessions=b"}))
    assert problem(proxy.post("k", headers={"Cookie": "session=b"})) == (409, "held")


def test_a_scope_header_alone_is_the_caller(onceward: Onceward, service: Service) -> None:
    proxy = onceward.proxy(service.url, "--scope-header", "X-User")
    proxy.post("k", headers={"X-User": "ann", **ALICE})
    assert is_replay(proxy.post("k", headers={"X-User": "ann", **BOB}))
    assert proxy.post("k", headers={"X-User": "ben", **ALICE}).json["id"] == 2
    assert problem(proxy.post("k")) == (400, "invalid")
    onceward.run("status", "k", "--caller", "ben").expect(0)


def test_no_secret_of_a_request_is_kept(onceward: Onceward, service: Service, proxy: Proxy) -> None:
    service.script(commit_then(json_response({}, 201, {"Set-Cookie": "s=cookie-secret"})))
    proxy.post("k", {"card": "body-secret"}, ALICE, "/items?token=query-secret")
    proxy.stop()
    files = [path for path in onceward.home.rglob("*") if path.is_file()]
    assert any(b"/items" in path.read_bytes() for path in files)
    assert not any(b"-secret" in path.read_bytes() for path in files)


def test_a_key_can_be_required(onceward: Onceward, service: Service) -> None:
    proxy = onceward.proxy(service.url, "--require-key")
    assert problem(proxy.post(None)) == (400, "invalid")
    assert proxy.post(None, None, method="GET").status == 200
    assert not service.writes


@pytest.mark.parametrize("options, cause", [
    (["--upstream", "localhost:3000"], "must be a URL"),
    (["--upstream", "http://me:hunter2@127.0.0.1:1"], "credentials"),
    (["--upstream", "http://127.0.0.1:1", "--not-applied", "200"], "--not-applied"),
    (["--upstream", "http://127.0.0.1:1", "--timeout", "soon"], "--timeout"),
    (["--upstream", "http://127.0.0.1:1", "--scope-header", "X-User: a"], "a name alone"),
])
def test_bad_options_name_their_cause(onceward: Onceward, options: list[str], cause: str) -> None:
    refused = onceward.run("proxy", "--listen", "127.0.0.1:0", *options).expect(2)
    assert cause in refused.stderr and "hunter2" not in refused.output

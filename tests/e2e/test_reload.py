"""SIGHUP, rotated credentials, and retrying what a wrong one caused."""
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import Json, config
from support.articles import article
from support.people import callers, token_of
from support.ports import Ports
from support.program import Onceward
from support.service import Hold, Service, commit_then_cut, refuse
from support.waiting import wait_for
from support.web import fetch


def with_token(service: Service) -> Json:
    route = config.route(service)
    route["http"]["headers"]["Authorization"] = "Bearer ${TRACKER}"
    return config.tracker(route)


def test_a_callers_token_is_rotated_with_no_gap(onceward: Onceward, service: Service) -> None:
    def allow(*tokens: str) -> None:
        onceward.configure({**config.tracker(config.route(service)),
                            "callers": {"bot": {"token": tokens, "may": ["*"]}}})

    def let_in() -> list[str]:
        return [token for token in ("old", "new")
                if server.request("GET", "/v1/operations", token=token).status == 200]

    allow("old")
    server = onceward.serve()
    assert let_in() == ["old"]
    for tokens in ["old", "new"], ["new"]:
        allow(*tokens)
        assert '"reloaded"' in server.reload()
        assert let_in() == tokens
    onceward.write("token", "new\r\n")
    onceward.run("list", "--server", server.url, env={"ONCEWARD_TOKEN_FILE": "token"}).expect(0)


@pytest.mark.parametrize("change, words", [
    ({"destinatons": 1}, "destinatons"), ({"ledger": "other.db"}, "`ledger` takes a restart"),
    ({"callers": None}, "`callers` takes a restart"), ({"destinations": "moved"}, "the target")])
def test_a_bad_configuration_is_refused_and_the_old_one_stays(
        onceward: Onceward, service: Service, change: Json, words: str) -> None:
    document = {**config.tracker(config.route(service)),
                "callers": {"bot": {"token": "t", "may": ["*"]}}}
    document["destinations"]["tracker"]["target"] = "https://tracker.example"
    onceward.configure(document)
    server = onceward.serve()

    def put(id: str) -> int:
        body = {"destination": "tracker", "content": {"title": id}}
        return server.request("PUT", f"/v1/operations/{id}", body, "t").status

    assert put("before") == 200
    if "destinations" in change:
        document["destinations"]["tracker"]["target"] = "https://elsewhere.example"
    else:
        document.update(change)
    onceward.configure({key: value for key, value in document.items() if value})
    line = server.reload()
    assert "reload_refused" in line and words in line
    assert put("after") == 200 and server.get("/v1/operations").status == 401


def test_nothing_that_is_under_way_is_lost(onceward: Onceward, service: Service) -> None:
    steps = [config.step(config.route(service), name=name) for name in ("first", "second")]
    onceward.configure(config.document({"tracker": config.destination(*steps)}))
    server = onceward.serve()
    call = server.request("POST", "/v1/calls", {"name": "f", "arguments": {}, "id": "call"})
    service.script(hold := Hold())
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(server.put, "a")
        hold.wait_for_request()
        for _ in range(3):
            server.reload()
        assert server.put("b").status == 200
        hold.release()
        assert waiting.result().status in (200, 202)
    wait_for(lambda: bool(server.record("a")["complete"]), "the second step")
    assert len(service.writes) == 4
    assert call.status == 201 and server.record("call")["state"] == "in_flight"
    assert 'operations_accepted_total{destination="tracker"} 2' in server.get("/metrics").text
    server.stop().expect(0)


def test_reloads_under_load_make_no_second_effect(onceward: Onceward, service: Service) -> None:
    onceward.configure(config.tracker(config.route(service), lookup=config.lookup(service),
                                      verify=config.readback(service)))
    service.on_write = commit_then_cut()
    server = onceward.serve()
    ids = [f"op-{number}" for number in range(60)]
    with ThreadPoolExecutor(6) as pool:
        answers = [pool.submit(server.put, id) for id in ids]
        while not answers[-1].done():
            server.reload()
    assert {answer.result().status for answer in answers} <= {200, 202}
    for id in ids:
        server.wait_for_state(id, "confirmed")
    assert sorted(effect["title"] for effect in service.effects) == sorted(ids)
    server.stop().expect(0)


def test_a_new_site_is_served(onceward: Onceward, ports: Ports) -> None:
    first, second = config.site(ports), config.site(ports, content="c2", public="p2")
    onceward.configure(config.document({"first": first}))
    server = onceward.serve()
    onceward.configure(config.document({"first": first, "second": second}))
    server.reload()
    for name in "first", "second":
        record = onceward.run("publish", onceward.write("ferry.md", article("At nine.")), "--to",
                              name, "--server", server.url, "--json").expect(0).json
        assert fetch("GET", record["result"]["url"]).status == 200


def test_a_credential_in_a_file_is_mended_and_its_denials_are_retried(onceward: Onceward,
                                                                      service: Service) -> None:
    onceward.configure(with_token(service))
    onceward.write("secret", "\ufeffwrong-word\r\n")
    server = onceward.serve(env={"TRACKER_FILE": "secret"})
    onceward.env["ONCEWARD_TOKEN"] = server.token
    service.script(*[refuse(401, body={"error": "wrong-word is wrong"})] * 10)
    ids = [f"op-{number}" for number in range(6)]
    for id in ids:
        assert "wrong-word" not in server.put(id).text
    assert service.requests[0].headers["Authorization"] == "Bearer wrong-word"
    retry = ("retry", "--denied", "tracker", "--server", server.url)
    assert onceward.run(*retry).expect(4).stdout.count("not tried") == 2

    onceward.write("secret", "right-word\n")
    server.reload()
    assert "6 denied, of which 6 now complete" in onceward.run(*retry).expect(0).stdout
    assert service.requests[-1].headers["Authorization"] == "Bearer right-word"
    assert sorted(effect["title"] for effect in service.effects) == ids
    assert "0 denied" in onceward.run(*retry).expect(0).stdout
    assert "no operation" in onceward.run("retry", "--denied", "trakcer", *retry[3:]).output


@pytest.mark.parametrize("has_server", [False, True])
def test_a_signal_during_the_first_retry_stops_the_rest(onceward: Onceward, service: Service,
                                                        has_server: bool) -> None:
    onceward.configure(config.tracker(config.route(service)))
    service.script(*[refuse(403)] * 3, hold := Hold())
    for id in "abc":
        onceward.send(id).expect(4)
    options = []
    if has_server:
        server = onceward.serve()
        options, onceward.env["ONCEWARD_TOKEN"] = ["--server", server.url], server.token
    retrying = onceward.start("retry", "--denied", "tracker", *options)
    hold.wait_for_request()
    retrying.signal(signal.SIGTERM)
    wait_for(lambda: "Stopping" in retrying.stderr)
    hold.release()
    assert retrying.wait().expect(1).stdout.count("was interrupted") == 2
    assert len(service.effects) == 1


@pytest.mark.parametrize("has_server", [False, True])
def test_one_callers_denials_are_retried_by_the_operator(onceward: Onceward, service: Service,
                                                         has_server: bool) -> None:
    onceward.configure({**config.tracker(config.route(service)), "callers": callers()})
    service.script(refuse(403), refuse(403))
    for caller in "bot", "other":
        onceward.send(caller, "--caller", caller).expect(4)
    options = ["--server", onceward.serve().url] if has_server else []
    onceward.run("retry", "--denied", "tracker", "--caller", "bot", *options,
                 env={"ONCEWARD_TOKEN": token_of("ops")}).expect(0)
    assert [effect["title"] for effect in service.effects] == ["bot"]
    timeline = onceward.run("status", "bot", "--caller", "bot", "--evidence").stdout
    assert f"retried by {'ops' if has_server else 'local'}" in timeline


def test_a_file_that_is_missing_is_named(onceward: Onceward, service: Service) -> None:
    onceward.configure(with_token(service))
    outcome = onceward.run("list", env={"TRACKER_FILE": "gone"}).expect(2)
    assert "TRACKER_FILE" in outcome.output and "gone" in outcome.output


def test_what_was_rejected_or_sent_again_is_not_retried_in_bulk(onceward: Onceward,
                                                                service: Service) -> None:
    document = config.tracker(config.route(service), hold_window="1ms")
    onceward.configure(document)
    service.script(refuse(403), refuse(403))
    onceward.send("repeated").expect(4)
    onceward.send("denied").expect(4)
    onceward.send("by-hand", content={"title": "repeated"}).expect(0)
    document["destinations"]["tracker"]["approval"] = {"expires": "1h"}
    onceward.configure(document)
    onceward.send("rejected").expect(6)
    onceward.run("reject", "rejected").expect(4)
    del document["destinations"]["tracker"]["approval"]
    onceward.configure(document)

    rows = onceward.run("retry", "--denied", "tracker", "--json").expect(0).json["operations"]
    assert [(row["id"], row["outcome"]) for row in rows] == [
        ("repeated", "left"), ("denied", "complete"), ("rejected", "left")]
    assert [effect["title"] for effect in service.effects] == ["repeated", "denied"]

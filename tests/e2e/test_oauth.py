"""`oauth2` and `onceward login`, on a fake. tests/clients has them on a real server."""
import base64
import re
import stat
from collections.abc import Callable
from urllib.parse import parse_qsl, urlsplit

import pytest

from support import Json, config
from support.authority import SECRET, SEED, Authority, GuardedService
from support.ports import Ports
from support.process import Process
from support.program import Onceward
from support.records import verdicts
from support.service import (Behaviour, Hold, Service, commit_then, commit_then_cut,
                             commit_then_fail, commit_then_half_answer, cut, refuse, reply)
from support.waiting import wait_for
from support.web import Response, fetch, json_response

LOGIN: Json = {"authorize_url": "https://login.example/authorize?tenant=a"}
PERSONAL = {"refresh_token": SEED, **LOGIN}


@pytest.fixture
def authority(ports: Ports) -> Authority:
    return ports.enter_context(Authority(ports))


@pytest.fixture
def service(ports: Ports, authority: Authority) -> Service:
    return ports.enter_context(GuardedService(ports, authority))


def tracker(service: Service, auth: Json, **route_changes: Json) -> Json:
    route, lookup = config.route(service, **route_changes), config.lookup(service)
    verify = config.readback(service)
    for call in route, lookup, verify["readback"]:
        call["http"]["auth"] = auth
    return config.tracker(route, lookup=lookup, verify=verify)


class TestTokens:
    def test_one_token_serves_the_route_the_lookup_the_check_and_the_next_process(
            self, onceward: Onceward, service: Service, authority: Authority) -> None:
        onceward.configure(tracker(service, authority.auth(scope="a b", parameters={"aud": "x"})))
        service.script(commit_then_cut())
        assert onceward.send("first").expect(0).json["state"] == "confirmed"
        onceward.send("second").expect(0)
        assert len(service.effects) == 2
        assert authority.forms == [{"grant_type": "client_credentials", "scope": "a b", "aud": "x"}]
        basic = authority.requests[0].headers["Authorization"].removeprefix("Basic ")
        assert base64.b64decode(basic) == b"onceward:client%2Fsecret%20of%20ours"

    def test_the_secret_can_go_in_the_body(self, onceward: Onceward, service: Service,
                                           authority: Authority) -> None:
        onceward.configure(tracker(service, authority.auth(client_auth="body")))
        onceward.send("first").expect(0)
        assert authority.forms[0].items() >= {("client_id", "onceward"), ("client_secret", SECRET)}
        assert "Authorization" not in authority.requests[0].headers

    @pytest.mark.parametrize("lifetime", [3600, "3600"])
    def test_a_token_is_renewed_before_it_expires(
            self, onceward: Onceward, service: Service, authority: Authority, lifetime: Json,
            clock_set: Callable[[int], dict[str, str]]) -> None:
        authority.lifetime = lifetime
        onceward.configure(tracker(service, authority.auth(refresh_token=SEED)))
        onceward.send("first").expect(0)
        onceward.env.update(clock_set(3590))
        onceward.send("second").expect(0)
        assert authority.spent == [SEED, "refresh-1"]

    def test_a_401_to_a_kept_token_is_no_denial(self, onceward: Onceward, service: Service,
                                                authority: Authority) -> None:
        onceward.configure(tracker(service, authority.auth(refresh_token=SEED)))
        onceward.send("first").expect(0)
        authority.access_tokens.clear()
        assert verdicts(onceward.send("second").expect(0).json) == ["applied"]
        assert (len(service.writes), len(service.effects), len(authority.spent)) == (3, 2, 2)

    def test_a_401_to_a_fresh_token_is_a_denial(self, onceward: Onceward, service: Service,
                                                authority: Authority) -> None:
        onceward.configure(tracker(service, authority.auth()))
        service.on_write = refuse(401)
        onceward.send("first").expect(4)
        assert (len(service.writes), len(authority.requests)) == (1, 1)
        onceward.send("second").expect(4)
        assert (len(service.writes), len(authority.requests)) == (3, 2)

    def test_a_401_that_the_route_doubts_is_not_repeated(
            self, onceward: Onceward, service: Service, authority: Authority) -> None:
        onceward.configure(tracker(service, authority.auth(), verdicts={"unknown": [401]}))
        onceward.send("first").expect(0)
        service.script(commit_then_fail(401))
        onceward.send("second").expect(0)
        assert len(service.effects) == 2

    @pytest.mark.parametrize("status", [200, 400, 401])
    def test_a_refused_client_is_a_denial_whatever_the_routes_rules(
            self, onceward: Onceward, service: Service, authority: Authority, status: int) -> None:
        onceward.configure(tracker(service, authority.auth(), verdicts={"unknown": ["4xx"]}))
        authority.script(refuse(status, body={"error": "invalid_client"}))
        assert "invalid_client" in onceward.send("first").expect(4).json["summary"]
        assert not service.requests

    @pytest.mark.parametrize("trouble", [
        cut(), refuse(503), refuse(429), reply(Response(200, b"<html>")),
        refuse(400, body={"error": "temporarily_unavailable"}),
        refuse(200, body={"access_token": "a\r\nHost: b"})])
    def test_trouble_at_the_token_endpoint_is_not_sent(
            self, onceward: Onceward, service: Service, authority: Authority,
            trouble: Behaviour) -> None:
        onceward.configure(tracker(service, authority.auth()))
        authority.script(trouble)
        assert verdicts(onceward.send("first").expect(0).json) == ["not_sent", "applied"]

    def test_the_token_endpoints_wait_is_obeyed(self, onceward: Onceward, service: Service,
                                                authority: Authority) -> None:
        onceward.configure(tracker(service, authority.auth(refresh_token=SEED)))
        authority.script(refuse(503, {"Retry-After": "86400"}))
        process = onceward.start_send("first")
        wait_for(lambda: authority.requests and "not_sent" in verdicts(onceward.record("first")))
        process.stop().expect(6)
        assert len(authority.requests) == 1

    def test_nothing_secret_is_kept_or_shown_and_the_files_are_private(
            self, onceward: Onceward, service: Service, authority: Authority) -> None:
        onceward.configure(tracker(service, authority.auth(refresh_token=SEED),
                                   result={"id": "/id", "url": "/url", "echo": "/echo"}))
        service.script(commit_then(Response(201, rb'{"id": 1, "url": "u", "echo": "access\/1"}')),
                       refuse(422, body={"message": "access/1 may not"}))
        shown = [onceward.send("first").expect(0), onceward.send("second").expect(5)]
        authority.access_tokens.clear()
        authority.refresh_tokens.clear()
        shown += [onceward.send("third").expect(4), onceward.run("export").expect(0),
                  onceward.run("review", "third", "--json").expect(0), onceward.run("doctor")]
        text = "".join(outcome.output for outcome in shown)
        text += onceward.ledger_bytes().decode(errors="replace")
        assert "[hidden] may not" in text and "[hidden] is unknown" in text
        assert not re.search(rf"access/\d|refresh-\d|{SECRET}", text)
        folder = onceward.folder / "onceward.db.tokens"
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
        assert {stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()} == {0o600}

    def test_a_new_refresh_token_mends_a_denial_and_is_no_new_plan(
            self, onceward: Onceward, service: Service, authority: Authority) -> None:
        onceward.configure(tracker(service, authority.auth(refresh_token="revoked")))
        assert "a new `refresh_token`" in onceward.send("first").expect(4).json["summary"]
        authority.down()
        onceward.send("second").expect(6)
        authority.up()
        onceward.configure(tracker(service, authority.auth(refresh_token=SEED)))
        onceward.run("resume", "second").expect(0)

    def test_an_mcp_route_has_its_token(self, onceward: Onceward, service: Service,
                                        authority: Authority) -> None:
        onceward.configure(config.tracker({"name": "connector", "mcp": {
            "url": service.url, "tool": "add", "auth": authority.auth()}}))
        authority.script(refuse(400, body={"error": "invalid_client"}))
        assert verdicts(onceward.send("first").expect(4).json) == ["denied"]
        service.script(reply(json_response({"jsonrpc": "2.0", "id": 1, "result": {}})),
                       reply(Response(202)), refuse(401), commit_then(json_response(
                           {"jsonrpc": "2.0", "id": 3, "result": {"content": []}})))
        assert verdicts(onceward.send("second").expect(0).json) == ["applied"]
        assert len(service.effects) == 1

    def test_a_drill_passes(self, onceward: Onceward, service: Service,
                            authority: Authority) -> None:
        document = tracker(service, authority.auth(refresh_token=SEED))
        document["destinations"]["tracker"]["sandbox"] = True
        onceward.configure(document)
        onceward.run("drill", "tracker").expect(0)
        onceward.send("first").expect(0)
        assert authority.spent == [SEED]

    @pytest.mark.parametrize("changes, words", [
        ({"token_url": "http://login.example/token"}, "https://"),
        ({"token_url": "http://127.0.0.1@login.example/token"}, "https://"),
        ({**LOGIN, "redirect": "http://login.example:80/"}, "loopback URL with a port"),
        ({"redirect": "http://127.0.0.1:8400/"}, "only with"),
        ({"parameters": {"state": "a"}}, "sets this parameter itself"),
        ({**LOGIN, "parameters": {"password": "a"}}, "would show it")])
    def test_unsafe_settings_are_refused(self, onceward: Onceward, service: Service,
                                         authority: Authority, changes: Json, words: str) -> None:
        onceward.configure(tracker(service, authority.auth(**changes)))
        assert words in onceward.run("list").expect(2).stderr


class TestRotation:
    def test_many_processes_make_one_refresh(self, onceward: Onceward, service: Service,
                                             authority: Authority) -> None:
        onceward.configure(tracker(service, authority.auth(refresh_token=SEED)))
        onceward.send("first").expect(0)
        authority.access_tokens.clear()
        authority.script(hold := Hold())
        senders = [onceward.start_send(f"racer-{number}") for number in range(5)]
        hold.wait_for_request()
        wait_for(lambda: all(onceward.record(f"racer-{n}").get("attempts") for n in range(5)))
        hold.release()
        for sender in senders:
            sender.wait().expect(0)
        assert authority.spent == [SEED, "refresh-1"] and len(service.effects) == 6

    def test_the_threads_of_a_server_make_one_refresh(self, onceward: Onceward, service: Service,
                                                      authority: Authority) -> None:
        onceward.configure(tracker(service, authority.auth(refresh_token=SEED)))
        authority.script(hold := Hold())
        server = onceward.serve()
        for number in range(8):
            onceward.send(f"racer-{number}", "--server", server.url, "--wait", "0")
        hold.release()
        wait_for(lambda: len(service.effects) == 8)
        assert authority.spent == [SEED]

    @pytest.mark.parametrize("loss", [commit_then_cut(), commit_then_half_answer(),
                                      commit_then_fail(502)])
    def test_a_lost_answer_is_asked_for_again_at_once(
            self, onceward: Onceward, service: Service, authority: Authority,
            loss: Behaviour) -> None:
        onceward.configure(tracker(service, authority.auth(**PERSONAL)))
        authority.forgives = True
        authority.script(loss)
        assert verdicts(onceward.send("first").expect(0).json) == ["applied"]

    @pytest.mark.parametrize("is_killed", [False, True])
    def test_a_lost_answer_that_ends_the_login_is_told(
            self, onceward: Onceward, service: Service, authority: Authority,
            is_killed: bool) -> None:
        onceward.configure(tracker(service, authority.auth(**PERSONAL)))
        if is_killed:
            authority.script(hold := Hold())
            sender = onceward.start_send("killed")
            hold.wait_for_request()
            sender.kill()
            hold.release()
        else:
            authority.script(commit_then_cut())
        for id in "first", "second":
            summary = onceward.send(id).expect(4).json["summary"]
            assert "answer to a refresh was lost" in summary
            assert "onceward login tracker" in summary
        assert authority.spent == [SEED, SEED] and not service.requests

    def test_a_refusal_is_not_taken_for_a_loss(self, onceward: Onceward, service: Service,
                                               authority: Authority) -> None:
        onceward.configure(tracker(service, authority.auth(**PERSONAL)))
        authority.script(refuse(429), refuse(400, body={"error": "invalid_grant"}))
        assert "is not accepted" in onceward.send("first").expect(4).json["summary"]
        onceward.run("retry", "first").expect(0)

    def test_an_answer_that_outlasts_the_attempt_is_kept(
            self, onceward: Onceward, service: Service, authority: Authority) -> None:
        auth = authority.auth(**PERSONAL)
        onceward.configure(tracker(service, auth, timeout="2s"))
        authority.script(hold := Hold())
        sender = onceward.start_send("first")
        hold.wait_for_request()
        wait_for(lambda: verdicts(onceward.record("first"))[:2] == ["not_sent"] * 2)
        hold.release()
        sender.wait()
        onceward.configure(tracker(service, auth))
        onceward.send("second").expect(0)
        assert authority.spent == [SEED]


def invitation(login: Process) -> dict[str, str]:
    url = wait_for(lambda: re.search(r"https://\S+\n", login.stderr))[0].strip()
    return dict(parse_qsl(urlsplit(url).query))


class TestLogin:
    def test_it_mends_what_doctor_finds_and_takes_only_its_own_state(
            self, onceward: Onceward, service: Service, authority: Authority, ports: Ports) -> None:
        redirect = f"http://localhost:{ports.reserve()}/back"
        onceward.configure(tracker(service, authority.auth(**LOGIN, redirect=redirect)))
        assert "`onceward login tracker`" in onceward.run("doctor").expect(1).stdout
        onceward.send("first").expect(4)
        browser = onceward.write("browser", '#!/bin/sh\necho "$1" > draft; mv draft opened')
        browser.chmod(0o700)
        login = onceward.start("login", "tracker", env={"BROWSER": str(browser)})
        asked = invitation(login)
        assert (asked["redirect_uri"], asked["tenant"]) == (redirect, "a")
        wait_for((onceward.folder / "opened").exists)
        assert (onceward.folder / "opened").read_text() in login.stderr
        for query in "code=stray", "code=stray&state=other", "nonsense":
            assert fetch("GET", f"{redirect}?{query}").status == 400
        assert fetch("GET", f"{redirect}?code=ours&state={asked['state']}").status == 200
        login.wait().expect(0)
        assert [form["code"] for form in authority.forms] == ["ours"]
        onceward.run("doctor").expect(0)
        onceward.run("retry", "first").expect(0)

    def test_one_that_fails_leaves_the_tokens_alone(self, onceward: Onceward, service: Service,
                                                    authority: Authority) -> None:
        onceward.configure(tracker(service, authority.auth(**PERSONAL)))
        onceward.send("first").expect(0)
        unanswered = onceward.run("login", "tracker", "--wait", "1ms").expect(4)
        assert "no browser came back" in unanswered.stderr
        authority.script(refuse(400, body={"error": "invalid_grant"}))
        for query, words in ("error=access_denied", "access_denied"), ("code=a", "invalid_grant"):
            login = onceward.start("login", "tracker")
            asked = invitation(login)
            assert fetch("GET", f"{asked['redirect_uri']}?{query}&state={asked['state']}"
                         ).status == 403
            assert words in login.wait().expect(4).stderr
        onceward.send("second").expect(0)
        assert authority.spent == [SEED]

    def test_it_needs_a_destination_that_has_one(self, onceward: Onceward, service: Service,
                                                 authority: Authority) -> None:
        onceward.configure(tracker(service, authority.auth()))
        assert "needs no login" in onceward.run("login", "tracker").expect(2).stderr
        assert "unknown destination" in onceward.run("login", "traker").expect(2).stderr

    def test_with_postgresql_the_tokens_are_in_the_state_folder(
            self, onceward: Onceward, service: Service, authority: Authority) -> None:
        onceward.configure(tracker(service, authority.auth(**LOGIN)))
        login = onceward.start("login", "tracker", "--ledger", f"postgresql://{service.url[7:]}/a")
        asked = invitation(login)
        fetch("GET", f"{asked['redirect_uri']}?code=a&state={asked['state']}")
        login.wait().expect(0)
        assert list(onceward.home.glob(".local/state/onceward/postgresql-*.tokens/*.json"))

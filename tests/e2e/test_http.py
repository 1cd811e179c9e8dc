"""The HTTP API of `serve`. Every answer here is also held against its OpenAPI document."""
import json
import re
import sqlite3
from contextlib import closing

import pytest
from jsonschema import Draft202012Validator

from support import Json, config, people
from support.people import expect
from support.program import Onceward
from support.service import Hold, Service, commit_then_cut, refuse
from support.web import Response

WRONG_TOKEN = "0" * 64
OTHER_VERSION = "sha256:" + "0" * 64
TICKET: Json = {"destination": "tracker", "content": {"title": "Disk is full"}}
OPERATOR_PATHS = ["/v1/operations/a/resolve", "/v1/operations/a/retry", "/v1/subjects/adopt",
                  "/v1/subjects/release"]


class Api(people.Api):
    def act(self, id: str, action: str, body: Json = None, token: str | None = None) -> Response:
        return self.ask("POST", f"/v1/operations/{id}/{action}?wait=60", body, token)


def problem(response: Response, status: int, code: str, saying: str = "") -> Json:
    document = expect(response, status, status=status, code=code,
                      type=f"urn:onceward:problem:{code}")
    assert saying in document["detail"]
    return document


def nested(depth: int) -> Json:
    return {"title": "Deep", "more": json.loads("[" * (depth - 1) + "]" * (depth - 1))}


@pytest.fixture
def api(onceward: Onceward, service: Service) -> Api:
    create = config.step(config.route(service))
    onceward.configure(config.document({
        "tracker": config.destination(create, verify=config.readback(service)),
        "fleet": config.destination({**create, "creates": True}, per_subject="once"),
    }))
    return Api(onceward.serve())


# Operations


def test_a_repeat_gets_the_record_and_sends_nothing(api: Api, service: Service) -> None:
    first = expect(api.put("a"), 200, state="confirmed", caller="local", replayed=False)
    expect(api.put("a"), 200, replayed=True, result=first["result"])
    expect(api.get("/v1/operations/a"), 200, version=first["version"], result=first["result"])
    assert len(service.writes) == 1


def test_an_open_operation_is_202_and_can_be_waited_for(api: Api, service: Service) -> None:
    service.script(hold := Hold())
    expect(api.put("a", wait=0), 202, complete=False)
    hold.wait_for_request()
    running = expect(api.put("a", wait=0.05), 202, state="in_flight")
    assert running["attempts"][0]["verdict"] is None
    expect(api.get("/v1/operations/a"), 200, state="in_flight")
    problem(api.act("a", "cancel"), 409, "wrong_state")
    hold.release()
    expect(api.act("a", "resume"), 200, complete=True)
    assert len(service.writes) == 1


@pytest.mark.parametrize("status, state", [(422, "failed"), (403, "denied")])
def test_an_ended_operation_is_424_until_an_operator_retries(api: Api, service: Service,
                                                             status: int, state: str) -> None:
    service.script(refuse(status))
    expect(api.put("a"), 424, state=state)
    expect(api.act("a", "resume"), 424, state=state)
    expect(api.get("/v1/operations/a"), 200, state=state)
    expect(api.act("a", "retry", token=api.server.token), 200, complete=True)
    assert len(service.effects) == 1


def test_an_operator_settles_a_lost_answer(api: Api, service: Service) -> None:
    service.script(commit_then_cut())
    expect(api.put("a"), 202, state="unknown", needs_operator=True)
    decision = {"outcome": "applied", "attempt": 1, "note": "It is there.",
                "result": {"id": 1, "url": service.effects[0]["url"]}}
    token = api.server.token
    problem(api.act("a", "resolve", decision), 403, "forbidden")
    problem(api.act("a", "resolve", token=token), 400, "invalid")
    problem(api.act("a", "resolve", {**decision, "attempt": 2}, token), 409, "wrong_state")
    expect(api.act("a", "resolve", decision, token), 200, result=decision["result"])
    evidence = expect(api.get("/v1/operations/a/evidence"), 200)["evidence"]
    assert [entry["seq"] for entry in evidence] == list(range(1, len(evidence) + 1))
    assert {"accepted", "attempt", "verdict", "resolved"} <= {entry["kind"] for entry in evidence}
    assert len(service.writes) == 1


def test_cancel_ends_an_operation_that_got_nowhere(api: Api, service: Service) -> None:
    service.down()
    expect(api.put("a"), 202, state="queued", needs_operator=True)
    expect(api.act("a", "cancel"), 424, state="cancelled")


def test_recheck_says_what_is_so_now(api: Api, service: Service) -> None:
    expect(api.put("a"), 200)
    service.effects[0]["title"] = "Edited"
    record = expect(api.act("a", "recheck"), 202, state="saved", complete=False)
    assert [(check["name"], check["ok"]) for check in record["checks"]] == [("readback", False)]


def test_a_subject_is_adopted_and_released(api: Api, service: Service) -> None:
    subject: Json = {"destination": "fleet", "subject": "web-1"}
    adoption = {**subject, "result": {"id": 7, "url": f"{service.url}/items/7"}}
    expect(api.ask("POST", "/v1/subjects/adopt", adoption, api.server.token), 200, **adoption)
    expect(api.put("a", **subject), 200, result=adoption["result"])
    problem(api.put("b", **subject), 409, "held")
    assert not service.effects
    expect(api.ask("POST", "/v1/subjects/release", subject, api.server.token), 200, **subject)
    expect(api.put("b", **subject), 200)
    assert len(service.effects) == 1


def test_the_list_is_filtered_and_paged_newest_first(api: Api, service: Service) -> None:
    service.script(refuse(422))
    api.put("a")
    api.put("b", subject="café & crème")
    api.put("c", destination="fleet", subject="web-1")
    api.put("d")
    assert api.listed() == api.listed("state=&destination=&subject=&limit=&after=") == list("dcba")
    assert api.listed("state=failed") == ["a"]
    assert api.listed("subject=caf%C3%A9+%26%20cr%C3%A8me") == ["b"]
    assert api.listed("destination=tracker&state=confirmed") == ["d", "b"]

    first = expect(api.get("/v1/operations?limit=2"), 200)
    api.put("e")
    rest = f"limit=2&after={first['next']}"
    assert api.listed(rest) == ["b", "a"]
    expect(api.get(f"/v1/operations?{rest}"), 200, next=None)


def test_an_id_is_percent_decoded_and_may_be_an_actions_name(api: Api) -> None:
    expect(api.put("job%3A7"), 200, id="job:7")
    expect(api.get("/v1/operations/job:7"), 200, id="job:7")
    expect(api.put("evidence"), 200, id="evidence")


def test_the_spelling_of_a_body_makes_no_difference(api: Api, service: Service) -> None:
    expect(api.ask("PUT", "/v1/operations/a", TICKET), 200)
    spelled = "\ufeff\r\n" + json.dumps(TICKET, indent=2).replace("\n", "\r\n") + "\r\n"
    as_curl_does = {"Content-Type": "application/x-www-form-urlencoded"}
    expect(api.ask("PUT", "/v1/operations/a", spelled.encode(), headers=as_curl_does), 200,
           replayed=True)
    assert len(service.writes) == 1


# Problems


def test_a_bad_request_is_refused_and_leaves_nothing(api: Api, service: Service) -> None:
    for target in ["a%20b", "a%2Fb", "%FF", "x" * 201, "a?wait=soon", "a?wait=-1",
                   "a?wait=5m", "a?wait=1.2.3", "a?wait=" + "9" * 30, "a?wait=1&wait=2", "a?wait",
                   "a?wait=1%00", "a?wait=%FF"]:
        problem(api.ask("PUT", f"/v1/operations/{target}", TICKET), 400, "invalid")
    for target in ["a%00b", "a%"]:  # A new libmicrohttpd refuses these itself, in HTML.
        assert api.server.request("PUT", f"/v1/operations/{target}", TICKET).status == 400
    for body in [b"", b"{", b"[]", b"null", b"{} {}", b'{"a": 1, "a": 2}', b'{"a": "\xff"}',
                 b'{"a": 1}\0', {}, {**TICKET, "destination": "nowhere"}, {**TICKET, "content": 1},
                 {**TICKET, "destination": "tracker\0"}, {**TICKET, "content": {}}]:
        problem(api.ask("PUT", "/v1/operations/a", body), 400, "invalid")
    for query in ["state=lost", "limit=0", "limit=few", "after=nonsense", "subject=a%00b"]:
        problem(api.get(f"/v1/operations?{query}"), 400, "invalid")
    for path in ["/v1/subjects/adopt", "/v1/subjects/release"]:
        problem(api.ask("POST", path, token=api.server.token), 400, "invalid")
    problem(api.get("/v1/operations?stat=saved"), 400, "invalid", 'did you mean "state"')
    assert not api.listed()
    assert not service.requests


def test_what_does_not_exist_is_404(api: Api) -> None:
    for path in ["/nothing", "/v1/operations/", "/v1/operations/a", "/v1/operations/a/evidence",
                 "/v1/operations/a/b/c"]:
        problem(api.get(path), 404, "not_found")
    problem(api.act("a", "resume"), 404, "not_found")
    api.put("a")
    problem(api.act("a", "explode"), 404, "not_found")


def test_a_wrong_method_is_told_the_right_ones(api: Api) -> None:
    for method, path, allowed in [("DELETE", "/v1/operations/a", "PUT, GET, HEAD"),
                                  ("GET", "/v1/operations/a/cancel", "POST"),
                                  ("OPTIONS", "/v1/operations", "POST, GET, HEAD"),
                                  ("POST", "/healthz", "GET, HEAD")]:
        response = api.ask(method, path)
        problem(response, 405, "method_not_allowed")
        assert response.header("Allow") == allowed


def test_of_several_problems_the_gravest_is_given(api: Api, service: Service) -> None:
    api.put("a", content={"title": "First"})
    api.put("b", content={"title": "Second"})
    path, foreign = "/v1/operations/b", {"Origin": "https://elsewhere.example"}
    repeat_of_a: Json = {"destination": "tracker", "content": {"title": "First"}}
    misnamed = {**repeat_of_a, "version": OTHER_VERSION}
    invalid = {**misnamed, "intent": "unheard_of"}

    problem(api.ask("PUT", path, invalid, WRONG_TOKEN, foreign), 401, "unauthenticated")
    problem(api.ask("PUT", path, invalid, headers=foreign), 403, "forbidden")
    problem(api.ask("PUT", path, invalid), 400, "invalid")
    problem(api.ask("PUT", path, misnamed), 422, "version_mismatch")
    assert problem(api.ask("PUT", path, repeat_of_a), 422, "id_reused")["differs"] == ["version"]
    assert problem(api.put("c", **repeat_of_a), 409, "held")["held_by"] == "a"
    assert len(service.writes) == 2
    expect(api.put("c", distinct_from=["a"], **repeat_of_a), 200)


def test_content_is_limited_in_size_and_depth(api: Api, service: Service) -> None:
    limit = 8 << 20
    expect(api.put("a", content={"title": "Long", "more": "x" * (limit - 100)}), 200)
    expect(api.put("b", content=nested(64)), 200)
    for length in limit, 3 * limit:
        problem(api.put("c", content={"title": "Long", "more": "x" * length}), 413, "too_large")
    problem(api.put("c", content=nested(65)), 413, "too_large", "64")
    bottomless = b'{"content": ' + b"[" * 100_000
    problem(api.ask("PUT", "/v1/operations/c", bottomless), 413, "too_large")
    problem(api.ask("PUT", "/v1/operations/c", TICKET, headers={"Padding": "x" * (65 << 10)}),
            413, "too_large", "headers")
    assert api.listed() == ["b", "a"]
    assert len(service.writes) == 2


def test_an_unreadable_ledger_is_503(api: Api, onceward: Onceward, service: Service) -> None:
    expect(api.get("/healthz"), 200, status="ok")
    with closing(sqlite3.connect(onceward.ledger, timeout=60)) as ledger:
        tables = ledger.execute("SELECT name FROM sqlite_schema WHERE type = 'table'"
                                " AND name NOT LIKE 'sqlite_%'").fetchall()
        ledger.executescript("".join(f"DROP TABLE {name};" for name, in tables))
    for response in api.get("/healthz"), api.get("/metrics"), api.put("a"):
        problem(response, 503, "unavailable")
    assert service.requests == []


# Guards


def test_an_operators_action_needs_the_token_whatever_its_body(api: Api) -> None:
    for path in OPERATOR_PATHS:
        problem(api.ask("POST", path, b"{"), 403, "forbidden", "LEDGER.token")
        problem(api.ask("POST", path, b"{", api.server.token), 400, "invalid")


def test_a_wrong_token_is_401_everywhere_but_at_healthz(api: Api) -> None:
    token = api.server.token
    for header in f"Bearer {WRONG_TOKEN}", f"Bearer {token[:-1]}", f"Basic {token}", "Bearer", "":
        for path in "/v1/operations", "/metrics", "/v1/session", "/nothing":
            response = api.ask("GET", path, headers={"Authorization": header})
            problem(response, 401, "unauthenticated")
            assert str(response.header("WWW-Authenticate")).startswith("Bearer")
            assert token[:-1] not in response.text
    expect(api.ask("GET", "/healthz", token=WRONG_TOKEN), 200)
    expect(api.ask("GET", "/v1/operations", headers={"Authorization": f"bearer  {token}"}), 200)


def test_a_foreign_origin_or_host_is_refused(api: Api, service: Service) -> None:
    own, port = api.server.address, api.server.address.partition(":")[2]
    origins = ["null", "", "https://elsewhere.example", f"http://elsewhere.example:{port}",
               "http://127.0.0.1", service.url, f"https://{own}", f"http://{own}.elsewhere.example"]
    hosts = [f"elsewhere.example:{port}", "localhost.elsewhere.example",
             "127.0.0.1.elsewhere.example", f"elsewhere.example@{own}", f"0.0.0.0:{port}", ""]
    for headers in [{"Origin": each} for each in origins] + [{"Host": each} for each in hosts]:
        problem(api.ask("PUT", "/v1/operations/a", TICKET, api.server.token, headers), 403,
                "forbidden", "foreign")
        problem(api.ask("GET", "/healthz", headers=headers), 403, "forbidden")
    assert not api.listed()
    assert not service.requests

    for host in own, f"LocalHost:{port}", f"[::1]:{port}", "localhost":
        headers = {"Host": host, "Origin": f"http://{host}"}
        expect(api.ask("GET", "/v1/session", headers=headers), 200)


# What the server says of itself


def test_all_that_the_document_describes_is_served(api: Api) -> None:
    document = api.description.document
    assert document["openapi"].startswith("3.1.")
    for reference in re.findall(r'"\$ref": "([^"]+)"', json.dumps(document)):
        assert api.description.follow({"$ref": reference})
    for schema in document["components"]["schemas"].values():
        Draft202012Validator.check_schema(schema)
    api.put("a")
    for path, operations in document["paths"].items():
        for method in operations:
            response = api.ask(method.upper(), path.format(id="a"), token=api.server.token)
            assert response.status not in (404, 405), f"{method} {path}"

"""The proxy, with what real clients send and real services answer."""
import json
import uuid

import pytest

from support.program import Onceward
from support.proxy import Proxy
from support.service import Service, commit_then_cut, refuse, reply
from support.sockets import answer_from, connect, request_head
from support.web import Response


def test_a_problem_tells_an_sdk_of_its_error(service: Service, proxy: Proxy) -> None:
    service.script(commit_then_cut())
    lost = proxy.post("k")
    assert lost.json["error"] == {"type": "api_error", "code": "outcome_unknown",
                                  "message": lost.json["detail"]}
    assert lost.header("Stripe-Should-Retry") == "false"


@pytest.mark.parametrize("header", ["X-Auth-Token", "PRIVATE-TOKEN", "Stripe-Account",
                                    "X-Tenant-Id", "Host", "X-Consumer-ID", "Client_Id",
                                    "X-Forwarded-Client-Cert", "X-Trace-Api-Key", "Cookie"])
def test_no_tenant_gets_anothers_answer(service: Service, proxy: Proxy, header: str) -> None:
    assert proxy.post("k", headers={header: "one"}).json["id"] == 1
    for stranger in {header: "two"}, None:
        assert proxy.post("k", headers=stranger).json["code"] == "held"
    assert proxy.post("k", {"title": "Theirs"}, {header: "two"}).json["id"] == 2
    assert proxy.post("k", headers={header.lower(): "one"}).json["id"] == 1


def test_what_changes_between_retries_does_not_count(proxy: Proxy) -> None:
    for n in "12":
        headers = {"traceparent": n, "X-Stainless-Retry-Count": n, "Cookie": f"_ga={n}; sid=a"}
        assert proxy.post("k", headers=headers).json["id"] == 1


def test_a_cookie_is_not_taken_for_analytics_by_its_first_letters(proxy: Proxy) -> None:
    proxy.post("k", headers={"Cookie": "mp_session=ann"})
    assert proxy.post("k", headers={"Cookie": "mp_session=bob"}).json["code"] == "held"


def test_large_heads_and_long_queries_pass(service: Service, proxy: Proxy) -> None:
    service.script(reply(Response(201, b"{}", {"X-A": "a" * 20_000, "X-B": "b" * 20_000})))
    for _ in range(2):
        answer = proxy.post("k", headers={"Cookie": "a=" + "c" * 28_000})
        assert (answer.status, len(answer.header("X-B") or "")) == (201, 20_000)
    assert proxy.post("l", path="/items?" + "a=1&" * 3000).status == 201


def test_a_folded_key_is_not_passed_over(service: Service, proxy: Proxy) -> None:
    for _ in range(2):
        with connect(proxy, request_head("Idempotency-Key: a\r\n b")) as client:
            answer_from(client)
    assert len(service.writes) <= 1


def test_an_anonymous_key_is_not_read_with_a_credential(proxy: Proxy) -> None:
    proxy.post("k")
    assert proxy.post("k", headers={"X-Auth-Token": "one"}).json["code"] == "held"


@pytest.mark.parametrize("key, is_lost, effects", [("k", True, 1), ("k", False, 2),
                                                   (str(uuid.UUID(int=7)), False, 1)])
def test_a_new_token_and_a_new_body(service: Service, proxy: Proxy, key: str, is_lost: bool,
                                    effects: int) -> None:
    if is_lost:
        service.script(commit_then_cut())
    for n in 1, 2:
        proxy.post(key, {"title": "x", "at": n}, {"Authorization": f"Bearer {n}"})
    assert len(service.writes) == effects


def test_an_upload_is_compared_by_its_parts(proxy: Proxy) -> None:
    def upload(boundary: str, text: str) -> int:
        body = f"--{boundary}\r\nName: f\r\n\r\n{text}\r\n--{boundary}--\r\n"
        kind = f'multipart/form-data; boundary="{boundary}"'
        return proxy.post("k", body.encode(), {"Content-Type": kind}).status

    assert [upload("aa", "x"), upload("bbb", "x"), upload("aa", "y")] == [201, 201, 422]


def test_any_key_under_either_name(service: Service, proxy: Proxy) -> None:
    proxy.post("ann@example.org|42")
    proxy.post(None, headers={"X-Idempotency-Key": "ann@example.org|42"})
    assert len(service.writes) == 1


@pytest.mark.parametrize("location, seen", [
    ("/api/items/1", "/items/1"), ("UPSTREAM/api?page=2", "/?page=2"), ("/apis", "/apis"),
    ("//other.example/api/items", "//other.example/api/items"), ("items/1", "items/1")])
def test_a_redirect_loses_the_upstreams_path(onceward: Onceward, service: Service, location: str,
                                             seen: str) -> None:
    service.script(reply(Response(303, headers={
        "Location": location.replace("UPSTREAM", service.url)})))
    assert onceward.proxy(service.url + "/api").post("k").header("Location") == seen


def test_what_applied_nothing_frees_the_key(service: Service, proxy: Proxy) -> None:
    moved = reply(Response(307, headers={"Location": service.url + "/items"}))
    service.script(refuse(423), refuse(425), moved, moved)
    answers = [proxy.post("k", path="/old") for _ in range(4)]
    assert [each.status for each in answers] == [423, 425, 307, 307]
    assert answers[-1].header("Location") == "/items"
    assert [proxy.post("k").json["id"] for _ in range(2)] == [1, 1]
    assert proxy.post("k", {"title": "Another"}).status == 422


@pytest.mark.parametrize("answer, state", [
    (Response(302, headers={"Location": "/orders/1"}), "saved"),
    (Response(302, headers={"Location": "/users/sign_in"}), "unknown"),
    (Response(302, headers={"Location": "/login?next=%2Fitems"}), "denied"),
    (Response(303, headers={"Location": "/auth/verify?next=/home"}), "unknown"),
    (Response(303, headers={"Location": "/products/ssolar?returned=/items"}), "saved"),
    (Response(200, json.dumps({"data": None, "errors": [{"message": "x"}]}).encode()), "unknown"),
    (Response(200, json.dumps({"errors": [{"message": "x"}]}).encode()), "failed"),
    (Response(200, json.dumps({"id": 1, "errors": []}).encode()), "saved"),
    (Response(200, b"\x80\0\0\0\x10grpc-status:13\r\n", {"Content-Type": "application/grpc-web"}),
     "unknown"),
    (Response(200, b"\x80\0\0\0\x0fgrpc-status:0\r\n", {"Content-Type": "application/grpc-web"}),
     "saved")])
def test_a_status_is_not_all(onceward: Onceward, service: Service, proxy: Proxy, answer: Response,
                             state: str) -> None:
    service.script(reply(answer))
    assert proxy.post("k").status == answer.status
    assert onceward.record("k")["state"] == state


def test_a_page_reads_problems_only_where_the_upstream_allows_it(service: Service,
                                                                 proxy: Proxy) -> None:
    allow = "Access-Control-Allow-Origin"
    service.script(reply(Response(201, headers={allow: "https://a.example"})))
    first = proxy.post("k", headers={"Origin": "https://a.example"})
    assert "Idempotent-Replayed" in str(first.header("Access-Control-Expose-Headers"))
    for origin, is_allowed in ("https://a.example", True), ("https://b.example", False):
        refused = proxy.post("k", {"title": "Another"}, {"Origin": origin})
        assert refused.status == 422 and (refused.header(allow) == origin) == is_allowed


def test_no_compressed_answer_is_asked_for(service: Service, proxy: Proxy) -> None:
    proxy.post("k", headers={"Accept-Encoding": "br"})
    assert "br" not in str(service.writes[0].headers)

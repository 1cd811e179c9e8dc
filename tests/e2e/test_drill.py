"""`onceward drill` on fake services: sound set-ups pass, and each kind of unsound one is found."""
import json
import signal
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support import Json, config
from support.ports import Ports
from support.process import Outcome
from support.program import Onceward
from support.service import Hold, Honest, Service, accept, refuse
from support.tls import make_certificate
from support.web import Response, json_response
from support.website import Website

ROUTE_CASES = ["never_arrives", "answer_cut", "answer_500", "answer_504", "late_commit", "killed"]
CASES = ["no_fault", "failed_delivery", "changed_version", *ROUTE_CASES]


def sandbox(document: Json, **changes: Json) -> Json:
    for destination in document["destinations"].values():
        destination.update(sandbox=True, **changes)
    return document


def drill(onceward: Onceward, document: Json, *options: str) -> Outcome:
    onceward.configure(sandbox(document))
    return onceward.run("drill", "tracker", "--json", *options)


def with_result(report: Json, result: str) -> dict[str, str]:
    """The reason of each such case."""
    return {row["case"]: row["detail"] for row in report["cases"] if row["result"] == result}


def most_for_one_key(service: Service) -> int:
    return max(Counter(item["key"] for item in service.effects).values())


class TestSoundSetUps:
    def test_a_lookup_over_https_passes_and_all_that_was_made_is_listed(
            self, onceward: Onceward, ports: Ports, tmp_path: Path) -> None:
        certificate, context = make_certificate(tmp_path)
        service = ports.enter_context(Service(ports, context))
        document = config.tracker(config.route(service), lookup=config.lookup(service),
                                  verify=config.readback(service))
        document["callers"] = {"bot": {"token": "${ONCEWARD_TOKEN}", "may": ["*"]}}
        onceward.env["ONCEWARD_TOKEN"] = "a-token-that-children-do-not-inherit"
        sandbox(document, ca_file=str(certificate), approval={"expires": "1h"})
        report = drill(onceward, document).expect(0).json

        assert report["ok"] and list(with_result(report, "passed")) == CASES
        assert {(row["writes"], row["effects"], row["state"]) for row in report["cases"]} == {
            (1, 1, "confirmed")}
        assert [thing["result"]["url"] for thing in report["made"]] == [
            item["url"] for item in service.effects]
        assert len(service.effects) == len(CASES) and most_for_one_key(service) == 1
        assert not onceward.ledger.exists() and not list(onceward.temporary.iterdir())

        first = {row["case"]: row["attempts"][0] for row in report["cases"]}
        assert first["failed_delivery"]["verdict"] == "not_sent"
        for case, said in zip(ROUTE_CASES, ["closed", "closed", "HTTP 500", "HTTP 504", "timed out",
                                            "died"]):
            assert first[case]["verdict"] == "unknown" and said in first[case]["detail"]

    def test_nobody_is_told_of_the_faults(self, onceward: Onceward, service: Service,
                                          ports: Ports) -> None:
        pager = ports.enter_context(Service(ports))
        document = sandbox(config.tracker(config.route(service), lookup=config.lookup(service)))
        document["destinations"]["pager"] = {"recipe": "webhook", "with": {"url": pager.url}}
        onceward.configure({**document, "notices": {"ops": {"to": "pager"}}})
        report = onceward.run("drill", "tracker", "--json").expect(0).json
        assert list(with_result(report, "passed")) == CASES and not pager.requests

    def test_two_routes_that_share_an_enforced_key(self, onceward: Onceward,
                                                   service: Service) -> None:
        service.enforces_key = True
        hook = service.second_entrance()
        routes = [config.route(service, contract=config.KEY_CONTRACT),
                  config.route(hook, "hook", contract=config.KEY_CONTRACT)]
        report = drill(onceward, config.tracker(*routes, lookup=config.lookup(service))).expect(0)
        assert report.json["totals"] == {"passed": 18, "failed": 0, "not_tested": 0}
        twice = [(row["route"], row["case"]) for row in report.json["cases"] if row["writes"] == 2]
        assert twice == [("api", "late_commit"), ("api", "key_contract"), ("hook", "late_commit"),
                         ("hook", "key_contract"), ("hook", "shared_key")]
        assert len(service.effects) == 18 and most_for_one_key(service) == 1

    def test_each_step_of_an_article_ends_with_the_public_check(
            self, onceward: Onceward, service: Service, website: Website) -> None:
        front = service.second_entrance()

        def publish(honest: Honest) -> Response:
            post = front.writes[-1].json
            website.publish(post["slug"], post["title"], post["html"])
            return honest()

        front.on_write = publish
        deliver = config.route(front, result={})
        deliver["http"]["json"].update(slug="{{op.subject}}", html="{{article.html}}")
        steps = [config.step(config.route(service), name="save", lookup=config.lookup(service)),
                 config.step(deliver, name="deliver", reaches="delivery_started",
                             lookup=config.lookup(service, result={}))]
        check = {"article": {"url": website.url + "/{{op.subject}}/", "origin": website.url}}
        document = config.document({"tracker": config.destination(*steps, verify=check)})
        rows = drill(onceward, document).expect(0).json["cases"]
        assert [row["step"] for row in rows] == [None] + ["save"] * 8 + ["deliver"] * 8
        assert {(row["result"], row["state"]) for row in rows} == {("passed", "publicly_verified")}
        assert [row["interim_state"] for row in rows if row["case"] == "failed_delivery"] == [
            "queued", "saved"]
        assert len(service.effects) == 2 * len(rows) and most_for_one_key(service) == 1

    def test_a_command_meets_every_fault_but_an_http_status(self, onceward: Onceward,
                                                            service: Service) -> None:
        post = ("import sys, urllib.request as web; "
                "web.urlopen(sys.argv[1], sys.stdin.buffer.read())")
        route = {"name": "script", "exec": {"argv": [sys.executable, "-Sc", post, service.url],
                                            "stdin": '{"key": "{{op.key}}"}'}}
        document = config.tracker(route, lookup=config.lookup(service, result={}))
        report = drill(onceward, document).expect(0).json
        assert list(with_result(report, "not_tested")) == ["answer_500", "answer_504"]
        assert report["totals"]["passed"] == len(service.effects) == len(CASES) - 2


class TestUnsoundSetUps:
    def test_a_key_that_nobody_enforces(self, onceward: Onceward, service: Service) -> None:
        route = config.route(service, contract=config.KEY_CONTRACT)
        onceward.configure(sandbox(config.tracker(route, lookup=config.lookup(service))))
        text = onceward.run("drill", "tracker.create", "--junit", "drill.xml").expect(1).stdout

        assert ["one key is sent twice 2 2 saved failed"] == [
            " ".join(line.split()[1:]) for line in text.splitlines() if line.startswith("✗ one")]
        assert "api declares a key, but the service does not enforce it" in text
        assert "8 passed, 2 failed, 0 not tested" in text
        assert most_for_one_key(service) == 2 and text.count("(duplicate)") == 2
        assert all(item["url"] in text.split() for item in service.effects)

        [suite] = ElementTree.parse(onceward.folder / "drill.xml").getroot()
        assert [suite.get(name) for name in ("tests", "failures", "skipped")] == ["10", "2", "0"]
        failures = {case.get("name"): failure.attrib["message"]
                    for case in suite for failure in case.iter("failure")}
        assert list(failures) == ["late_commit", "key_contract"]
        assert all("has 2 effects" in message for message in failures.values())

    def test_a_false_natural_is_found_by_the_read_back_alone(self, onceward: Onceward,
                                                             service: Service) -> None:
        document = config.tracker(config.route(service, contract="natural"),
                                  verify=config.readback(service))
        report = drill(onceward, document).expect(1).json
        assert "is declared natural" in with_result(report, "failed")["natural_contract"]
        assert not with_result(report, "passed")
        assert len(report["made"]) == len(service.effects)

    def test_two_routes_that_keep_their_keys_apart(self, onceward: Onceward,
                                                   service: Service) -> None:
        service.enforces_key = True
        routes = [config.route(service, name, contract=config.KEY_CONTRACT) for name in ("a", "b")]
        routes[1]["http"]["headers"] = {"Idempotency-Key": "b-{{op.key}}"}
        report = drill(onceward, config.tracker(*routes, lookup=config.lookup(service))).expect(1)
        assert "a and b declare one scope" in with_result(report.json, "failed")["shared_key"]
        assert "key_contract" not in with_result(report.json, "failed")

    def test_verdicts_that_take_a_5xx_for_not_applied(self, onceward: Onceward,
                                                      service: Service) -> None:
        route = config.route(service, verdicts={"rejected": [500], "throttled": [504]})
        failed = with_result(drill(onceward, config.tracker(route)).expect(1).json, "failed")
        assert list(failed) == ["answer_500", "answer_504"]
        assert "False state: onceward says failed" in failed["answer_500"]
        assert "Duplicate" in failed["answer_504"] and "504 as throttled" in failed["answer_504"]
        assert most_for_one_key(service) == 2

    def test_absence_that_is_believed_too_soon(self, onceward: Onceward, service: Service) -> None:
        def lag(honest: Honest) -> Response:
            """Each effect is missed by the first lookups after it."""
            since_write = [request.method for request in service.requests][::-1].index("POST")
            return json_response([]) if since_write <= 3 else honest()

        service.on_read = lag
        lookup = config.lookup(service, paging="link", absence_is_proof_after="1ms")
        report = drill(onceward, config.tracker(config.route(service), lookup=lookup)).expect(1)
        assert "absence_is_proof_after" in with_result(report.json, "failed")["answer_cut"]
        assert most_for_one_key(service) > 1

    def test_a_lookup_that_matches_other_items(self, onceward: Onceward, service: Service) -> None:
        theirs = service.add({"title": "Hello"})
        lookup = config.lookup(service, match={"/title": "{{content.title}}"})
        report = drill(onceward, config.tracker(config.route(service), lookup=lookup),
                       "--content", '{"title": "Hello"}').expect(1).json
        assert "effects of other operations" in with_result(report, "failed")["no_fault"]
        assert [thing["result"]["id"] for thing in report["made"]] == [theirs["id"] + 1]

    def test_a_lookup_that_finds_nothing(self, onceward: Onceward, service: Service) -> None:
        service.lagging = True
        document = config.tracker(config.route(service), lookup=config.lookup(service))
        report = drill(onceward, document, "--wait", "50ms").expect(1).json
        assert "does not find the effect" in with_result(report, "failed")["no_fault"]
        assert list(with_result(report, "not_tested")) == CASES[1:] and len(service.writes) == 1

    def test_a_refusal_stops_it_and_is_shown_as_text_without_the_secret(
            self, onceward: Onceward, service: Service) -> None:
        route = config.route(service)
        route["http"]["headers"]["Authorization"] = "Bearer ${TOKEN}"
        onceward.env["TOKEN"] = "very-secret-token"
        service.on_write = lambda honest: Response(
            400, "a <b>\"no\" & \x1b[2J \uffff very-secret-token".encode())
        onceward.configure(sandbox(config.tracker(route, lookup=config.lookup(service))))
        text = onceward.run("drill", "tracker", "--junit", "drill.xml").expect(1).output
        [failure] = ElementTree.parse(onceward.folder / "drill.xml").iter("failure")
        for said in text, failure.attrib["message"]:
            assert '<b>"no" &' in said and "\x1b" not in said and "very-secret" not in said
        assert "The drill made nothing" in text and len(service.writes) == 1


class TestAKeyWithNoLookup:
    def test_one_result_for_each_key_passes(self, onceward: Onceward, service: Service) -> None:
        service.enforces_key = True
        document = config.tracker(config.route(service, contract=config.KEY_CONTRACT))
        report = drill(onceward, document).expect(0).json
        assert list(with_result(report, "passed")) == [*CASES, "key_contract"]
        assert {row["effects"] for row in report["cases"]} == {1}
        assert len(report["made"]) == len(service.effects) == 10 < len(service.writes)

    def test_a_key_that_is_ignored_fails(self, onceward: Onceward, service: Service) -> None:
        document = config.tracker(config.route(service, contract=config.KEY_CONTRACT))
        report = drill(onceward, document).expect(1).json
        assert list(with_result(report, "passed")) == ["no_fault", "failed_delivery",
                                                       "never_arrives"]
        assert "3 results for one key" in with_result(report, "failed")["key_contract"]
        assert len(report["made"]) == len(service.effects) == 18

    @pytest.mark.parametrize("result", [{}, {"absent": {"optional": "/absent"}}, {"kind": "/kind"},
                                        {"echo": "/key"}, {"ok": "/ok"}])
    def test_a_result_that_names_nothing_proves_nothing(self, onceward: Onceward, service: Service,
                                                        result: Json) -> None:
        route = config.route(service, contract=config.KEY_CONTRACT, result=result)
        route["http"]["json"].update(kind="the same for all", ok=True)
        report = drill(onceward, config.tracker(route)).expect(6).json
        assert set(with_result(report, "not_tested")) >= {*CASES[1:], "key_contract"}
        assert most_for_one_key(service) == 3

    def test_a_repeat_with_no_result_proves_nothing(self, onceward: Onceward,
                                                    service: Service) -> None:
        def conflict(honest: Honest) -> Response:
            answer = honest()
            is_second = [write.json for write in service.writes].count(service.writes[-1].json) == 2
            return json_response({}, 409) if is_second else answer

        service.enforces_key, service.on_write = True, conflict
        document = config.tracker(config.route(service, contract=config.KEY_CONTRACT))
        untested = with_result(drill(onceward, document).json, "not_tested")
        assert "not every write was answered" in untested["key_contract"]


class TestNotTested:
    def test_with_no_lookup_or_key_nothing_passes(self, onceward: Onceward,
                                                  service: Service) -> None:
        document = config.tracker(config.route(service, contract="natural"))
        report = drill(onceward, document, "--junit", "drill.xml").expect(6).json
        untested = with_result(report, "not_tested")
        assert not report["ok"] and list(untested) == [*CASES, "natural_contract"]
        assert all("it has no lookup" in reason for reason in untested.values())
        assert "the answers differ" in untested["natural_contract"]
        assert {row["effects"] for row in report["cases"]} == {None}
        assert {thing["duplicate"] for thing in report["made"]} == {False, None}
        skipped = ElementTree.parse(onceward.folder / "drill.xml").iter("skipped")
        assert len(list(skipped)) == len(untested)

    def test_a_repeat_that_is_throttled_proves_no_key(self, onceward: Onceward,
                                                      service: Service) -> None:
        def limit(honest: Honest) -> Response | None:
            is_repeat = service.writes[-1].json["key"] in [item["key"] for item in service.effects]
            return (refuse(429) if is_repeat else accept())(honest)

        service.on_write = limit
        route = config.route(service, contract=config.KEY_CONTRACT)
        report = drill(onceward, config.tracker(route, lookup=config.lookup(service))).expect(0)
        untested = with_result(report.json, "not_tested")
        assert list(untested) == ["late_commit", "key_contract"]
        assert "HTTP 429" in untested["key_contract"]

    def test_one_item_cannot_show_a_second_effect(self, onceward: Onceward,
                                                  service: Service) -> None:
        def by_key(honest: Honest) -> Response:
            found = [item for item in service.effects if item["key"] in service.reads[-1].path]
            return json_response(found[0]) if found else json_response({}, 404)

        service.on_read = by_key
        route = config.route(service, contract="natural", result={"kind": "/kind"})
        route["http"]["json"]["kind"] = "the same for all"
        lookup = {"http": {"url": service.url + "/keys/{{op.key}}"}, "result": {"kind": "/kind"}}
        report = drill(onceward, config.tracker(route, lookup=lookup)).expect(0).json
        untested = with_result(report, "not_tested")
        assert list(untested) == ["late_commit", "natural_contract"]
        assert "no `items`" in untested["natural_contract"] and most_for_one_key(service) == 2

    def test_a_lookup_that_is_denied_stops_it(self, onceward: Onceward, service: Service) -> None:
        service.on_read = refuse(403)
        document = config.tracker(config.route(service), lookup=config.lookup(service))
        untested = with_result(drill(onceward, document).expect(6).json, "not_tested")
        assert list(untested) == CASES and "HTTP 403" in untested["no_fault"]
        assert len(service.writes) == len(service.reads) == 1

    def test_an_interrupt_finishes_the_case_and_lists_what_was_made(self, onceward: Onceward,
                                                                    service: Service) -> None:
        onceward.configure(sandbox(config.tracker(config.route(service),
                                                  lookup=config.lookup(service))))
        hold = Hold()
        service.script(hold)
        process = onceward.start("drill", "tracker", "--json")
        hold.wait_for_request()
        process.signal(signal.SIGINT)
        hold.release()
        report = process.wait().expect(6).json
        assert list(with_result(report, "not_tested")) == CASES[1:]
        assert len(report["made"]) == len(service.effects) == 1
        assert not list(onceward.temporary.iterdir())


class TestRefusals:
    def test_a_destination_that_is_no_sandbox(self, onceward: Onceward, service: Service) -> None:
        onceward.configure(config.tracker(config.route(service), lookup=config.lookup(service)))
        assert "`sandbox: true`" in onceward.run("drill", "tracker").expect(2).stderr
        assert onceward.run("drill", "tracker.create", "--json", "--junit",
                            "drill.xml").expect(2).json["code"] == "invalid"
        assert not service.requests and not (onceward.folder / "drill.xml").exists()

    @pytest.mark.parametrize("words, said", [
        (["trackr"], 'did you mean "tracker"?'),
        (["tracker.craete"], 'did you mean "create"?'),
        (["tracker", "--content", "[]"], "must be a JSON object"),
        (["tracker", "--content", json.dumps({"title": "two\nlines"})], "does not suit"),
        (["tracker", "--wait", "soon"], "--wait takes"),
        (["tracker", "--junit", "missing/drill.xml"], "cannot write --junit"),
    ])
    def test_wrong_words_send_nothing(self, onceward: Onceward, service: Service, words: list[str],
                                      said: str) -> None:
        route = config.route(service)
        route["http"]["headers"]["Title"] = "{{content.title}}"
        onceward.configure(sandbox(config.tracker(route)))
        assert said in onceward.run("drill", *words).expect(2).stderr
        assert not service.requests

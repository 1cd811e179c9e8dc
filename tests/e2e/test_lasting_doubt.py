"""Doubt does not wear off: not with time, a new plan, a blind lookup or a death."""
import json
import signal
from pathlib import Path

import pytest

from support import Json, config
from support.program import Onceward
from support.service import Honest, Late, Service, commit_then_cut, commit_then_fail
from support.waiting import wait_for
from support.web import Response, json_response

ONCE: Json = {**config.IMPATIENT_RETRY, "attempts": 1}


def test_what_was_abandoned_holds_its_content_for_good(onceward: Onceward, service: Service,
                                                       clock_set: Json) -> None:
    onceward.configure(config.tracker(config.route(service)))
    service.script(commit_then_cut())
    onceward.send("a").expect(7)
    onceward.run("resolve", "a", "abandon", "--attempt", "1", "--note", "?").expect(5)
    onceward.env.update(clock_set(30 * 86400))
    onceward.run("prune", "--older-than", "1d").expect(0)
    assert onceward.send("b", content={"title": "a"}).expect(3).json["held_by"] == "a"
    onceward.send("b", "--distinct-from", "a", content={"title": "a"}).expect(0)


@pytest.mark.parametrize("change, is_resent", [("key", False), ("host", False), ("header", True)])
def test_a_key_covers_only_itself_at_its_origin(onceward: Onceward, service: Service, change: str,
                                                is_resent: bool) -> None:
    service.enforces_key = True
    route = config.route(service, contract=config.KEY_CONTRACT)
    onceward.configure(config.tracker(route, retry=ONCE))
    service.script(commit_then_cut())
    onceward.send("a").expect(7)
    other = service.second_entrance()
    route["http"]["headers"].update({"key": {"Idempotency-Key": "shop-{{op.key}}"},
                                     "header": {"Accept": "*/*"}}.get(change, {}))
    route["http"]["url"] = (other if change == "host" else service).url + "/items"
    onceward.configure(config.tracker(route, retry=ONCE))
    onceward.run("resume", "a").expect(7)
    onceward.run("retry", "a").expect(0 if is_resent else 7)
    assert (len(service.writes), other.writes, len(service.effects)) == (1 + is_resent, [], 1)


@pytest.mark.parametrize("page, changes, words", [
    ({"data": []}, {"match": {"/ref": {"contains": "{{content.ref}}"}}}, "no item could match"),
    ({"data": [{"id": 1}]}, {"paging": {"token": "/data/-1/id", "parameter": "a"}}, "cannot lead"),
    ({"data": [], "next_cursor": "c"}, {"paging": {"token": "/cursor", "parameter": "a"}},
     "next_cursor"),
    ({"data": [], "has_more": True}, {}, "has_more"),
])
def test_a_question_that_could_not_find_it_proves_nothing(
        onceward: Onceward, service: Service, page: Json, changes: Json, words: str) -> None:
    proving = {"items": "/data", "paging": "link", "absence_is_proof_after": "0s", **changes}
    onceward.configure(config.tracker(config.route(service), retry=config.IMPATIENT_RETRY,
                                      lookup=config.lookup(service, **proving)))
    service.on_write = commit_then_fail()
    service.on_read = lambda honest: json_response(page)
    record = onceward.send("a", content={"title": "a", "ref": ""}).expect(7).json
    assert words in record["summary"] and len(service.effects) == 1


@pytest.mark.parametrize("page_size, is_tested", [(1000, False), (1, True)])
def test_a_drill_says_whether_it_turned_a_page(onceward: Onceward, service: Service,
                                               page_size: int, is_tested: bool) -> None:
    service.page_size = page_size
    document = config.tracker(config.route(service), lookup=config.lookup(service))
    document["destinations"]["tracker"]["sandbox"] = True
    onceward.configure(document)
    summary = onceward.run("drill", "tracker", "--json").expect(0).json["summary"]
    assert ("Paging was not tested for create.create" not in summary) == is_tested


def is_alive(pid_file: Path) -> bool:
    stat = Path(f"/proc/{pid_file.read_text().strip()}/stat")
    return stat.exists() and ") Z" not in stat.read_text()


@pytest.mark.parametrize("prefix", [[], ["timeout", "100"]], ids=["plain", "in its own group"])
def test_a_command_and_its_children_die_with_onceward(onceward: Onceward,
                                                      prefix: list[str]) -> None:
    script = "trap '' TERM; sleep 100 & echo $! > child.new; mv child.new child; wait"
    onceward.configure(config.tracker({"name": "job", "exec": {"argv": [*prefix, "sh", "-c",
                                                                        script]}}))
    sender = onceward.start_send("a")
    child = onceward.folder / "child"
    wait_for(child.exists, "the command")
    assert is_alive(child)
    sender.signal(signal.SIGKILL)
    wait_for(lambda: not is_alive(child), "its end")


def test_a_version_is_checked_again_after_an_older_ones_time_out(onceward: Onceward,
                                                                 service: Service) -> None:
    check = {"readback": {"http": {"url": service.url + "/page"},
                          "expect": {"/title": "{{content.title}}"}}}
    onceward.configure(config.tracker(config.route(service, contract="natural"),
                                      per_subject="latest", verify=check))

    def latest(honest: Honest) -> Response:
        return json_response(service.effects[-1])

    service.on_read = latest
    service.script(late := Late())
    for id in "v1", "v2":
        onceward.send(id, "--subject", "page").expect(0)
    server = onceward.serve()
    late.land()
    wait_for(lambda: not server.record("v2")["complete"], "the check that nobody asked for")
    assert len(service.writes) == 3
    reasons = [json.loads(line).get("reason") for line in server.stop().stderr.splitlines()]
    assert "lapsed" in reasons


def test_a_clock_that_is_set_forward_proves_no_absence(onceward: Onceward, service: Service,
                                                       clock_set: Json) -> None:
    lookup = config.lookup(service, paging="link", absence_is_proof_after="30m")
    onceward.configure(config.tracker(config.route(service), lookup=lookup,
                                      retry=config.IMPATIENT_RETRY))
    service.script(Late())
    onceward.send("a").expect(7)
    onceward.run("resume", "a", env=clock_set(3600)).expect(7)
    assert len(service.writes) == 1


def test_a_clock_that_is_set_back_keeps_no_key_alive(onceward: Onceward, service: Service,
                                                     clock_set: Json) -> None:
    contract = {"key": {"scope": "tracker", "lifetime": "30m"}}
    onceward.configure(config.tracker(config.route(service, contract=contract), retry=ONCE))
    service.script(commit_then_cut())
    onceward.send("a").expect(7)
    onceward.run("resume", "a", "--wait", "1s", env=clock_set(-3600)).expect(7)
    assert len(service.writes) == 1
    onceward.run("resume", "a").expect(0)

"""Notices, counted where they arrive."""
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import Json, config
from support.assistant import Assistant
from support.notices import CONSOLE, notices, telling, told, wait_for_notices
from support.people import Caller, callers, expect
from support.ports import Ports
from support.program import Onceward
from support.service import Hold, Service, commit_then_cut, cut, refuse
from support.waiting import wait_for
from support.web import fetch
from vendors.slack import CHANNEL, TOKEN, Slack


def test_a_command_tells_of_each_concern_with_no_server(onceward: Onceward, service: Service,
                                                        pager: Service) -> None:
    onceward.configure(telling(pager, config.tracker(config.route(service))))
    service.script(cut(), refuse(400), refuse(403), *[refuse(429)] * 3)
    for id, status in ("lost", 7), ("wrong", 5), ("barred", 4), ("slow", 6), ("fine", 0):
        onceward.send(id).expect(status)
    onceward.run("cancel", "slow").expect(5)
    onceward.run("resolve", "lost", "abandon", "--attempt", "1", "--note", "no log").expect(5)

    assert told(pager) == [("barred", "denied"), ("lost", "abandoned"), ("lost", "unknown"),
                           ("slow", "paused"), ("wrong", "failed")]
    first = pager.effects[0]
    assert first["subject"] == "Outcome unknown: lost (tracker)"
    assert first["link"] == f"{CONSOLE}/#/operations/lost?caller=local"
    assert first["link"] in first["text"] and "may or may not have been applied" in first["text"]


def test_duplicates_are_told_of(onceward: Onceward, service: Service, pager: Service) -> None:
    onceward.configure(telling(pager, config.tracker(config.route(service),
                                                     lookup=config.lookup(service))))
    service.script(lambda honest: commit_then_cut()(lambda: [honest(), honest()][0]))
    onceward.send("twice").expect(0)
    onceward.run("acknowledge", "twice").expect(0)
    assert told(pager) == [("twice", "duplicates")]


def test_repeats_restarts_and_a_second_node_tell_nothing_again(
        onceward: Onceward, service: Service, pager: Service) -> None:
    onceward.configure(telling(pager, config.tracker(
        config.route(service), lookup=config.lookup(service),
        retry={**config.QUICK_RETRY, "patience": "50ms"})))
    service.on_write = cut()
    nodes = onceward.serve(), onceward.serve()
    with ThreadPoolExecutor() as pool:
        puts = [pool.submit(node.put, "a") for node in nodes * 3]
        assert {put.result().status for put in puts} == {202}
    wait_for_notices(onceward)
    nodes[0].restart()
    for node in nodes:
        assert node.put("a").json["needs_operator"]
    assert len(notices(onceward)) == 1 and told(pager) == [("a", "unknown")]

    nodes[1].act("a", "resolve", {"outcome": "not_applied", "attempt": 1, "note": "not there"})
    wait_for_notices(onceward)
    assert told(pager) == [("a", "unknown")] * 2, "doubt after a decision is news"


def test_a_notice_in_doubt_is_not_repeated_and_stops_no_other(
        onceward: Onceward, service: Service, pager: Service) -> None:
    onceward.configure(telling(pager, config.tracker(config.route(service))))
    service.on_write = refuse(400)
    hold = Hold()
    pager.script(hold)
    server = onceward.serve()
    server.put("a")
    hold.wait_for_request()
    server.restart()
    hold.release()
    wait_for(lambda: bool(notices(onceward)[0]["needs_operator"]), "the notice to be given up")
    server.put("b")
    wait_for(lambda: bool(notices(onceward)[0]["complete"]), "the second notice")
    assert [each["state"] for each in notices(onceward)] == ["delivery_started", "unknown"]
    assert told(pager) == [("a", "failed"), ("b", "failed")]


def test_a_failing_notice_makes_no_more(onceward: Onceward, service: Service,
                                        pager: Service) -> None:
    onceward.configure(telling(pager, config.tracker(config.route(service))))
    service.on_write = refuse(400)
    pager.script(refuse(400), refuse(403), *[refuse(429)] * 3)
    for id in "abc":
        onceward.send(id).expect(5)
    assert [each["state"] for each in notices(onceward)] == ["queued", "denied", "failed"]
    assert len(pager.writes) == 5


def test_serve_sends_what_a_dead_process_left(onceward: Onceward, service: Service,
                                              pager: Service) -> None:
    document = telling(pager, config.tracker(config.route(service)))
    onceward.configure({**document, "retry": {"first_delay": "1h", "max_delay": "1h"}})
    service.script(refuse(400))
    pager.script(refuse(429))
    command = onceward.start_send("a")
    wait_for(lambda: pager.writes and notices(onceward)[0]["state"] == "queued", "the first try")
    command.kill()
    onceward.configure(document)
    onceward.serve()
    wait_for_notices(onceward)
    assert told(pager) == [("a", "failed")]


def test_each_audience_hears_what_it_asked_for(onceward: Onceward, service: Service,
                                               pager: Service) -> None:
    document = telling(pager, config.tracker(config.route(service)), about=["unknown", "denied"],
                       content={"room": "ops"})
    document["notices"]["editors"] = {"to": "pager.send", "about": "approval"}
    document["destinations"]["tracker"]["approval"] = {"expires": "1h"}
    del document["console_url"]
    onceward.configure({**document, "callers": callers()})
    server = onceward.serve()
    expect(Caller(server, "bot").put("a", subject="x\r\nBcc: y"), 202, state="awaiting_approval")
    wait_for(lambda: pager.effects, "the first notice")
    expect(Caller(server, "editor").act("a", "reject"), 424)
    wait_for_notices(onceward)
    assert [(each["reason"], each.get("room")) for each in pager.effects] == [
        ("approval", None), ("denied", "ops")]
    assert pager.effects[0]["link"] == f"{server.url}/#/operations/a?caller=bot"
    assert len(pager.effects[0]["subject"].splitlines()) == 1
    assert Caller(server, "bot").listed() == ["a"]


def test_a_flood_is_cut_short_and_drowns_no_other_concern(onceward: Onceward, service: Service,
                                                          pager: Service) -> None:
    onceward.configure(telling(pager, config.tracker(config.route(service)), per_hour=2))
    service.script(*[refuse(400)] * 4, cut())
    server = onceward.serve()
    for id in "abcde":
        server.put(id)
    wait_for_notices(onceward)
    assert told(pager) == [("a", "failed"), ("b", "failed"), ("e", "unknown")]
    assert [each["operation"]["id"] for each in pager.effects if "limit" in each["text"]] == ["b"]
    assert 'withheld_total{destination="tracker"} 2\n' in server.get("/metrics").text
    assert server.process.stderr.count('"notice_withheld"') == 2


def test_the_proxy_tells_of_doubt_but_not_of_ordinary_refusals(
        onceward: Onceward, service: Service, pager: Service) -> None:
    onceward.configure(telling(pager, config.document({})))
    service.script(refuse(400), refuse(401), cut())
    proxy = onceward.proxy(service.url)
    assert [fetch("POST", proxy.url, {}, {"Idempotency-Key": key}).status
            for key in "abccd"] == [400, 401, 504, 409, 201]
    wait_for_notices(onceward)
    assert told(pager) == [("c", "unknown")]


def test_wrap_tells_of_a_call_whose_server_died(onceward: Onceward, assistant: Assistant,
                                                pager: Service) -> None:
    onceward.configure(telling(pager, config.document({})))
    client = assistant.wrap()
    for _ in range(2):
        assert client.call("add", text="milk", then="die")["isError"]
    wait_for_notices(onceward)
    assert [reason for _, reason in told(pager)] == ["unknown"]


def test_slack_gets_the_link_once_and_a_subject_as_text(onceward: Onceward, service: Service,
                                                        ports: Ports) -> None:
    slack = ports.enter_context(Slack(ports))
    document = config.tracker(config.route(service))
    document["destinations"]["chat"] = {
        "recipe": "slack", "with": {"url": slack.url, "token": TOKEN, "channel": CHANNEL}}
    onceward.configure({**document, "console_url": CONSOLE, "notices": {"ops": {"to": "chat"}}})
    service.script(cut())
    slack.script(commit_then_cut())
    onceward.serve().put("a", subject="<!channel>")
    wait_for_notices(onceward)
    [message] = slack.effects
    assert f"{CONSOLE}/#/operations/a?caller=local" in message["text"]
    assert "&lt;!channel&gt;" in message["text"]


@pytest.mark.parametrize("changes, complaint", [
    ({"notices": {"ops": {"to": "pagr"}}}, 'did you mean "pager"'),
    ({"notices": {"to": "pager"}}, "{ops: {to: DESTINATION}}"),
    ({"notices": {"ops": {"to": "pager", "about": ["unkown"]}}}, 'did you mean "unknown"'),
    ({"notices": {"ops": {"to": "mail"}}}, "content.to"),
    ({"notices": {"ops": {"to": "guarded"}}}, "needs approval"),
    ({"notices": {"ops": {"to": "pager", "content": {"key": "hunter2-x"}}}}, "holds a credential"),
    ({"console_url": "onceward.example"}, "console_url"),
    ({"callers": {"onceward": {"token": "0123456789"}}}, "choose another"),
])
def test_notices_that_could_not_work_are_refused_at_once(onceward: Onceward, service: Service,
                                                         changes: Json, complaint: str) -> None:
    hook = {"recipe": "webhook", "with": {"url": service.url, "token": "hunter2-x"}}
    mail = {"recipe": "smtp", "with": {"url": f"smtp://{service.url.partition('//')[2]}",
                                       "from": "onceward@example.com"}}
    onceward.configure(config.document(
        {"pager": hook, "mail": mail, "guarded": {**hook, "approval": {"expires": "1h"}}},
        **changes))
    detail = onceward.run("list", "--json").expect(2).json["detail"]
    assert complaint in detail and "onceward.yaml:" in detail

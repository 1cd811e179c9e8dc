"""Notices of completion, counted where they arrive."""
import time
from datetime import datetime, timezone

import pytest
import yaml

from support import Json, config
from support.articles import article
from support.notices import notices, telling, told, wait_for_notices
from support.ports import Ports
from support.program import ROOT, Onceward
from support.service import Hold, Service, refuse
from support.waiting import wait_for
from support.web import fetch
from support.website import Website
from vendors.slack import CHANNEL, TOKEN, Slack


def announcing(pager: Service, document: Json, **changes: Json) -> Json:
    return telling(pager, document, **{"about": "complete", **changes})


def publish(onceward: Onceward, body: str, *options: str, front: str = "") -> Json:
    onceward.write("tides.md", article(body, front))
    return onceward.run("publish", "tides.md", "--to", "blog", "--json", *options).json


def test_the_manuals_three_lines_announce_an_article_once(onceward: Onceward, ports: Ports) -> None:
    manual = (ROOT / "docs/running.md").read_text().partition("### Announcing")[2]
    lines = manual.split("```")[1].removeprefix("yaml\n")
    slack = ports.enter_context(Slack(ports))
    chat = {"recipe": "slack", "with": {"url": slack.url, "token": TOKEN, "channel": CHANNEL}}
    onceward.configure(config.document({"blog": config.site(ports), "chat": chat},
                                       **yaml.safe_load(lines)))
    record = publish(onceward, "High water is at ten.")
    assert [each["text"] for each in slack.effects] == [
        f"New: Tide tables <{record['result']['url']}>"]

    assert publish(onceward, "High water is at ten.")["replayed"]
    onceward.run("recheck", record["id"]).expect(0)
    assert publish(onceward, "High water is at noon.")["complete"]
    onceward.run("prune", "--older-than", "0").expect(0)
    onceward.run("release", "blog", "tides").expect(0)
    assert publish(onceward, "High water is at one.")["complete"]
    assert len(slack.effects) == len(notices(onceward)) == 1


def test_a_correction_is_news_only_to_those_who_ask(onceward: Onceward, ports: Ports,
                                                    pager: Service) -> None:
    document = config.document({"blog": config.site(ports)})
    onceward.configure(document)
    assert publish(onceward, "Ten.", "--id", "v1")["complete"]
    document = announcing(pager, document)
    document["notices"]["index"] = {"to": "pager", "about": "complete", "every_version": True,
                                    "content": {"for": "index"}}
    onceward.configure(document)
    for id in "v2", "v3":
        assert publish(onceward, f"As of {id}.", "--id", id)["complete"]
    assert [(each["operation"]["id"], each.get("for")) for each in pager.effects] == [
        ("v2", "index"), ("v3", "index")]


def test_a_scheduled_article_is_announced_when_it_appears(
        onceward: Onceward, service: Service, website: Website, pager: Service) -> None:
    url = website.publish("tides", "Tides", "<p>Ten.</p>")
    verify = {"article": {"url": url, "not_before": "{{content.date}}"}}
    onceward.configure(announcing(pager, config.tracker(config.route(service), verify=verify)))
    server = onceward.serve()
    soon = datetime.fromtimestamp(int(time.time()) + 2, timezone.utc).isoformat()
    for id, date in ("later", "2099-01-01T00:00:00Z"), ("soon", soon):
        server.put(id, {"title": "Tides", "markdown": "Ten.", "date": date}, wait=0)
    wait_for(lambda: server.record("later")["checks"] and pager.effects, "one to appear")
    assert told(pager) == [("soon", "complete")] and len(notices(onceward)) == 1


def test_an_article_is_announced_only_once_verified(
        onceward: Onceward, service: Service, website: Website, pager: Service) -> None:
    url = website.publish("tides", "Tides", "<p>Ten.</p>")
    website.put("/tides/", "<title>Tides</title><h1>Tides</h1><article><p>Ten.</p></article>")
    document = config.tracker(config.route(service), verify={"article": {"url": url}})
    document = announcing(pager, document)
    document["notices"]["lax"] = {"to": "pager", "about": "complete", "reached": "confirmed"}
    onceward.configure(document)
    sent = onceward.send("a", content={"title": "Tides", "markdown": "Ten."}).expect(0)
    assert "no notice goes to ops: it is complete, but only confirmed" in sent.stderr
    assert [each["operation"]["state"] for each in pager.effects] == ["confirmed"]

    for body in "Ten.", "Gone.", "Ten.":
        website.publish("tides", "Tides", f"<p>{body}</p>")
        assert onceward.run("recheck", "a", "--json").json["complete"] == (body == "Ten.")
        document["notices"]["late"] = {"to": "pager", "about": "complete"}
        onceward.configure(document)
    assert [each["operation"]["state"] for each in pager.effects] == [
        "confirmed", "publicly_verified"]


def test_each_completion_asked_for_is_told_and_no_other(onceward: Onceward, service: Service,
                                                        pager: Service) -> None:
    step = config.step(config.route(service))
    document = config.document({"tracker": {"intents": {"a": {"steps": [step]},
                                                        "b": {"steps": [step]}}}},
                               proxy={"relay": {}})
    onceward.configure(announcing(pager, document, of=["tracker.a", "pager", "relay"]))
    server = onceward.serve()
    service.script(refuse(400))
    ids = [f"n{number:02}" for number in range(35)]
    for id in ids:
        server.put(id, intent="a", subject="same")
    server.act(ids[0], "retry")
    server.put("other", intent="b")
    proxy = onceward.proxy(service.url, "--name", "relay")
    for _ in range(2):
        assert fetch("POST", proxy.url, {}, {"Idempotency-Key": "relayed"}).status == 201
    wait_for_notices(onceward)
    assert told(pager) == [(id, "complete") for id in [*ids, "relayed"]]
    for each in pager.effects[:3]:
        assert each["operation"]["result"] == server.record(each["operation"]["id"])["result"]
    assert "complete" not in server.process.stderr + server.get("/metrics").text


def test_a_missing_field_is_told_of(onceward: Onceward, service: Service, pager: Service) -> None:
    onceward.configure(announcing(pager, config.tracker(config.route(service)), content={
        "text": "At {{result.link}}", "item": "{{result.url}}", "extra": "{{result.extra?}}"}))
    sent = onceward.send("a").expect(0)
    [notice] = pager.effects
    assert notice["item"] == sent.json["result"]["url"] and "extra" not in notice
    assert notice["unfilled"] == {"text": "result.link is missing"}
    assert "result.link is missing" in notice["text"] and "result.link is missing" in sent.stderr


def test_a_crash_does_not_repeat_it(onceward: Onceward, service: Service, pager: Service) -> None:
    onceward.configure(announcing(pager, config.tracker(config.route(service))))
    hold = Hold()
    pager.script(hold)
    server = onceward.serve()
    server.put("a")
    hold.wait_for_request()
    server.restart()
    hold.release()
    assert server.put("a").json["replayed"]
    wait_for(lambda: notices(onceward)[0]["needs_operator"] and pager.effects, "the doubt")
    assert told(pager) == [("a", "complete")] and len(notices(onceward)) == 1


def test_a_restore_does_not_repeat_it(onceward: Onceward, service: Service, pager: Service) -> None:
    document = announcing(pager, config.tracker(config.route(service),
                                                lookup=config.lookup(service)))
    onceward.configure(document)
    service.script(*[refuse(429)] * 3)
    onceward.send("a").expect(6)
    onceward.run("backup", "backup.db").expect(0)
    onceward.send("a").expect(0)
    onceward.configure({**document, "ledger": "restored.db"})
    onceward.run("restore", "backup.db").expect(0)
    onceward.run("restore", "--confirm").expect(0)
    for id in "ab":
        onceward.send(id).expect(0)
    assert told(pager) == [("a", "complete"), ("b", "complete")]
    assert [(each["state"], each["needs_operator"]) for each in notices(onceward)] == [
        ("delivery_started", False), ("unknown", True)]


@pytest.mark.parametrize("changes, complaint", [
    ({"of": "trackr"}, 'did you mean "tracker"'),
    ({"of": ["tracker.crate"]}, 'did you mean "create"'),
    ({"reached": "verified"}, "publicly_verified"),
    ({"about": "failed", "every_version": True}, "needs `about: complete`"),
    ({"content": {"text": "{{reslt.url}}"}}, 'did you mean "result.url"'),
    ({"content": {"text": "{{article.html}}"}}, "has no value in a notice"),
])
def test_a_mistake_is_refused_at_once(onceward: Onceward, service: Service, changes: Json,
                                      complaint: str) -> None:
    onceward.configure(announcing(service, config.tracker(config.route(service)), **changes))
    assert complaint in onceward.run("list", "--json").expect(2).json["detail"]

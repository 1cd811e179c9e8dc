"""What a person is shown before deciding: the review, the inbox and the destinations."""
import re

import pytest

from support import Json, config
from support.people import Caller, callers, expect, token_of
from support.program import Onceward
from support.service import Hold, Service, cut, refuse
from support.website import Website

SECRET = "s3cret-of-the-tracker"


def configure(onceward: Onceward, service: Service, **changes: Json) -> None:
    create = config.route(service)
    create["http"]["headers"]["Authorization"] = f"Bearer {SECRET}"
    label = {"name": "api", "http": {"url": service.url + "/items/{{result.id}}/labels"}}
    guarded = config.destination(config.step(create), config.step(label, name="label"),
                                 per_subject="latest")
    plain = config.destination(config.step(config.route(service), lookup=config.lookup(service)))
    onceward.configure(config.document(
        {"tracker": {**guarded, "approval": {"expires": "1h"}, "target": service.url},
         "plain": plain},
        retry=config.IMPATIENT_RETRY, **changes))


def submit(onceward: Onceward, id: str, **content: Json) -> str:
    sent = onceward.send(id, "--subject", "page", content={"title": "Prices", **content})
    return str(sent.expect(6).json["version"])


def test_the_review_shows_the_request_that_is_then_sent(onceward: Onceward,
                                                        service: Service) -> None:
    configure(onceward, service)
    version = submit(onceward, "a", count=2**63 - 1)
    shown = onceward.run("review", "a").expect(0).stdout
    for part in (version, "│ Prices", f"= {2**63 - 1}", "/items/{{result.id}}/labels",
                 "No earlier version", f"onceward approve a --version {version}"):
        assert part in shown
    document = onceward.run("review", "a", "--json").expect(0)
    assert SECRET not in shown + document.stdout and not service.requests

    request = document.json["plan"]["steps"][0]["routes"][0]["request"]
    onceward.run("approve", "a", "--version", version).expect(0)
    assert request["url"] == service.url + service.writes[0].path
    assert request["json"].items() <= service.effects[0].items() and len(request["json"]) == 2


def test_a_reviewer_who_names_no_caller_is_told_whose_it_is(onceward: Onceward,
                                                            service: Service) -> None:
    configure(onceward, service, callers=callers())
    onceward.send("a", "--subject", "page", "--caller", "bot").expect(6)
    assert "but bot has" in onceward.run("review", "a", "--json").expect(2).json["detail"]
    stranger = Caller(onceward.serve(), "other")
    assert "bot" not in expect(stranger.get("/v1/operations/a"), 404)["detail"]


def test_the_difference_is_from_the_last_published_version(onceward: Onceward,
                                                           service: Service) -> None:
    configure(onceward, service)
    same = "".join(f"Line {number}.\n" for number in range(20))
    onceward.run("approve", "live", "--version",
                 submit(onceward, "live", text=same + "It costs 5.\n", tags=["a"])).expect(0)
    submit(onceward, "refused", text="It is free.\n")
    onceward.run("reject", "refused").expect(4)
    submit(onceward, "new", text=same + "It costs 7.\n")
    shown = onceward.run("review", "new").expect(0).stdout.partition("Difference from live")[2]
    assert re.findall(r"^    ([-+…] .*)", shown, re.MULTILINE) == [
        "… 16 lines are the same", "- It costs 5.", "+ It costs 7.", '- ["a"]']


def test_past_a_limit_changed_fields_are_shown_as_replaced(onceward: Onceward,
                                                           service: Service) -> None:
    configure(onceward, service)
    names = [f"field{number}" for number in range(33)]
    onceward.run("approve", "live", "--version",
                 submit(onceward, "live", **dict.fromkeys(names, "same\nold\n"))).expect(0)
    submit(onceward, "new", **dict.fromkeys(names, "same\nnew\n"))
    fields = onceward.run("review", "new", "--json").expect(0).json["previous"]["difference"]
    assert [[run["text"] for run in field["runs"]] for field in fields[31:]] == [
        ["same\n", "old\n", "new\n"], ["same\nold\n", "same\nnew\n"]]


def test_nothing_in_the_content_is_hidden_from_the_reviewer(onceward: Onceward,
                                                            service: Service) -> None:
    configure(onceward, service)
    long = "x" * 100_000 + "END"
    submit(onceward, "a", text=f"pay \u202e01\u200b\r\x1b[2K\n  version   forged\n{long}")
    shown = onceward.run("review", "a").expect(0).stdout
    assert "│ pay <U+202E>01<U+200B><U+000D><U+001B>[2K\n    │   version   forged\n" in shown
    assert long in shown


def test_only_a_role_is_shown_the_configuration(onceward: Onceward, service: Service) -> None:
    configure(onceward, service, callers=callers())
    server = onceward.serve()
    bot, other, editor = (Caller(server, name) for name in ("bot", "other", "editor"))
    bot.put("a", subject="page")
    expect(other.get("/v1/operations/a/review?caller=bot"), 403)
    expect(other.get("/v1/inbox"), 200, total=0, operations=[])
    expect(editor.get("/v1/inbox"), 200, total=1)
    expect(editor.get("/v1/session"), 200, caller="editor", roles=["approver"])
    for target in "/v1/operations/a/review?caller=bot", "/v1/destinations":
        assert service.url not in bot.get(target).text
        assert service.url in editor.get(target).text and SECRET not in editor.get(target).text
    assert [each["name"] for each in bot.get("/v1/destinations").json["destinations"]] == [
        "tracker"]
    shown = onceward.run("review", "a", "--caller", "bot", "--server", server.url,
                         env={"ONCEWARD_TOKEN": token_of("editor")}).expect(0).stdout
    assert "onceward approve a --caller bot --version" in shown


def test_a_decision_on_an_old_revision_is_refused(onceward: Onceward, service: Service) -> None:
    configure(onceward, service, callers=callers())
    server = onceward.serve()
    bot, editor, ops = (Caller(server, name) for name in ("bot", "editor", "ops"))
    version = bot.put("a", subject="page").json["version"]
    seen = editor.get("/v1/operations/a/review?caller=bot").json["revision"]
    editor.act("a", "reject")
    expect(ops.act("a", "retry"), 202, state="awaiting_approval")
    expect(editor.act("a", "approve", {"version": version, "revision": seen}), 409,
           code="wrong_state")
    assert not service.requests


def test_looking_in_vain_leaves_a_view_fresh(onceward: Onceward, service: Service) -> None:
    configure(onceward, service)
    server = onceward.serve()
    service.script(cut())
    server.put("a", destination="plain")
    review = server.get("/v1/operations/a/review").json
    assert review["step_in_doubt"] == "create" and not review["actions"]["resolve"]["allowed"]
    server.act("a", "resume")
    assert len(server.get("/v1/operations/a/evidence").json["evidence"]) > len(review["evidence"])
    expect(server.act("a", "resolve", {"outcome": "not_applied", "attempt": 1, "note": "no",
                                       "revision": review["revision"]}), 200)
    assert len(service.effects) == 1


def test_the_inbox_is_oldest_first_in_pages(onceward: Onceward, service: Service) -> None:
    configure(onceward, service, callers=callers())
    server = onceward.serve()
    other, ops = Caller(server, "other"), Caller(server, "ops")
    service.script(refuse(403))
    expect(other.put("denied", destination="plain"), 424)
    for id in "abc":
        other.put(id, subject=id)
    first = expect(ops.get("/v1/inbox?limit=2"), 200, total=3)
    rest = expect(ops.get(f"/v1/inbox?after={first['next']}"), 200, next=None)
    assert [each["id"] for each in first["operations"] + rest["operations"]] == ["a", "b", "c"]
    assert ops.listed("search=den&intent=create") == ["denied"]
    [plain] = ops.get("/v1/destinations").json["destinations"][1]["intents"]
    assert [each["state"] for each in plain["recent"]] == ["denied"]
    assert [(each["scope"][:7], each["id"]) for each in plain["denials"]] == [
        ("", "denied"), ("sha256:", "denied")]


def test_the_printed_link_signs_in_until_the_server_stops(onceward: Onceward,
                                                          service: Service) -> None:
    configure(onceward, service)
    server = onceward.serve()
    token = server.process.stdout.strip().removeprefix(f"The console: {server.url}/#token=")
    expect(server.get("/v1/session"), 200, roles=[])
    expect(server.request("GET", "/v1/session", token=token), 200, roles=["approver", "operator"])
    assert token not in server.process.stderr and server.token not in server.process.stdout
    server.restart()
    expect(server.request("GET", "/v1/session", token=token), 401)


def test_acknowledged_duplicates_leave_the_inbox(onceward: Onceward, service: Service) -> None:
    configure(onceward, service)
    server = onceward.serve()
    server.put("single", destination="plain")
    onceward.run("acknowledge", "single").expect(3)
    service.script(held := Hold(then=cut()))
    server.put("a", destination="plain", wait=0)
    held.wait_for_request()
    service.add(service.effects[-1])
    held.release()
    assert server.wait_for_state("a", "saved")["needs_operator"]
    expect(server.get("/v1/inbox"), 200, total=1)
    expect(server.request("POST", "/v1/operations/a/acknowledge"), 403)
    record = onceward.run("acknowledge", "a", "--note", "closed 3", "--json").expect(0).json
    assert len(record["duplicates"]) == 1 and not record["needs_operator"]
    expect(server.get("/v1/inbox"), 200, total=0)
    onceward.run("prune", "--older-than", "0s").expect(0)
    assert not expect(server.get("/v1/operations/a/review"), 200, content=None)["operation"][
        "needs_operator"]


@pytest.mark.parametrize(("html", "sides"), [
    ("<p>Uno.<p>Two.<p>Three.", {"reviewed": "One.", "served": "Uno."}),
    ("<p>One.<p>Due.<p>Three.", {"reviewed": "Two.", "served": "Due."}),
    ("<p>One.<p>Two.<p>Tre.", {"reviewed": "Three.", "served": "Tre."}),
    ("<p>One.<p>Buy!<p>Two.<p>Three.", {"reviewed": "Two.", "served": "Buy!"}),
    ("<p>Two.<p>Three.", {"reviewed": "One."}),
    ("<p>One.<p>Three.", {"reviewed": "Two."}),
    ("<p>One.<p>Two.", {"reviewed": "Three."}),
    ("<p>One.<p>Two.<p>Three.<p>Old.", {"served": "Old."}),
    ("<p>One.<p>Two.<p>Three.", {}),
])
def test_a_failed_body_check_has_both_blocks(onceward: Onceward, website: Website, html: str,
                                             sides: Json) -> None:
    onceward.write("new.md", "# Post\n\nOne.\n\nTwo.\n\nThree.\n")
    onceward.write("old.md", "# Post\n\nOld.\n")
    checks = onceward.run("verify", "new.md", "--previous", "old.md", "--json", "--url",
                          website.publish("post", "Post", html)).json["checks"]
    assert {side: checks[1][side] for side in ("reviewed", "served") if side in checks[1]} == sides


def test_a_recipes_review_has_its_preliminaries_and_no_password(onceward: Onceward,
                                                                service: Service) -> None:
    onceward.configure(config.document({"blog": {
        "recipe": "wordpress", "approval": {"expires": "1h"},
        "with": {"url": service.url, "user": "bot", "password": SECRET}}}))
    onceward.write("post.md", "---\ntitle: Hello\ntags: [news]\n---\nText.\n")
    onceward.run("publish", "post.md", "--id", "a").expect(6)
    shown = onceward.run("review", "a").expect(0).stdout
    assert re.search(r"may first .*POST.*/wp/v2/tags", shown) and '"status":"draft"' in shown
    assert SECRET not in shown and "onceward review" not in shown and not service.requests

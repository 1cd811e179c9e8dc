"""Conditions at work, the lines that errors name, and the plans that releases have recorded."""
import re

import pytest

from support import Json, config
from support.program import Onceward
from support.service import Service, commit_then_cut

NOWHERE = "http://127.0.0.1:9"  # Each of these operations waits for approval.


@pytest.mark.parametrize("content, status", [
    ({"amount": 100}, 0), ({"amount": "101", "tags": ["checked"]}, 0), ({}, 0),
    ({"amount": 101}, 5), ({"amount": "lots"}, 2)])
def test_a_guard_compares(onceward: Onceward, service: Service, content: Json, status: int) -> None:
    onceward.configure(config.tracker(config.route(service, before=[
        {"if": "{{content.amount > 100 and 'checked' not in content.tags}}", "refuse": "much"}])))
    onceward.send("first", content={"title": "a", **content}).expect(status)
    assert len(service.effects) == (status == 0)


def test_a_match_bounds_and_excludes(onceward: Onceward, service: Service) -> None:
    items: list[Json] = [{"size": 1}, {"size": 10}, {"size": "lots"},
                         {"size": 9, "state": "closed"}, {"size": "2"}, {"size": 2, "age": 4}]
    for fields in items:
        service.add({"age": 3, **fields})
    onceward.configure(config.tracker(config.route(service), lookup=config.lookup(service, match={
        "/size": {"at_least": 2}, "/age": {"at_most": 3}, "/id": {"not": 2},
        "/state": {"not": {"one_of": ["closed"]}}})))
    service.script(commit_then_cut())
    assert onceward.send("first").expect(0).json["result"]["id"] == 5


RECIPE = """\
let:
  reads: [{exec: {argv: [a]}}]
  text: words
intents:
  i:
    steps:
      - name: s
        routes: [{name: r, exec: {argv: [a]}}]
        lookup:
          exec: {argv: [a]}
          """


@pytest.mark.parametrize("line, complaint", [('before: "{{let.reads}}"', 'unknown key "before"'),
                                             ('match: "{{let.text}}"', "expected a mapping")])
def test_an_error_names_the_line_that_misuses_a_part(onceward: Onceward, line: str,
                                                     complaint: str) -> None:
    onceward.write("own.yaml", RECIPE + line)
    onceward.configure({"destinations": {"tracker": {"recipe": "own.yaml"}}})
    detail = onceward.send("first").expect(2).json["detail"]
    assert "own.yaml:11:" in detail and complaint in detail


def plan_of(onceward: Onceward, destination: Json, content: Json, *options: str) -> str:
    onceward.configure({"destinations": {"tracker": {**destination, "approval": {}}}})
    onceward.send("first", *options, content=content).expect(6)
    return str(re.findall(r'"plan":"(\w{16})', onceward.run("export").stdout)[0])


def spelling(*values: str, **step: Json) -> Json:
    route = {"name": "r", "http": {"url": NOWHERE, "json": list(values)}, **step.pop("route", {})}
    return config.destination(config.step(route, **step))


def looking(**lookup: Json) -> Json:
    return spelling(lookup={"http": {"url": NOWHERE}, "items": "", **lookup})


CONTENT = {"a": "b", "a b": 1, "date": "2026-03-04", "mail": "a@b.example", "list": [{"id": "b"}]}
SPELLINGS = {
    "names": spelling("{{op.id}} {{op.caller}} {{op.destination}} {{op.intent}} {{op.subject?}}",
                      "{{ op.version }}{{op.created_at}}{{op.key}}", "{{content}}", "{{'{{'}}",
                      "{{content.list.0.id}}", "{{content.a b}}", "{{content.x?}}", "{{last.a?}}"),
    "filters": spelling(
        "{{content.a | text | json | percent | html | shell | trim | lower | entities '[]'}}",
        "{{content.a|replace 'a' op.id|at_most '255'|list}}", "{{content.mail | domain}}",
        "{{content.date | time | utc | is_future}}", "{{content.x | or content.y | or 'if'}}",
        "{{content.a? | is 'a == b' | pick content.a \"(\"}}", "{{content.a | matches 'a|b'}}"),
    "later filters": spelling(
        "{{content.a | cut '<' '>' | sha256 | within content.a}}", "{{content | without 'a b'}}",
        "{{content.list? | where 'id' content.a | pluck 'id' | first}}",
        "{{content.list? | lacking 'id' content.a}}"),
    "guards": spelling(route={"before": [
        {"each": "{{content.a | list}}", "http": {"url": NOWHERE + "/{{item}}"},
         "result": {"a": "/a", "b": {"optional": "/b"}, "c": {"first_of": ["/c"]},
                    "d": {"digest": ["/d"]}}},
        {"if": "{{last.a?}}", "unless": ["{{read.a | is last.a}}"], "refuse": "no"}]}),
    "form": spelling(route={"http": {"url": NOWHERE, "form": {
        "a": 1, "b[]": "{{content.a}}", "c[]": 2, "d[e]": "{{content.x?}}", "password": "hush"}}}),
    "tests": looking(match={"/a": "{{op.key}}", "/b": {"contains": "b"}, "/c": {"one_of": [1]},
                            "/d": {"present": True}, "/e": {"mentions": "e"}}),
    "token": looking(paging={"token": "/next", "parameter": "after"}, since={"parameter": "since"}),
    "link_query": looking(paging="link_query"),
    "none": looking(paging="none", absence_is_proof_after="1m"),
}


@pytest.mark.parametrize("name, digest", [
    ("names", "c446053e6ea311c0"), ("filters", "7fb6d403dae668b6"),
    ("later filters", "6f4302b853cdc1c3"),
    ("guards", "d143a85489bff61e"), ("form", "10de34bd303bbd2e"), ("tests", "7b35162172f8569f"),
    ("token", "da267597a29d3d1f"), ("link_query", "1d57835dcd8c7a95"), ("none", "96e6bcad6112146f"),
])
def test_a_released_spelling_keeps_its_plan(onceward: Onceward, name: str, digest: str) -> None:
    assert plan_of(onceward, SPELLINGS[name], CONTENT) == digest


@pytest.mark.parametrize("recipe, arguments, digest", [
    ("wordpress", {"user": "ann", "password": "hush", "workflow": NOWHERE}, "6a576c043babe40c"),
    ("ghost", {"admin_key": "a:00"}, "d69473b883f41e81"),
])
def test_a_recipe_has_the_plan_of_0_2(onceward: Onceward, recipe: str, arguments: Json,
                                      digest: str) -> None:
    """Another plan stops the open operations of whoever upgrades, so the changelog must tell."""
    destination = {"recipe": recipe, "with": {"url": NOWHERE, **arguments}}
    article = {"title": "A", "markdown": "B"}
    assert plan_of(onceward, destination, article, "--subject", "a") == digest

"""A "no" is remembered, and a "yes" binds only what was seen."""
import shlex

import pytest

from support import Json, config
from support.program import Onceward
from support.service import Service, accept, refuse

DOWN: Json = {"url": "http://127.0.0.1:1/"}


@pytest.mark.parametrize("step, route", [("create", "rest"), ("make", "api"), ("make", "rest")])
def test_a_denial_outlives_its_names(onceward: Onceward, service: Service, step: str,
                                     route: str) -> None:
    flow = service.second_entrance()

    def configure(step: str, first: Json) -> None:
        only = config.step(first, config.route(flow, "flow"), name=step)
        onceward.configure(config.document({"tracker": config.destination(only)}))

    configure("create", config.route(service))
    service.script(refuse(403))
    onceward.send("a", "--subject", "disk").expect(4)
    configure(step, config.route(service, route))
    onceward.send("other").expect(0)
    configure(step, config.route(service, route, http=DOWN))
    onceward.send("b", "--subject", "disk").expect(6)
    assert not flow.writes

    onceward.run("cancel", "b").expect(5)
    configure(step, config.route(service, route))
    onceward.send("c", "--subject", "disk").expect(0)
    configure(step, config.route(service, route, http=DOWN))
    onceward.send("d", "--subject", "disk").expect(0)


def test_a_dropped_steps_denial_opens_no_route(onceward: Onceward, service: Service) -> None:
    flow = service.second_entrance()

    def configure(first: Json, *more: Json) -> None:
        create = config.step(first, config.route(flow, "flow"), name="create")
        onceward.configure(config.document({"tracker": config.destination(create, *more)}))

    configure(config.route(service), config.step(config.route(service), name="label"))
    service.script(accept(), refuse(403))
    onceward.send("a", "--subject", "disk")
    configure(config.route(service, http=DOWN), config.step(config.route(service), name="label"))
    flow.script(refuse(403))
    onceward.send("b", "--subject", "disk").expect(4)
    configure(config.route(service))
    flow.script(refuse(403))
    onceward.send("c", "--subject", "disk").expect(4)
    assert len(service.effects) == 1


@pytest.fixture
def guarded(onceward: Onceward, service: Service) -> Onceward:
    document = config.tracker(config.route(service), per_subject="latest")
    document["destinations"]["tracker"]["approval"] = {"expires": "1h"}
    onceward.configure(document)
    return onceward


@pytest.mark.parametrize("subject", ["page", "another-page"])
@pytest.mark.parametrize("is_pruned", [False, True])
def test_a_review_shows_an_earlier_rejection(guarded: Onceward, subject: str,
                                             is_pruned: bool) -> None:
    guarded.send("a", "--subject", "page").expect(6)
    guarded.run("reject", "a", "--note", "the figure is wrong").expect(4)
    if is_pruned:
        guarded.run("prune", "--older-than", "0").expect(0)
    guarded.send("b", "--subject", subject, content={"title": "a"}).expect(6)
    assert "the figure is wrong" in guarded.run("review", "b").stdout
    guarded.send("c", "--subject", subject).expect(6)
    assert guarded.run("review", "c", "--json").json["rejections"] == []


def test_an_approval_binds_the_version_that_it_was_compared_with(guarded: Onceward,
                                                                 service: Service) -> None:
    def suggested(id: str) -> list[str]:
        advice = guarded.run("review", id, "--json").json["operation"]["next"]
        return shlex.split(advice.rpartition(": onceward ")[2])

    guarded.send("first", "--subject", "page").expect(6)
    guarded.run(*suggested("first")).expect(0)
    guarded.send("a", "--subject", "page").expect(6)
    version = guarded.send("b", "--subject", "page").expect(6).json["version"]
    stale = suggested("b")
    guarded.run(*suggested("a")).expect(0)
    assert "look again" in guarded.run(*stale).expect(3).stderr
    assert "would undo" in guarded.run("approve", "b", "--version", version).expect(3).stderr
    guarded.run(*suggested("b")).expect(0)
    assert [effect["title"] for effect in service.effects] == ["first", "a", "b"]

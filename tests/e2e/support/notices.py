"""Notices that go to the `pager` fixture, and what arrived there."""
from support import Json
from support.program import Onceward
from support.service import Service
from support.waiting import wait_for

CONSOLE = "https://onceward.example"


def telling(pager: Service, document: Json, **changes: Json) -> Json:
    document["destinations"]["pager"] = {"recipe": "webhook", "with": {"url": pager.url}}
    return {**document, "console_url": CONSOLE, "notices": {"ops": {"to": "pager", **changes}}}


def told(pager: Service) -> list[tuple[str, str]]:
    return sorted((each["operation"]["id"], each["reason"]) for each in pager.effects)


def notices(onceward: Onceward) -> list[Json]:
    """A notice is stored with its cause, so one that is not here by now will never be."""
    return list(onceward.run("list", "--caller", "onceward", "--json").json["operations"])


def wait_for_notices(onceward: Onceward) -> None:
    wait_for(lambda: all(each["complete"] for each in notices(onceward)), "the notices to be sent")

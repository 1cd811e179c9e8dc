"""Pieces of a configuration, as dictionaries. Keyword arguments add or replace keys."""
from support import Json
from support.ports import Ports
from support.web import WebServer

QUICK_RETRY: Json = {"attempts": 3, "first_delay": "10ms", "max_delay": "50ms", "patience": "1h"}
# For a test that needs onceward to give up looking or checking.
IMPATIENT_RETRY = {**QUICK_RETRY, "patience": "500ms"}
KEY_CONTRACT = {"key": {"scope": "tracker", "lifetime": "24h"}}


def route(service: WebServer, name: str = "api", path: str = "/items", **changes: Json) -> Json:
    """Posts the content's title, with the operation's key in a header and in the item."""
    return {"name": name,
            "http": {"url": service.url + path,
                     "headers": {"Idempotency-Key": "{{op.key}}"},
                     "json": {"title": "{{content.title}}", "key": "{{op.key}}"}},
            "result": {"id": "/id", "url": "/url"},
            **changes}


def lookup(service: WebServer, **changes: Json) -> Json:
    return {"http": {"url": f"{service.url}/items"},
            "items": "",
            "match": {"/key": "{{op.key}}"},
            "result": {"id": "/id", "url": "/url"},
            **changes}


def readback(service: WebServer) -> Json:
    """An intent's `verify`."""
    return {"readback": {"http": {"url": service.url + "/items/{{result.id}}"},
                         "expect": {"/title": "{{content.title}}"}}}


def step(*routes: Json, name: str = "create", **changes: Json) -> Json:
    return {"name": name, "routes": list(routes), **changes}


def destination(*steps: Json, intent: str = "create", **intent_changes: Json) -> Json:
    return {"intents": {intent: {"steps": list(steps), **intent_changes}}}


def site(ports: Ports, **with_changes: Json) -> Json:
    """A destination of the `site` recipe, which onceward itself serves."""
    address = ports.address()
    return {"recipe": "site",
            "with": {"content": "content", "public": "public", "url": f"http://{address}",
                     "listen": address, **with_changes}}


def document(destinations: Json, **changes: Json) -> Json:
    return {"retry": QUICK_RETRY, "destinations": destinations, **changes}


def tracker(*routes: Json, lookup: Json = None, retry: Json = None, **intent_changes: Json) -> Json:
    """A whole configuration, whose destination `tracker` has one intent of one step."""
    only_step = step(*routes, lookup=lookup) if lookup else step(*routes)
    return document({"tracker": destination(only_step, **intent_changes)},
                    retry=retry or QUICK_RETRY)


def plain(service: WebServer, **changes: Json) -> Json:
    """A tracker with one route, and no contract."""
    return tracker(route(service), **changes)


def recipe(name: str, arguments: Json, retry: Json = None, **changes: Json) -> Json:
    """A whole configuration, whose one destination is named after its recipe."""
    return document({name: {"recipe": name, "with": arguments, **changes}},
                    retry=retry or QUICK_RETRY)

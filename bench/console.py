#!/usr/bin/env python3
"""What the console asks for, with a million operations in the ledger and with a thousand.

Usage: bench/console.py [PROGRAM]

It needs 2 GB in /var/tmp. Both ledgers begin with the same real operations, and are filled with
copies of one that is complete. So what a filter looks for lies behind all the rest.
"""
import json
import tempfile
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from harness import Goals, Server, medians, running
from ledger import fill

SHORT, LONG = 1000, 1_000_000
EACH_KIND = 60  # More than a page.
ROUNDS = 51
VIEWS = {
    "inbox": "inbox",
    "all operations": "operations",
    "a rare state": "operations?state=failed",
    "a rare destination": "operations?destination=rare",
    "a rare caller": "operations?caller=guest",
    "a state and a destination": "operations?state=saved&destination=common",
    "a search for a few": "operations?search=refusing-",
    "a search for most": "operations?search=page-",
    "destinations": "destinations",
    "one operation": "operations/waiting-0/review?caller=bot",
}


def destination(*argv: str, **route: Any) -> dict[str, Any]:
    step = {"name": "run", "routes": [{"name": "command", "exec": {"argv": argv}, **route}]}
    return {"intents": {"run": {"steps": [step]}}}


CONFIGURATION: dict[str, Any] = {
    "callers": {"bot": {"token": "bot-token", "may": ["*"]},
                "guest": {"token": "guest-token", "may": ["*"]},
                "ops": {"token": "ops-token", "roles": ["operator"]}},
    "destinations": {"common": destination("true"),
                     "rare": destination("true"),
                     "silent": destination("false"),
                     "refusing": destination("false", verdicts={"rejected": [1]}),
                     "waiting": {**destination("true"), "approval": {"expires": "1h"}}},
}


def ask(server: Server, caller: str, path: str, body: object = None) -> tuple[float, bytes]:
    with closing(HTTPConnection(server.url.removeprefix("http://"))) as connection:
        connection.connect()
        began = time.perf_counter()
        connection.request("PUT" if body else "GET", f"/v1/{path}",
                           json.dumps(body) if body else None,
                           {"Authorization": f"Bearer {caller}-token"})
        response = connection.getresponse()
        answer = response.read()
        assert response.status in (200, 202, 424), answer
        return time.perf_counter() - began, answer


def make_ledger(folder: Path, total: int) -> Path:
    folder.mkdir()
    (folder / "onceward.yaml").write_text(json.dumps(CONFIGURATION))
    with running(folder, "serve") as server:
        for name in CONFIGURATION["destinations"]:
            for id in (f"{name}-{number}" for number in range(EACH_KIND)):
                ask(server, "guest" if name == "rare" else "bot", f"operations/{id}",
                    {"destination": name, "subject": id, "content": {"title": id}})
    fill(folder / "onceward.db", total, subject="'page-' || n")
    return folder


def compare(goals: Goals, name: str, path: str, servers: tuple[Server, Server]) -> None:
    counts = [len(json.loads(ask(each, "ops", path)[1]).get("operations", "-")) for each in servers]
    assert counts[0] == counts[1] > 0, f"{path} gives {counts} operations"
    rounds = [[ask(each, "ops", path)[0] * 1000 for each in servers] for _ in range(ROUNDS)]
    long, short = medians(rounds)
    goals.show(name, f"{long:.2f} ms : {short:.2f} ms = {long / short:.2f}", "under 3",
               long / short < 3)


def main() -> None:
    goals = Goals()
    goals.show("operations in the ledger", f"{LONG:,} : {SHORT:,}")
    with (tempfile.TemporaryDirectory(dir="/var/tmp") as folder,
          running(make_ledger(Path(folder, "long"), LONG), "serve") as long,
          running(make_ledger(Path(folder, "short"), SHORT), "serve") as short):
        for name, path in VIEWS.items():
            compare(goals, name, path, (long, short))
    goals.finish()


if __name__ == "__main__":
    main()

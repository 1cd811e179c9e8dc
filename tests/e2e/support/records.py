"""Parts of an operation's record."""
from datetime import datetime

from support import Json
from support.program import Onceward
from support.waiting import wait_for


def verdicts(record: Json) -> list[str]:
    return [attempt["verdict"] for attempt in record["attempts"]]


def path_of(record: Json) -> list[str]:
    """Each attempt's route and verdict."""
    return [f"{attempt['route']} {attempt['verdict']}" for attempt in record["attempts"]]


def first_verdict(onceward: Onceward, id: str) -> Json:
    """Waits for its entry in the evidence."""
    def entries() -> list[Json]:
        evidence = onceward.run("status", id, "--evidence", "--json").json.get("evidence", [])
        return [entry for entry in evidence if "verdict" in entry]

    return wait_for(entries, "a verdict")[0]


def seconds_to_wait(entry: Json) -> float:
    until = datetime.fromisoformat(entry.get("until", entry["at"]))
    return (until - datetime.fromisoformat(entry["at"])).total_seconds()

"""Places for ledgers, and a way into them from outside. tests/postgres has the other kind."""
import sqlite3
from contextlib import closing
from pathlib import Path

from support import Json
from support.program import Onceward


class Ledgers:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def new(self, name: str) -> str:
        """What to give to --ledger."""
        return str(self._folder / f"{name}.db")

    def sql(self, ledger: str, statement: str) -> str:
        """The first value of the result, or ""."""
        with closing(sqlite3.connect(ledger, isolation_level=None)) as database:
            row = database.execute(statement).fetchone()
        return str(row[0]) if row else ""

    def set_format(self, ledger: str, version: int) -> None:
        self.sql(ledger, f"PRAGMA user_version = {version}")

    def dump(self, ledger: str) -> bytes:
        return Path(ledger).read_bytes()


def use(onceward: Onceward, document: Json, ledger: str) -> str:
    onceward.configure({**document, "ledger": ledger})
    return ledger


def make_format_2(ledgers: Ledgers, ledger: str) -> None:
    for statement in ("DROP INDEX changed_operation", "DROP TABLE era",
                      "ALTER TABLE operation DROP COLUMN changed"):
        ledgers.sql(ledger, statement)
    ledgers.set_format(ledger, 2)


def page_after(onceward: Onceward, cursor: str, *options: str) -> Json:
    return onceward.run("list", "--changed-after", cursor, "--json", *options).expect(0).json


def follow(onceward: Onceward, cursor: str, *options: str) -> tuple[list[str], str]:
    """The ids on every page, and the cursor after the last."""
    ids: list[str] = []
    while True:
        page = page_after(onceward, cursor, *options)
        ids += [each["id"] for each in page["operations"]]
        cursor = page["next"]
        if not page["more"]:
            return ids, cursor

"""Ledgers as files: those that earlier releases wrote, and their size and damage."""
import json
import shutil
from pathlib import Path

import pytest

from support import config
from support.ledgers import Ledgers, follow
from support.program import ROOT, Onceward
from support.service import Service

KEPT = sorted((ROOT / "tests" / "fixtures").glob("ledger-*"))


@pytest.mark.parametrize("kept", KEPT, ids=[path.name for path in KEPT])
def test_a_kept_ledger_opens_and_tells_the_same(onceward: Onceward, service: Service,
                                                kept: Path) -> None:
    shutil.copy(kept / "ledger.db", onceward.ledger)
    onceward.configure(config.tracker(config.route(service)))
    onceward.run("doctor").expect(0)
    for old in json.loads((kept / "records.json").read_text()):
        new = onceward.run("status", old["id"], "--caller", old["caller"], "--json").json
        assert {key: new[key] for key in old} == old
    assert onceward.send("confirmed").expect(0).json["replayed"]
    assert onceward.send("pruned", content={"title": "other"}).expect(3).json["code"] == "id_reused"
    assert onceward.send("new", "--subject", "in-doubt").expect(3).json["held_by"] == "unknown"
    replay = onceward.proxy(service.url, "--name", "relay").post("relayed")
    assert (replay.status, replay.header("Idempotent-Replayed")) == (201, "true")
    assert not service.writes
    onceward.send("new").expect(0)


def test_the_current_format_is_kept(onceward: Onceward, service: Service, ledgers: Ledgers) -> None:
    """If this fails, add a migration and run scripts/keep_ledger.py."""
    onceward.configure(config.tracker(config.route(service)))
    onceward.send("a").expect(0)
    version = ledgers.sql(str(onceward.ledger), "PRAGMA user_version")
    kept = shutil.copy(ROOT / f"tests/fixtures/ledger-{version}/ledger.db", onceward.home)
    schema = "SELECT group_concat(sql, ';') FROM (SELECT sql FROM sqlite_schema ORDER BY name)"
    assert ledgers.sql(str(kept), schema) == ledgers.sql(str(onceward.ledger), schema)


def test_a_backup_has_every_row_of_every_table(onceward: Onceward, ledgers: Ledgers) -> None:
    ledger = str(shutil.copy(KEPT[-1] / "ledger.db", onceward.ledger))
    onceward.run("backup", "backup.db", "--ledger", ledger).expect(0)
    tables = ledgers.sql(ledger,
                         "SELECT group_concat(name) FROM sqlite_schema WHERE type = 'table'")
    for table in tables.split(","):
        count = f"SELECT count(*) FROM {table}"
        assert 0 < int(ledgers.sql(ledger, count)), f"the kept ledger has no {table}"
        assert int(ledgers.sql(str(onceward.folder / "backup.db"), count)) >= int(
            ledgers.sql(ledger, count))


def test_prune_shrinks_a_file_that_nobody_else_uses(onceward: Onceward, service: Service) -> None:
    onceward.configure(config.tracker(config.route(service)))
    onceward.send("a", content={"title": "t", "body": "private words " * 50_000}).expect(0)
    size = onceward.ledger.stat().st_size
    onceward.run("prune", "--older-than", "0").expect(0)
    assert onceward.ledger.stat().st_size < size / 4
    assert b"private words" not in onceward.ledger.read_bytes()


def test_doctor_finds_a_damaged_index(onceward: Onceward, service: Service) -> None:
    onceward.configure(config.tracker(config.route(service)))
    onceward.send("needle").expect(0)
    whole = onceward.ledger.read_bytes()
    assert whole.count(b"needlelocal") == 1  # The key in the index of ids.
    onceward.ledger.write_bytes(whole.replace(b"needlelocal", b"noodlelocal"))
    assert "index operation_id" in onceward.run("doctor").expect(1).stdout


def test_a_cursor_outlasts_a_lost_commit_and_a_clock_set_back(onceward: Onceward, service: Service,
                                                              ledgers: Ledgers) -> None:
    onceward.configure(config.tracker(config.route(service)))
    onceward.send("a").expect(0)
    before = onceward.ledger.read_bytes()
    onceward.send("lost").expect(0)
    _, cursor = follow(onceward, "now")
    onceward.ledger.write_bytes(before)
    onceward.send("b").expect(0)
    assert follow(onceward, cursor)[0] == ["b"]

    ledgers.sql(str(onceward.ledger), "UPDATE operation SET changed = changed * 2")
    _, cursor = follow(onceward, "now")
    onceward.send("c").expect(0)
    assert follow(onceward, cursor)[0] == ["c"]

#!/usr/bin/env python3
"""A ledger of five million operations beside an empty one, and the bytes that each takes.

Usage: bench/ledger.py [PROGRAM]

It needs 7 GB in /var/tmp. The long ledger is made of copies of one real operation, under random
UUIDs that go into the index in their random order. It is measured with that index in the system's
cache, as on a busy server, and once with nothing of it there.
"""
import os
import sqlite3
import subprocess
import time
import uuid
from contextlib import closing
from pathlib import Path

from harness import PROGRAM, Goals, load, medians, proxy_words, running, workplace

OPERATIONS = 5_000_000
ENTRIES_MAX = 1 << 24  # See src/ledger/sqlite/schema.c.
ROUNDS = 5


def copy_rows(database: sqlite3.Connection, table: str, where: str, total: int,
              **changes: str) -> None:
    columns = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
    values = ", ".join(changes.get(column, column) for column in columns)
    database.execute(f"CREATE TEMP TABLE model_{table} AS SELECT * FROM {table} WHERE {where}")
    database.execute(f"""
        WITH RECURSIVE copies (n) AS (SELECT ? UNION ALL SELECT n + 1 FROM copies WHERE n < ?)
        INSERT INTO {table} SELECT {values} FROM copies CROSS JOIN model_{table}""",
                     (count_operations(database, "content") + 1, total))


def count_operations(database: sqlite3.Connection, table: str = "operation") -> int:
    return int(database.execute(f"SELECT max(serial) FROM {table}").fetchone()[0])


def fill(ledger: Path, total: int, **changes: str) -> None:
    """With copies of its first operation. `changes` has SQL for columns of the `n`th copy."""
    with closing(sqlite3.connect(ledger)) as database:
        database.create_function("uuid", 0, lambda: str(uuid.uuid4()))
        database.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -1000000")
        with database:
            copy_rows(database, "operation", "serial = 1", total, serial="n", id="uuid()",
                      **changes)
            copy_rows(database, "evidence", f"place < {2 * ENTRIES_MAX}", total,
                      place=f"place + (n - 1) * {ENTRIES_MAX}")
            copy_rows(database, "answer", "serial = 1", total, serial="n")
            copy_rows(database, "content", "serial = 1", total, serial="n")
        database.execute("PRAGMA journal_mode = WAL")
    os.sync()


def id_of(ledger: Path, serial: int) -> str:
    with closing(sqlite3.connect(ledger)) as database:
        return str(database.execute("SELECT id FROM operation WHERE serial = ?",
                                    (serial,)).fetchone()[0])


def read_index(ledger: Path) -> None:
    with closing(sqlite3.connect(ledger)) as database:
        database.execute("SELECT count(*) FROM operation INDEXED BY operation_id").fetchone()


def drop_from_cache(ledger: Path) -> None:
    with ledger.open("rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def seed(folder: Path, ledger: Path, seconds: int = 1) -> None:
    with running(folder, *proxy_words(ledger)) as proxy:
        load(folder, proxy, seconds=seconds)


def measure(folder: Path, ledger: Path, known_id: str) -> tuple[float, float, float]:
    began = time.perf_counter()
    subprocess.run([PROGRAM, "status", known_id, "--ledger", ledger], check=True,
                   stdout=subprocess.DEVNULL)
    status_ms = (time.perf_counter() - began) * 1000
    with running(folder, *proxy_words(ledger)) as proxy:
        return load(folder, proxy).rate, proxy.start_seconds * 1000, status_ms


def compare_lengths(folder: Path, goals: Goals) -> None:
    long = folder / "long.db"
    seed(folder, long)
    fill(long, OPERATIONS)
    known_id = id_of(long, OPERATIONS // 2)
    rounds = []
    for number in range(ROUNDS):
        empty = folder / f"empty-{number}.db"
        seed(folder, empty)
        read_index(long)
        rounds.append(measure(folder, long, known_id) + measure(folder, empty, id_of(empty, 1)))
    rate, start, status, empty_rate, empty_start, empty_status = medians(rounds)
    goals.show(f"{OPERATIONS:,} operations, against none",
               f"{rate:,.0f}/s : {empty_rate:,.0f}/s = {rate / empty_rate:.2f}", "at least 0.7",
               rate / empty_rate >= 0.7)
    for name, ms, empty_ms in ("start-up", start, empty_start), ("status", status, empty_status):
        goals.show(f"  {name}", f"{ms:.1f} ms : {empty_ms:.1f} ms = {ms / empty_ms:.2f}",
                   "at most 2", ms / empty_ms <= 2)
    drop_from_cache(long)
    cold_rate, _, _ = measure(folder, long, known_id)
    goals.show("  its first 5 s with a cold cache",
               f"{cold_rate:,.0f}/s : {empty_rate:,.0f}/s = {cold_rate / empty_rate:.2f}")


def bytes_each(ledger: Path) -> float:
    """Pages that are free for the next operations do not count."""
    with closing(sqlite3.connect(ledger)) as database:
        used = database.execute("SELECT (page_count - freelist_count) * page_size FROM "
                                "pragma_page_count, pragma_freelist_count, pragma_page_size")
        return float(used.fetchone()[0] / count_operations(database))


def compare_pruned(folder: Path, goals: Goals) -> None:
    ledger = folder / "pruned.db"
    seed(folder, ledger, seconds=5)
    before = bytes_each(ledger)
    subprocess.run([PROGRAM, "prune", "--older-than", "0s", "--ledger", ledger], check=True,
                   stdout=subprocess.DEVNULL)
    goals.show("bytes for each operation of the proxy",
               f"{before:,.0f}, and {bytes_each(ledger):,.0f} after prune")


def main() -> None:
    goals = Goals()
    with workplace() as folder:
        compare_lengths(folder, goals)
        compare_pruned(folder, goals)
    goals.finish()


if __name__ == "__main__":
    main()

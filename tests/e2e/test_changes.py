"""The list of what has changed since a cursor. tests/postgres runs these too."""
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import config
from support.ledgers import Ledgers, follow, make_format_2, page_after, use
from support.people import Caller, callers, expect
from support.program import ROOT, Onceward
from support.service import Service, refuse
from support.waiting import wait_for


def test_changes_come_in_order_from_any_cursor(onceward: Onceward, service: Service,
                                               ledgers: Ledgers) -> None:
    use(onceward, config.plain(service), ledgers.new("live"))
    onceward.serve().stop()
    nothing, first = follow(onceward, "start")
    assert nothing == []
    service.script(refuse(400))
    onceward.send("a").expect(5)
    onceward.send("b").expect(0)
    nothing, now = follow(onceward, "now")
    assert nothing == [] and follow(onceward, first) == (["a", "b"], now)

    onceward.send("b").expect(0)
    assert follow(onceward, now) == ([], now), "a replay is no change"
    onceward.send("c").expect(0)
    onceward.run("retry", "a").expect(0)
    ids, last = follow(onceward, now)
    assert ids == ["c", "a"]
    assert f"--changed-after {last}" in onceward.run("list", "--changed-after", now).stderr

    onceward.run("prune", "--older-than", "0").expect(0)
    assert follow(onceward, last) == ([], last)
    assert follow(onceward, "start", "--limit", "1") == (["b", "c", "a"], last)


def test_changes_obey_filters_and_access(onceward: Onceward, service: Service,
                                         ledgers: Ledgers) -> None:
    use(onceward, {**config.plain(service), "callers": callers()}, ledgers.new("live"))
    server = onceward.serve()
    bot, other, ops = (Caller(server, name) for name in ("bot", "other", "ops"))
    service.script(refuse(400))
    bot.put("wrong")
    other.put("theirs")
    bot.put("fine", subject="tides")
    assert bot.listed("changed_after=start") == ["wrong", "fine"]
    for query, ids in {"own=false": ["wrong", "theirs", "fine"], "caller=other": ["theirs"],
                       "state=failed": ["wrong"], "subject=tides": ["fine"],
                       "search=t": ["theirs", "fine"], "destination=x": [], "intent=x": [],
                       "destination=tracker.create&caller=bot": ["wrong", "fine"]}.items():
        page = expect(ops.get(f"/v1/operations?changed_after=start&{query}"), 200, more=False)
        assert [each["id"] for each in page["operations"]] == ids
        assert ops.listed(f"changed_after={page['next']}") == [], "it has passed the others"
    expect(bot.get("/v1/operations?changed_after=start&caller=other"), 403)
    for bad in "7", "1-2", "1-2-3-4", "1--2", f"1-2-{'f' * 16}", "start&after=1":
        expect(bot.get(f"/v1/operations?changed_after={bad}"), 400)
    expect(bot.get("/v1/operations?changed_after=1-2-3"), 409, code="wrong_state")


def test_a_reader_misses_nothing_of_two_busy_nodes(onceward: Onceward, service: Service,
                                                   ledgers: Ledgers) -> None:
    use(onceward, config.plain(service), ledgers.new("live"))
    nodes = onceward.serve(), onceward.serve()
    cursor = "start"
    complete: list[str] = []

    def has_all() -> bool:
        nonlocal cursor
        page = nodes[len(complete) % 2].get(f"/v1/operations?changed_after={cursor}&limit=7").json
        cursor = page["next"]
        complete.extend(each["id"] for each in page["operations"] if each["complete"])
        return len(complete) >= len(ids)

    ids = [f"n{number}" for number in range(120)]
    with ThreadPoolExecutor(8) as pool:
        for number, id in enumerate(ids):
            pool.submit(nodes[number % 2].put, id)
        wait_for(has_all, "every completion")
    assert sorted(complete) == sorted(ids)


@pytest.mark.parametrize("how", ["restore", "in place", "move"])
def test_a_cursor_is_refused_once_the_ledger_is_another(onceward: Onceward, service: Service,
                                                        ledgers: Ledgers, how: str) -> None:
    use(onceward, config.plain(service), ledgers.new("live") if how == "in place" else "old.db")
    for id in "ab":
        onceward.send(id).expect(0)
    _, cursor = follow(onceward, "now")
    onceward.run("backup", "backup.db").expect(0)
    if how != "in place":
        use(onceward, config.plain(service), ledgers.new("new"))
    onceward.run(*{"restore": ["restore", "backup.db"], "in place": ["restore", "--in-place"],
                   "move": ["move", "old.db"]}[how]).expect(0)
    if how != "move":
        onceward.run("restore", "--confirm").expect(0)
    assert onceward.run("list", "--changed-after", cursor, "--json").json["code"] == "wrong_state"
    ids, cursor = follow(onceward, "start", "--limit", "1")
    onceward.send("c").expect(0)
    assert ids + follow(onceward, cursor)[0] == ["a", "b", "c"]


@pytest.mark.parametrize("version", [1, 2])
def test_what_an_older_format_holds_is_listed_first(onceward: Onceward, service: Service,
                                                    ledgers: Ledgers, version: int) -> None:
    ledger = use(onceward, config.plain(service), ledgers.new("old"))
    onceward.run("restore", shutil.copy(ROOT / f"tests/fixtures/ledger-{version}/ledger.db",
                                        onceward.folder / "kept.db")).expect(0)
    onceward.run("restore", "--confirm").expect(0)
    make_format_2(ledgers, ledger)
    old = [each["id"] for each in onceward.run("list", "--json").json["operations"]][::-1]
    _, now = follow(onceward, "now")
    assert follow(onceward, "start", "--limit", "5") == (old, now)
    onceward.send("new").expect(0)
    onceward.run("resolve", "unknown", "abandon", "--note", "?", "--attempt",
                 str(len(onceward.record("unknown")["attempts"]))).expect(5)
    assert follow(onceward, now)[0] == ["new", "unknown"]
    old.remove("unknown")
    assert follow(onceward, "start")[0] == [*old, "new", "unknown"]
    onceward.run("doctor").expect(0)


@pytest.mark.parametrize("stamp", ["0", "1", "serial / 300"])
def test_a_rare_match_is_reached_over_empty_pages(onceward: Onceward, service: Service,
                                                  ledgers: Ledgers, stamp: str) -> None:
    ledger = use(onceward, config.tracker(config.route(service)), ledgers.new("live"))
    onceward.send("first").expect(0)
    ledgers.sql(ledger, """
        WITH RECURSIVE copies (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM copies WHERE n < 10500)
        INSERT INTO operation SELECT n, state, marks, 0, closed_at, 0, 0, 0, caller, 'n' || n,
            destination, intent, CASE WHEN n IN (10001, 10500) THEN 'rare' ELSE '' END, version, 0
        FROM copies, operation""")
    ledgers.sql(ledger, f"UPDATE operation SET changed = {stamp}")
    ledgers.sql(ledger, "UPDATE era SET unstamped = (SELECT coalesce(max(serial), 0) FROM operation"
                        " WHERE changed = 0)")
    page = page_after(onceward, "start", "--subject", "rare")
    assert (page["operations"], page["more"]) == ([], True)
    assert follow(onceward, page["next"], "--subject", "rare")[0] == ["n10001", "n10500"]

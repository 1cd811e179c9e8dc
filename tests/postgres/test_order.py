"""The order of changes, where transactions do not commit in the order of their ids."""
import subprocess

from postgres.databases import Databases
from support import config
from support.ledgers import follow, use
from support.program import Onceward
from support.service import Service


def test_a_change_that_commits_late_is_not_passed(onceward: Onceward, service: Service,
                                                  ledgers: Databases) -> None:
    ledger = use(onceward, config.plain(service), ledgers.new("live"))
    onceward.send("slow").expect(0)
    _, cursor = follow(onceward, "now")
    with subprocess.Popen([f"{ledgers.server.env['POSTGRES_BIN']}/psql", "-XqAt", ledger],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as writer:
        assert writer.stdin and writer.stdout
        print("BEGIN; UPDATE onceward.operation SET changed = DEFAULT RETURNING id;",
              file=writer.stdin, flush=True)
        assert writer.stdout.readline() == "slow\n"
        onceward.send("quick").expect(0)
        early, cursor = follow(onceward, cursor)
        _, now = follow(onceward, "now")
        writer.communicate("COMMIT;")
    assert early + follow(onceward, cursor)[0] == follow(onceward, now)[0] == ["slow", "quick"]


def test_the_ids_of_another_server_are_noticed_and_mended(onceward: Onceward, service: Service,
                                                          ledgers: Databases) -> None:
    ledger = use(onceward, config.plain(service), ledgers.new("live"))
    onceward.send("a").expect(0)
    ledgers.sql(ledger, "UPDATE operation SET changed = changed + 1000000")
    assert "restore --in-place" in onceward.run("list", "--changed-after", "start").stderr
    onceward.run("restore", "--in-place").expect(0)
    assert follow(onceward, "start")[0] == ["a"]

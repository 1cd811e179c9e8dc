"""URLs, rights and passwords."""
import os

import pytest

from postgres.databases import PASSWORD, Databases
from support import config
from support.ports import Ports
from support.program import Onceward
from support.service import Service, commit_then_cut
from support.waiting import wait_for


@pytest.mark.parametrize("old, new, status, words", [
    (PASSWORD, PASSWORD + "-not", 1, "authentication failed"),
    (PASSWORD, PASSWORD + "/x", 2, "malformed"),
    (PASSWORD, "x@" + PASSWORD, 2, "malformed"),
    (PASSWORD, PASSWORD + "%zz", 2, "malformed"),
    ("/ledger_", "/other_", 1, "does not exist"),
    ("postgresql:", "mysql:", 2, "begins with postgresql://"),
])
def test_a_wrong_url_is_named_without_its_password(
        onceward: Onceward, ledgers: Databases, old: str, new: str, status: int,
        words: str) -> None:
    url = ledgers.new("url").replace(old, new)
    for command in "list", "doctor":
        output = onceward.run(command, "--ledger", url).expect(status).output
        assert words in output and PASSWORD not in output


def test_nothing_shows_the_password(onceward: Onceward, service: Service,
                                    ledgers: Databases) -> None:
    url = ledgers.new("quiet")
    onceward.configure(config.tracker(config.route(service)))
    service.script(commit_then_cut())
    server = onceward.serve("--ledger", url)
    advice = onceward.send("a", "--ledger", url).expect(7).output
    advice += onceward.run("status", "a", "--ledger", url).output
    assert "postgresql://node@127.0.0.1" in advice
    assert PASSWORD not in advice + onceward.run("doctor", "--ledger", url).output
    assert PASSWORD not in server.stop().output
    assert (onceward.folder / "onceward.token").stat().st_mode & 0o777 == 0o600


def test_nothing_is_sent_without_a_ledger_to_write(onceward: Onceward, service: Service,
                                                   ledgers: Databases, ports: Ports) -> None:
    onceward.configure(config.tracker(config.route(service)))
    env = ledgers.server.env
    onceward.run("list", "--ledger", env["POSTGRES_URL"]).expect(0)
    foreign = ledgers.new("foreign")
    ledgers.sql(foreign, "CREATE SCHEMA onceward; CREATE TABLE invoice (id int)")
    for url, words in ((env["POSTGRES_READ_URL"], "denies this user"),
                       (f"postgresql://{ports.address()}/x", "cannot be reached"),
                       (foreign, "is not a ledger")):
        assert words in onceward.send("a", "--ledger", url).json["detail"]
    assert not service.writes


def test_commits_are_synchronous_whatever_the_database_prefers(
        onceward: Onceward, service: Service, ledgers: Databases) -> None:
    url = ledgers.new("hasty")
    onceward.configure({**config.tracker(config.route(service)), "ledger": url})
    onceward.run("list").expect(0)
    ledgers.sql(url, f"ALTER DATABASE {url.rpartition('/')[2]} SET synchronous_commit = off;"
                     "ALTER TABLE evidence ADD how text"
                     " DEFAULT current_setting('synchronous_commit')")
    onceward.send("a").expect(0)
    assert ledgers.sql(url, "SELECT DISTINCT how FROM evidence") == "on"


def test_nothing_is_sent_on_a_commit_that_the_standby_lacks(onceward: Onceward, service: Service,
                                                            ledgers: Databases) -> None:
    url, admin = ledgers.new("standby"), ledgers.server.env["POSTGRES_ADMIN_URL"]
    onceward.configure({**config.tracker(config.route(service)), "ledger": url})
    onceward.send("a").expect(0)
    ledgers.sql(admin,
                "ALTER SYSTEM SET synchronous_standby_names = 'gone'; SELECT pg_reload_conf()")
    try:
        wait_for(lambda: ledgers.sql(admin, "SHOW synchronous_standby_names") == "gone")
        sender = onceward.start_send("b")
        wait_for(lambda: ledgers.sql(admin, "SELECT pg_cancel_backend(pid) FROM pg_stat_activity"
                                            " WHERE wait_event = 'SyncRep'"), "the commit to wait")
        outcome = sender.wait()
    finally:
        ledgers.sql(admin, "ALTER SYSTEM RESET synchronous_standby_names; SELECT pg_reload_conf()")
    assert "did not confirm a commit" in outcome.expect(1).json["detail"]
    assert len(service.writes) == 1


def test_a_dropped_ledger_is_not_made_anew(onceward: Onceward, service: Service,
                                           ledgers: Databases) -> None:
    url = ledgers.new("dropped")
    onceward.configure({**config.tracker(config.route(service)), "ledger": url})
    onceward.send("a").expect(0)
    ledgers.sql(url, "DROP SCHEMA onceward CASCADE")
    assert "restore --empty" in onceward.send("a").expect(1).json["detail"]
    onceward.run("restore", "--empty").expect(0)
    onceward.send("b").expect(0)


def test_serve_needs_no_callers_where_its_configuration_is_read_only(
        onceward: Onceward, service: Service, ledgers: Databases) -> None:
    onceward.configure({**config.tracker(config.route(service)), "ledger": ledgers.new("unit")})
    # Root may write anything, unless it gives up that right.
    drop = "setpriv --bounding-set=-dac_override" if os.getuid() == 0 else ""
    launcher = onceward.home / "confined"
    launcher.write_text(f'#!/bin/sh\nexec {drop} "{onceward.path}" "$@"\n')
    launcher.chmod(0o700)
    onceward.path = launcher
    onceward.folder.chmod(0o500)
    server = onceward.serve()
    token = (onceward.home / ".local/state/onceward/onceward.token").read_text().strip()
    assert server.put("a").status == 200
    assert "operator" in server.request("GET", "/v1/session", token=token).json["roles"]

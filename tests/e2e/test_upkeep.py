"""Backup, restore, move, prune and the check of integrity. tests/postgres runs these too."""
import json
import shutil
import threading

import pytest

from support import Json, config
from support.articles import article, picture
from support.ledgers import Ledgers, make_format_2, use
from support.openapi import Description
from support.ports import Ports
from support.program import ROOT, Onceward
from support.service import Hold, Service, commit_then_cut, refuse, reply
from support.web import Response


def with_approval(document: Json) -> Json:
    document["destinations"]["tracker"]["approval"] = {"expires": "1h"}
    return document


def approve(onceward: Onceward, id: str) -> Json:
    return onceward.run("approve", id, "--version", onceward.record(id)["version"], "--json").json


def evidence(onceward: Onceward, id: str) -> list[Json]:
    return list(onceward.run("status", id, "--evidence", "--json").json["evidence"])


def test_a_backup_of_a_busy_ledger_is_whole(onceward: Onceward, service: Service,
                                            ledgers: Ledgers) -> None:
    use(onceward, config.plain(service), ledgers.new("live"))
    server = onceward.serve()
    answers = [server.put(f"early-{number}").status for number in range(20)]
    done = threading.Event()

    def keep_writing() -> None:
        while not done.is_set():
            answers.append(server.put(f"late-{len(answers)}").status)

    writer = threading.Thread(target=keep_writing)
    writer.start()
    report = onceward.run("backup", "saved/one.db", "--json").expect(0).json
    done.set()
    writer.join()

    assert set(answers) == {200} and 20 <= report["operations"] <= len(answers)
    backup = onceward.folder / "saved" / "one.db"
    assert list(backup.parent.iterdir()) == [backup] and backup.stat().st_mode & 0o777 == 0o600
    assert "exists already" in onceward.run("backup", backup).expect(2).stderr
    backup.chmod(0o400)
    use(onceward, config.plain(service), ledgers.new("restored"))
    assert onceward.run("restore", backup, "--json").expect(0).json["operations"] >= 20
    assert "restore --confirm" in onceward.run("doctor").expect(1).stdout
    onceward.run("restore", "--confirm").expect(0)
    onceward.run("doctor").expect(0)
    assert onceward.send("early-7").expect(0).json["replayed"]
    assert len(service.effects) == len(answers)


@pytest.mark.parametrize("how", ["restore", "copy"])
def test_what_was_sent_after_the_backup_is_looked_up_step_by_step(
        onceward: Onceward, service: Service, ledgers: Ledgers, how: str) -> None:
    steps = [config.step(config.route(service), name=name, lookup=config.lookup(service))
             for name in ("first", "second")]
    document = with_approval(config.document({"tracker": config.destination(*steps)}))
    use(onceward, document, ledgers.new("lost"))
    onceward.send("a").expect(6)
    onceward.run("backup", "backup.db").expect(0)
    assert approve(onceward, "a")["complete"]

    if how == "copy":
        use(onceward, document, str(shutil.copy(onceward.folder / "backup.db", onceward.home)))
    else:
        use(onceward, document, ledgers.new("restored"))
        told = onceward.run("restore", "backup.db").expect(0).stdout
        assert f"accepted after {onceward.record('a')['created_at']}" in told
        assert onceward.record("a")["state"] == "unknown"
    assert approve(onceward, "a")["complete"]
    assert len(service.writes) == 2


@pytest.mark.parametrize("contract", ["natural", config.KEY_CONTRACT], ids=["natural", "key"])
def test_no_contract_lets_a_restored_operation_be_sent(
        onceward: Onceward, service: Service, ledgers: Ledgers, contract: Json) -> None:
    document = config.tracker(config.route(service, contract=contract))
    use(onceward, document, ledgers.new("lost"))
    service.script(hold := Hold(commit_first=False, then=refuse(400)))
    sender = onceward.start_send("a", "--subject", "s")
    hold.wait_for_request()
    assert onceward.run("backup", "backup.db", "--json").json["open"] == 1
    hold.release()
    sender.wait()

    use(onceward, document, ledgers.new("restored"))
    onceward.run("restore", "backup.db").expect(0)
    record = onceward.send("a", "--subject", "s").expect(7).json
    assert onceward.send("b", "--subject", "s").expect(3).json["held_by"] == "a"
    assert record["needs_operator"] and len(service.writes) == 1
    onceward.run("resolve", "a", "not_applied", "--attempt", str(len(record["attempts"])),
                 "--note", "not there").expect(0)
    assert len(service.effects) == 1


def test_once_a_step_is_settled_as_not_sent_the_rest_goes_on(
        onceward: Onceward, service: Service, ledgers: Ledgers) -> None:
    steps = [config.step(config.route(service), name=name) for name in ("first", "second")]
    use(onceward, config.document({"tracker": config.destination(*steps)}), ledgers.new("live"))
    service.script(*[refuse(429)] * 3)
    onceward.send("a").expect(6)
    assert "--in-place" in onceward.run("restore").expect(2).stderr
    onceward.run("restore", "--in-place").expect(0)
    onceward.run("resume", "a").expect(7)
    assert not service.effects
    onceward.run("resolve", "a", "not_applied", "--attempt", "4", "--note", "not there").expect(0)
    assert len(service.effects) == 2


def test_a_restore_takes_only_a_backup_and_fills_only_an_empty_ledger(
        onceward: Onceward, service: Service, ledgers: Ledgers) -> None:
    use(onceward, config.plain(service), ledgers.new("live"))
    onceward.send("a").expect(0)
    onceward.run("backup", "backup.db").expect(0)
    onceward.send("b").expect(0)
    assert "is not empty" in onceward.run("restore", "backup.db").expect(3).stderr
    assert onceward.record("b")["complete"]

    whole = (onceward.folder / "backup.db").read_bytes()
    use(onceward, config.plain(service), ledgers.new("other"))
    for content, words in ((b"", "not a ledger"), (b"words\n" * 99, "not a ledger"),
                           (whole[:len(whole) // 2], "damaged")):
        outcome = onceward.run("restore", onceward.write("bad.db", content))
        assert outcome.status != 0 and words in outcome.stderr
    assert "cannot read" in onceward.run("restore", "missing.db").expect(2).stderr
    assert "no ledger" in onceward.run("backup", "x.db", "--ledger", "typo.db").expect(2).stderr
    onceward.run("restore", "backup.db").expect(0)


def test_a_file_in_use_is_not_restored_and_a_missing_one_not_exported(onceward: Onceward,
                                                                      service: Service) -> None:
    onceward.configure(config.tracker(config.route(service)))
    assert "there is no ledger" in onceward.run("export").expect(2).stderr
    onceward.serve()
    assert "is in use" in onceward.run("restore", "--in-place").expect(3).stderr


def test_a_move_brings_everything_and_retires_the_file(onceward: Onceward, service: Service,
                                                       ledgers: Ledgers) -> None:
    document = config.plain(service)
    use(onceward, document, "old.db")
    service.script(commit_then_cut(), *[refuse(429)] * 3, refuse(403))
    ids = ["unknown", "queued", "denied", "saved"]
    for id in ids:
        onceward.send(id, content={"title": f"{id} é\u0000"})
    before = [(onceward.record(id), evidence(onceward, id)) for id in ids]
    assert [record["state"] for record, _ in before] == ids
    proxy = onceward.proxy(service.url)
    answer = proxy.post("key")

    new = use(onceward, document, ledgers.new("new"))
    assert "is in use" in onceward.run("move", "old.db").expect(3).stderr
    proxy.stop()
    assert onceward.run("move", "old.db", "--json").expect(0).json["operations"] == 5
    assert [(onceward.record(id), evidence(onceward, id)) for id in ids] == before
    assert ledgers.sql(new, "SELECT count(*) FROM denial") == "1"
    assert "was moved" in onceward.send("x", "--ledger", "old.db").expect(2).json["detail"]
    proxy.start()
    assert proxy.post("key").body == answer.body
    onceward.run("resume", "queued").expect(0)
    assert len(service.effects) == 4


def test_prune_drops_content_and_keeps_what_the_rules_read(onceward: Onceward, service: Service,
                                                           ledgers: Ledgers) -> None:
    document = config.plain(service, per_subject="once", verify=config.readback(service))
    ledger = use(onceward, document, ledgers.new("live"))
    service.script(commit_then_cut(), commit_then_cut(), refuse(400), refuse(403))
    ids = ["unknown", "abandoned", "failed", "denied", "confirmed"]
    for id in ids:
        onceward.send(id, "--subject", id)
    onceward.run("resolve", "abandoned", "abandon", "--attempt", "1", "--note", "who knows")
    before = [onceward.record(id) for id in ids]
    assert [record["state"] for record in before] == ids
    writes = len(service.writes)

    assert onceward.run("prune", "--json").expect(0).json["pruned"] == 0
    assert onceward.run("prune", "--older-than", "0", "--json").expect(0).json["pruned"] == 4
    assert onceward.run("prune", "--older-than", "0", "--json").expect(0).json["pruned"] == 0
    assert ledgers.sql(ledger, "SELECT count(*) FROM content") == "1"
    assert [entry["kind"] for entry in evidence(onceward, "confirmed")] == ["pruned"]
    for old in before:
        new = onceward.send(old["id"], "--subject", old["id"]).json
        for key in "state", "reached", "complete", "result", "version", "created_at":
            assert new[key] == old[key]
    assert onceward.send("confirmed", "--subject", "x").expect(3).json["code"] == "id_reused"
    for subject in "confirmed", "abandoned":
        assert onceward.send("new", "--subject", subject).expect(3).json["held_by"] == subject
    for action in ("retry", "failed"), ("recheck", "confirmed"):
        assert "was pruned" in onceward.run(*action).expect(3).stderr
    assert len(service.writes) == writes
    onceward.run("doctor").expect(0)
    server = onceward.serve()
    review = server.get("/v1/operations/confirmed/review")
    Description(server.get("/v1/openapi.json").json).check("GET", "/v1/operations/x/review", review)
    assert review.json["content"] is None
    onceward.run("release", "tracker", "confirmed").expect(0)
    onceward.send("new", "--subject", "confirmed").expect(0)


def test_prune_keeps_what_a_recheck_needs_to_mend(onceward: Onceward, service: Service,
                                                  ledgers: Ledgers) -> None:
    use(onceward, config.plain(service, verify=config.readback(service)), ledgers.new("live"))
    onceward.send("a").expect(0)
    honest, service.on_read = service.on_read, refuse(404)
    onceward.run("recheck", "a").expect(6)
    assert onceward.run("prune", "--older-than", "0", "--json").json["pruned"] == 0
    service.on_read = honest
    onceward.run("recheck", "a").expect(0)


def test_a_dense_result_can_be_exported(onceward: Onceward, service: Service,
                                        ledgers: Ledgers) -> None:
    use(onceward, config.tracker(config.route(service, result={"rows": "/rows"})),
        ledgers.new("live"))
    answer = json.dumps({"text": "x" * 1_000_000, "rows": [{}] * 120_000})
    service.script(reply(Response(201, answer.encode())))
    onceward.send("a").expect(0)
    onceward.run("export").expect(0)


def test_a_pruned_key_is_not_new_to_the_proxy(onceward: Onceward, service: Service,
                                              ledgers: Ledgers) -> None:
    ledger = use(onceward, config.plain(service), ledgers.new("live"))
    proxy = onceward.proxy(service.url)
    service.script(refuse(429))
    assert [proxy.post(key).status for key in ("throttled", "applied")] == [429, 201]
    assert onceward.run("prune", "--older-than", "0", "--json").json["pruned"] == 2
    assert ledgers.sql(ledger, "SELECT count(*) FROM answer") == "0"
    proxy.post("applied")
    assert len(service.effects) == 1
    assert [proxy.post("throttled").status for _ in range(2)] == [201, 201]
    assert len(service.effects) == 2


def test_prune_keeps_the_article_that_readers_have(onceward: Onceward, ports: Ports,
                                                   ledgers: Ledgers) -> None:
    use(onceward, config.document({"blog": config.site(ports)}), ledgers.new("live"))
    for id in "old", "new":
        article = onceward.write("post.md", f"# Post\n\nThe {id} text.\n")
        onceward.run("publish", article, "--id", id).expect(0)
    assert onceward.run("prune", "--older-than", "0", "--json").json["pruned"] == 1
    onceward.run("recheck", "new").expect(0)


@pytest.mark.parametrize("damage, words", [
    ("DELETE FROM evidence WHERE entry LIKE '%verdict%'", "evidence of b is damaged"),
    ("UPDATE operation SET state = 1 WHERE id = 'b'", "b disagrees with its evidence"),
    ("UPDATE content SET body = '{}' WHERE serial = 1", "a lacks the content"),
    ("DELETE FROM operation WHERE id = 'a'", "number 1 is missing"),
    ("DELETE FROM operation WHERE id = 'b'", "number 2 is missing"),
], ids=["entry", "state", "content", "oldest", "newest"])
def test_doctor_finds_damage(onceward: Onceward, service: Service, ledgers: Ledgers, damage: str,
                             words: str) -> None:
    ledger = use(onceward, config.plain(service), ledgers.new("live"))
    onceward.send("a").expect(0)
    onceward.send("b").expect(0)
    assert "2 operations" in onceward.run("doctor").expect(0).stdout
    ledgers.sql(ledger, damage)
    finding = onceward.run("doctor", "--json").expect(1).json["ledger"]
    assert words in finding["detail"]


def test_a_newer_format_is_refused_untouched(onceward: Onceward, service: Service,
                                             ledgers: Ledgers) -> None:
    ledger = use(onceward, config.plain(service), ledgers.new("live"))
    onceward.send("a").expect(0)
    ledgers.set_format(ledger, 99)
    before = ledgers.dump(ledger)
    for command in (["send", "tracker", "--id", "b", "--content", "{}"], ["serve"], ["doctor"],
                    ["prune"], ["backup", "b.db"], ["restore", "--in-place"]):
        assert "upgrade onceward" in onceward.run(*command).expect(2).output
    assert ledgers.dump(ledger) == before and len(service.effects) == 1
    assert not (onceward.folder / "b.db").exists()


def test_files_outlast_a_backup_and_are_pruned_once_sent(onceward: Onceward, ports: Ports,
                                                         ledgers: Ledgers) -> None:
    document = config.document({"blog": {**config.site(ports), "approval": {"expires": "1h"}}})
    use(onceward, document, ledgers.new("first"))
    onceward.write("tides.md", article("![A chart](chart.png)"))
    for seed in 1, 2:
        onceward.write("chart.png", picture(seed, padding=5 << 20))
        onceward.run("publish", "tides.md", "--id", f"v{seed}").expect(6)
    onceward.run("backup", "backup.db").expect(0)
    ledger = use(onceward, document, ledgers.new("second"))
    onceward.run("restore", "backup.db").expect(0)
    for id in "v1", "v2":
        approve(onceward, id)
        while onceward.record(id)["state"] == "unknown":
            attempts = str(len(onceward.record(id)["attempts"]))
            onceward.run("resolve", id, "not_applied", "--attempt", attempts, "--note", "no")
            approve(onceward, id)
    assert (onceward.folder / "public/tides/chart.png").read_bytes() == picture(2, padding=5 << 20)
    onceward.write("chart.png", picture(3))
    onceward.run("restore", "--confirm").expect(0)
    onceward.run("publish", "tides.md", "--id", "v3").expect(6)
    ledgers.sql(ledger, "UPDATE part SET stored_at = 0")
    onceward.run("prune", "--older-than", "0").expect(0)
    assert ledgers.sql(ledger, "SELECT count(*) FROM part") == "1"
    approve(onceward, "v3")
    assert (onceward.folder / "public/tides/chart.png").read_bytes() == picture(3)


def test_a_ledger_of_format_1_is_migrated(onceward: Onceward, service: Service,
                                          ledgers: Ledgers) -> None:
    ledger = use(onceward, config.plain(service), ledgers.new("old"))
    onceward.run("restore", shutil.copy(ROOT / "tests/fixtures/ledger-1/ledger.db",
                                        onceward.folder / "old.db")).expect(0)
    onceward.run("restore", "--confirm").expect(0)
    make_format_2(ledgers, ledger)
    for added in ("TABLE part", "TABLE part_use", "INDEX subject_version",
                  "INDEX running_operation", "INDEX awaited_call", "INDEX abandoned_operation",
                  "INDEX denial_scope", "INDEX contested_operation"):
        ledgers.sql(ledger, f"DROP {added}")
    ledgers.sql(ledger, "ALTER TABLE denial DROP COLUMN place")
    ledgers.set_format(ledger, 1)
    assert onceward.send("confirmed").expect(0).json["replayed"] and not service.writes
    onceward.run("doctor").expect(0)
    assert ledgers.sql(ledger, "SELECT count(*) FROM part") == "0"

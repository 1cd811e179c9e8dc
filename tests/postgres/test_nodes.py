"""Three nodes on one database. Effects are counted at the destination."""
import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from pathlib import Path

import pytest

from crash.soak import Soak
from postgres.cluster import Cluster
from postgres.databases import Databases
from postgres.wire import Cut
from support import config
from support.ports import Ports
from support.program import Onceward
from support.serve import Serve
from support.service import Hold, Service, commit_then_cut, refuse
from support.waiting import wait_for


def pause(node: Serve) -> None:
    node.process.signal(signal.SIGSTOP)
    os.waitid(os.P_PID, node.process.pid, os.WSTOPPED)


def test_a_race_for_one_id_makes_one_effect(cluster: Cluster, onceward: Onceward,
                                            service: Service) -> None:
    nodes = cluster.start(config.plain(service))
    with ThreadPoolExecutor(12) as pool:
        for number in range(10):
            id = f"raced-{number}"
            command = onceward.start_send(id)
            answers = list(pool.map(Serve.put, nodes * 4, repeat(id)))
            records = [answer.json for answer in answers] + [command.wait().expect(0).json]
            assert {answer.status for answer in answers} == {200}
            assert {record["result"]["id"] for record in records} == {number + 1}
            assert [record["replayed"] for record in records].count(False) == 1
    assert len(service.writes) == 10


def test_three_nodes_make_one_notice(cluster: Cluster, onceward: Onceward, service: Service,
                                     ports: Ports) -> None:
    pager = ports.enter_context(Service(ports))
    document = config.plain(service)
    document["destinations"]["pager"] = {"recipe": "webhook", "with": {"url": pager.url}}
    nodes = cluster.start({**document, "notices": {"ops": {"to": "pager"}}})
    service.script(commit_then_cut())
    with ThreadPoolExecutor(6) as pool:
        assert {each.status for each in pool.map(Serve.put, nodes * 4, repeat("lost"))} == {202}
    wait_for(lambda: pager.effects, "the notice")
    assert len(onceward.run("list", "--caller", "onceward", "--json").json["operations"]) == 1
    for node in nodes:
        assert '{destination="tracker",state="unknown"} 1\n' in node.get("/metrics").text


def test_a_race_for_one_subject_has_one_winner(cluster: Cluster, service: Service) -> None:
    nodes = cluster.start(config.plain(service, per_subject="once"))
    with ThreadPoolExecutor(12) as pool:
        for number in range(20):
            answers = [pool.submit(node.put, f"{number}-{rival}", subject=f"s{number}")
                       for rival, node in enumerate(nodes * 4)]
            assert sorted(answer.result().status for answer in answers) == [200] + [409] * 11
    assert len(service.writes) == 20


def test_proxies_share_their_keys(cluster: Cluster, onceward: Onceward, service: Service) -> None:
    proxies = [onceward.proxy(service.url, "--ledger", cluster.ledger) for _ in range(3)]
    keys = [f"key-{number}" for number in range(100)]
    with ThreadPoolExecutor(24) as pool:
        answers = [pool.submit(proxy.post, key, {"key": key})
                   for key in keys for proxy in proxies * 2]
        assert {answer.result().status for answer in answers} <= {201, 409}
    assert sorted(effect["key"] for effect in service.effects) == sorted(keys)
    for key in keys:
        assert proxies[0].post(key, {"key": key}).json["key"] == key
    assert len(service.writes) == len(keys)


def test_a_killed_nodes_send_is_looked_up_by_another(cluster: Cluster, service: Service) -> None:
    route = config.route(service, timeout="1h")  # So that only the death can end the attempt.
    first, second, third = cluster.start(config.tracker(route, lookup=config.lookup(service)))
    service.script(hold := Hold())
    first.put("a", wait=0)
    hold.wait_for_request()
    assert second.put("a", wait=0).json["state"] == "in_flight"
    first.kill()
    assert third.wait_for_state("a", "saved")["attempts"][0]["verdict"] == "unknown"
    assert len(service.writes) == 1


def test_a_paused_nodes_send_is_not_repeated_and_its_verdict_counts(cluster: Cluster,
                                                                    service: Service) -> None:
    first, second, third = cluster.start(config.tracker(config.route(service, timeout="3s")))
    service.script(hold := Hold())
    first.put("a", wait=0)
    hold.wait_for_request()
    pause(first)
    hold.release()
    second.wait_for_state("a", "unknown")
    assert third.put("a").json["state"] == "unknown"
    assert third.put("b").status == 200
    first.process.signal(signal.SIGCONT)
    assert third.wait_for_state("a", "saved")["result"]["id"] == 1
    assert len(service.writes) == 2


def test_a_node_that_was_paused_just_before_its_send_no_longer_sends(cluster: Cluster,
                                                                     service: Service) -> None:
    lookup = config.lookup(service, paging="link", absence_is_proof_after="1ms")
    first, second, _ = cluster.start(config.tracker(config.route(service, timeout="3s"),
                                                    lookup=lookup))
    cluster.wire.cut = Cut(b'"accepted"', commits=True, instead=lambda: pause(first))
    with ThreadPoolExecutor() as pool:
        pool.submit(first.put, "a")
        try:
            assert len(second.wait_for_state("a", "saved")["attempts"]) == 2
        finally:
            first.process.signal(signal.SIGCONT)
    first.stop().expect(0)
    assert len(service.writes) == 1


@pytest.mark.parametrize("stops_midway", [False, True], ids=["between_messages", "in_a_message"])
def test_a_node_that_stalls_in_a_transaction_is_dropped(cluster: Cluster, service: Service,
                                                        stops_midway: bool) -> None:
    first, second, _ = cluster.start(config.plain(service))
    assert second.put("first").status == 200
    cluster.wire.cut = stall = Cut(b"stalled", commits=False, hangs=True, stops_midway=stops_midway)
    with ThreadPoolExecutor() as pool:
        stalled = pool.submit(first.put, "stalled")
        wait_for(lambda: stall.happened, "the commit to stall")
        repeated = pool.submit(second.put, "stalled")
        for number in range(5):
            assert second.put(f"other-{number}").status == 200
        assert not stalled.done() and not repeated.done()
        assert (stalled.result().status, repeated.result().status) == (503, 200)
    assert [effect["title"] for effect in service.effects][5:] == ["other-4", "stalled"]


def test_absence_proves_nothing_while_a_node_that_is_cut_off_may_be_sending(
        cluster: Cluster, service: Service) -> None:
    lookup = config.lookup(service, paging="link", absence_is_proof_after="1ms")
    first, second, _ = cluster.start(config.tracker(config.route(service, timeout="5m"),
                                                    lookup=lookup))
    service.script(hold := Hold(commit_first=False))
    first.put("a", wait=0)
    hold.wait_for_request()
    cluster.wire.is_down = True
    wait_for(lambda: len(service.reads) >= 5, "lookups by the others")
    assert second.record("a")["state"] == "unknown"
    hold.release()
    cluster.wire.is_down = False
    second.wait_for_state("a", "saved")
    assert len(service.writes) == 1


def test_while_the_database_is_away_nothing_is_sent(cluster: Cluster, onceward: Onceward,
                                                    ledgers: Databases, service: Service) -> None:
    nodes = cluster.start(config.plain(service))
    proxy = onceward.proxy(service.url)
    assert nodes[0].put("before").status == 200
    service.script(hold := Hold())
    nodes[1].put("during", wait=0)
    hold.wait_for_request()
    ledgers.crash()
    try:
        hold.release()
        for node in nodes:
            assert node.put("after").json["code"] == "unavailable"
            assert node.put("before").status == node.get("/healthz").status == 503
        assert proxy.post("key").status == 503
        onceward.send("after").expect(1)
        assert len(service.writes) == 2
    finally:
        ledgers.server.start()
    for node in nodes:
        wait_for(lambda: node.put("after").status == 200, "the node to be back")
        assert node.put("before").json["replayed"]
        assert node.wait_for_state("during", "saved")["result"]["id"] == 2
    assert len(service.writes) == 3


def test_a_silent_database_is_503_too(cluster: Cluster, service: Service) -> None:
    first, _, _ = cluster.start(config.plain(service))
    cluster.wire.is_silent = True
    assert first.put("a").status == 503
    assert not service.writes
    cluster.wire.is_silent = False
    wait_for(lambda: first.put("a").status == 200, "the node to be back")


@pytest.mark.parametrize("marker, commits, status", [
    (b"accepted", True, 200), (b"accepted", False, 503),
    (b"verdict", True, 200), (b"verdict", False, None),
])
def test_a_connection_cut_during_commit(cluster: Cluster, service: Service, marker: bytes,
                                        commits: bool, status: int | None) -> None:
    first, second, _ = cluster.start(config.plain(service))
    cluster.wire.cut = cut = Cut(b'"' + marker + b'"', commits)
    answer = first.put("a")
    assert cut.happened and status in (None, answer.status)
    assert len(service.writes) == (status != 503)
    wait_for(lambda: second.put("a").status == 200, "the outcome")
    assert len(service.writes) == 1


def test_a_commit_that_cannot_be_confirmed_sends_nothing(cluster: Cluster,
                                                         service: Service) -> None:
    first, second, _ = cluster.start(config.plain(service))
    cluster.wire.cut = Cut(b'"accepted"', commits=True, stays_down=True)
    assert first.put("a").status == 503
    second.wait_for_state("a", "unknown")
    assert not service.writes


def test_a_node_notices_that_its_commits_were_lost(cluster: Cluster, onceward: Onceward,
                                                   ledgers: Databases, service: Service) -> None:
    nodes = cluster.start(config.plain(service, lookup=config.lookup(service)))
    service.script(*[refuse(429)] * 3)
    assert nodes[0].put("a").json["state"] == "queued"
    behind = ledgers.dump(cluster.ledger)
    assert nodes[0].put("a").status == 200
    ledgers.sql(cluster.ledger, behind.decode())
    assert "has lost commits" in nodes[0].put("a").json["detail"]

    for node in nodes:
        node.stop()
    onceward.run("restore", "--in-place").expect(0)
    onceward.send("a").expect(0)
    assert len(service.effects) == 1


def test_operations_under_random_kills(onceward: Onceward, ledgers: Databases,
                                       ports: Ports) -> None:
    Soak(onceward, ports, ledgers.new("soaked")).run(1000)


def shifted_clock(days: int) -> dict[str, str]:
    library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))
    env = {"LD_PRELOAD": str(library), "FAKETIME": f"{days:+}d", "DONT_FAKE_MONOTONIC": "1"}
    shown = int(subprocess.check_output(["/bin/date", "+%s"], env=env))
    assert round((shown - time.time()) / 86400) == days
    return env


def test_clocks_that_disagree_change_no_decision(cluster: Cluster, service: Service) -> None:
    route = config.route(service, timeout="2m", contract={"key": {"scope": "s", "lifetime": "1m"}})
    right, ahead, behind = cluster.start(config.tracker(route),
                                         [{}, shifted_clock(2), shifted_clock(-2)])
    service.script(hold := Hold())
    behind.put("a", wait=0)
    hold.wait_for_request()
    assert ahead.put("a", wait=0).json["state"] == "in_flight"  # Not past its deadline.
    hold.release()
    right.wait_for_state("a", "saved")
    assert ahead.put("again", {"title": "a"}).json["held_by"] == "a"  # Within the hold window.

    service.script(commit_then_cut())
    assert ahead.put("b").json["state"] == "unknown"
    assert behind.put("b").json["state"] == "unknown"  # The key would not outlive a new attempt.
    assert len(service.writes) == 2

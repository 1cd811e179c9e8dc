"""What an operator reads: the log, the metrics and the exported evidence."""
import json
import os
import pty
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from support import Json, config
from support.mcp_client import Client
from support.people import Caller, callers, token_of
from support.program import ROOT, Onceward
from support.serve import Serve
from support.service import Service, commit_then_cut, cut, refuse

SECRET = "s3cret-of-the-tracker"


def lines_of(text: str) -> list[Json]:
    return [json.loads(line) for line in text.splitlines()]


def metrics_of(server: Serve) -> dict[str, float]:
    """The label `destination` is cut down to its value."""
    lines = re.sub(r'destination="(\w+)"', r"\1", server.get("/metrics").text).splitlines()
    return {name.removeprefix("onceward_"): float(value)
            for name, value in (line.split() for line in lines if not line.startswith("#"))}


def test_the_log_has_concerns_and_decisions_but_no_secret_or_content(onceward: Onceward,
                                                                     service: Service) -> None:
    route = config.route(service)
    route["http"]["headers"]["Authorization"] = f"Bearer {SECRET}"
    onceward.configure(config.tracker(route))
    service.script(refuse(401, body={"error": f"{SECRET} is wrong\n\x1b[2J"}), cut())
    server = onceward.serve()
    server.put("barred", {"title": "private words"}, subject=f"of {SECRET}")
    for id in "lost", "lost", "fine":
        server.put(id)
    server.act("lost", "resolve", {"outcome": "not_applied", "attempt": 1, "note": "not there"})
    log = server.stop().stderr

    lines = lines_of(log)
    assert all({"time", "level", "message"} <= line.keys() for line in lines)
    assert [(line["level"], line["event"], line["id"], line.get("reason") or line["outcome"])
            for line in lines if "event" in line] == [
        ("warning", "concern", "barred", "denied"), ("warning", "concern", "lost", "unknown"),
        ("info", "decision", "lost", "not_applied")]
    assert "is wrong" in log
    for hidden in SECRET, server.token, "private words", "\\u001b":
        assert hidden not in log


def test_on_a_terminal_the_log_is_plain_text(onceward: Onceward, service: Service) -> None:
    onceward.configure(config.tracker(config.route(service)))
    ours, theirs = pty.openpty()
    with open(ours) as terminal, subprocess.Popen(
            [onceward.path, "serve", "--listen", "127.0.0.1:0"], cwd=onceward.folder,
            env=onceward.env, stdout=subprocess.DEVNULL, stderr=theirs) as server:
        os.close(theirs)
        line = terminal.readline()
        server.terminate()
    assert re.fullmatch(r"\S+Z info listening on http://\S+\n", line)


def test_the_metrics_count_what_happened(onceward: Onceward, service: Service) -> None:
    onceward.configure(config.document({
        "tracker": config.destination(config.step(config.route(service),
                                                  lookup=config.lookup(service))),
        "blind": config.destination(config.step(config.route(service)))}))
    service.script(cut(), lambda honest: commit_then_cut()(lambda: [honest(), honest()][0]),
                   refuse(403))
    server = onceward.serve()
    assert metrics_of(server)["oldest_unknown_age_seconds{blind}"] == 0
    server.put("lost", destination="blind")
    for id in "twice", "twice", "barred":
        server.put(id)

    metrics = metrics_of(server)
    expected = {'open_operations{blind,state="unknown"}': 1,
                'open_operations{tracker,state="unknown"}': 0,
                "operations_needing_operator{blind}": 1, "operations_needing_operator{tracker}": 1,
                "operations_with_duplicates{tracker}": 1, "standing_denials{tracker}": 1,
                "standing_denials{blind}": 0, "operations_accepted_total{tracker}": 2,
                "operations_replayed_total{tracker}": 1,
                'attempts_total{blind,verdict="unknown"}': 1,
                'attempts_total{tracker,verdict="denied"}': 1,
                'lookups_total{tracker,finding="found"}': 1,
                'concerns_total{tracker,reason="duplicates"}': 1,
                'concerns_total{tracker,reason="denied"}': 1}
    assert {name: metrics[name] for name in expected} == expected
    buckets = [count for name, count in metrics.items() if "commit_seconds_bucket" in name]
    assert buckets == sorted(buckets) and buckets[-1] == metrics["ledger_commit_seconds_count"] >= 6
    assert metrics["ledger_commit_seconds_sum"] > 0

    rules = (ROOT / "examples/prometheus/rules.yaml").read_text()
    assert set(re.findall(r"onceward_(\w+)", rules)) <= {name.split("{")[0] for name in metrics}
    server.act("twice", "acknowledge")
    assert metrics_of(server)["operations_with_duplicates{tracker}"] == 0


def test_the_age_is_that_of_the_oldest_doubt_not_operation(onceward: Onceward,
                                                           service: Service) -> None:
    onceward.configure(config.tracker(config.route(service)))
    service.on_write = cut()
    server = onceward.serve()
    server.put("older")
    before = time.time()
    server.put("younger")
    after = time.time()
    time.sleep(0.2)
    server.act("older", "resolve", {"outcome": "not_applied", "attempt": 1, "note": "not there"})
    least = time.time() - after
    age = metrics_of(server)["oldest_unknown_age_seconds{tracker}"]
    assert least - 0.01 <= age <= time.time() - before + 0.01


def test_export_gives_every_entry_of_a_selection(onceward: Onceward, service: Service) -> None:
    onceward.configure(config.tracker(config.route(service)))
    service.script(cut())
    server = onceward.serve()
    server.put("lost", {"title": "private words"}, subject="disk")
    ids = [f"n-{number}" for number in range(205)]  # More than a page.
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(server.put, ids))

    everything = onceward.run("export").expect(0).stdout
    assert sorted(line["id"] for line in lines_of(everything) if line["seq"] == 1) == sorted(
        ["lost", *ids])
    assert "private words" not in everything
    assert onceward.run("export", "--server", server.url, "--since", "1d").stdout == everything
    identity = {name: server.record("lost")[name]
                for name in ("id", "caller", "destination", "intent", "subject", "version")}
    evidence = server.get("/v1/operations/lost/evidence").json["evidence"]
    assert evidence[0]["about"].pop("title") == "private words"
    for selection in ["--state", "unknown"], ["--subject", "disk", "--since", "2020-01-31"]:
        assert lines_of(onceward.run("export", *selection).stdout) == [
            {**identity, **entry} for entry in evidence]
    assert onceward.run("export", "--since", "2999-01-01").expect(0).stdout == ""
    assert "7d" in onceward.run("export", "--since", "lately").expect(2).stderr


def test_a_caller_exports_only_its_own(onceward: Onceward, service: Service) -> None:
    onceward.configure({**config.tracker(config.route(service)), "callers": callers()})
    server = onceward.serve()
    for name in "bot", "other":
        Caller(server, name).put(name)
    for name, visible in ("bot", {"bot"}), ("ops", {"bot", "other"}):
        exported = onceward.run("export", "--server", server.url,
                                env={"ONCEWARD_TOKEN": token_of(name)}).expect(0)
        assert {line["id"] for line in lines_of(exported.stdout)} == visible
    [record] = Caller(server, "bot").get("/v1/operations?evidence=true").json["operations"]
    assert record["evidence"][0]["kind"] == "accepted"


TRACE = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"


def test_a_traceparent_is_kept_whichever_way_it_comes(onceward: Onceward, service: Service) -> None:
    onceward.configure(config.tracker(config.route(service)))
    server = onceward.serve()
    traced, environment = {"traceparent": TRACE}, {"TRACEPARENT": TRACE}
    body = {"destination": "tracker", "content": {"title": "api"}}
    server.request("PUT", "/v1/operations/api", body, headers=traced)
    server.request("PUT", "/v1/operations/api", body, headers={"traceparent": TRACE[:-1] + "0"})
    server.request("POST", "/v1/calls", {"name": "f", "arguments": {}}, headers=traced)
    onceward.proxy(service.url).post("proxied", headers=traced)
    for id in "here", "there":
        options = ["--server", server.url] if id == "there" else []
        onceward.run("send", "tracker", "--id", id, "--content", json.dumps({"title": id}),
                     *options, env=environment).expect(0)
    onceward.run("run", "--id", "job", "--", "true", env=environment).expect(0)
    client = Client(onceward, "mcp")
    client.ask("tools/call", name="tracker_create", arguments={"content": {"title": "mcp"}},
               _meta=traced)
    client.leave()
    records = onceward.run("list", "--json").json["operations"]
    assert [record.get("traceparent") for record in records] == [TRACE] * 7


def test_a_malformed_traceparent_is_ignored(onceward: Onceward, service: Service) -> None:
    onceward.configure(config.tracker(config.route(service)))
    server = onceward.serve()
    later = "01" + TRACE[2:]
    cases = {TRACE[:-1]: None, TRACE + "-x": None, TRACE.upper(): None, "ff" + TRACE[2:]: None,
             TRACE.replace("00f067aa0ba902b7", "0" * 16): None, later + "-more": later}
    for number, (given, kept) in enumerate(cases.items()):
        body = {"destination": "tracker", "content": {"title": given}}
        answer = server.request("PUT", f"/v1/operations/{number}", body,
                                headers={"traceparent": given})
        assert (answer.status, answer.json.get("traceparent")) == (200, kept)

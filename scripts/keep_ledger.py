"""Writes tests/fixtures/ledger-N, a ledger of the current format N, for later releases to open.

    PYTHONPATH=tests/e2e python3 scripts/keep_ledger.py

Run it once for each new format. Never run it again for a format that was released.
"""
import json
import shutil
import tempfile
from pathlib import Path

from support import config
from support.articles import article, picture
from support.ledgers import Ledgers
from support.ports import Ports
from support.program import ROOT, Onceward
from support.service import Service, commit_then_cut, refuse

# What a record must say for ever. Its sentences may be reworded.
LASTING = ("id", "caller", "destination", "intent", "subject", "version", "state", "reached",
           "complete", "needs_operator", "result", "duplicates", "checks", "created_at")


def fill(onceward: Onceward, service: Service, address: str) -> None:
    step = config.step(config.route(service), lookup=config.lookup(service))
    onceward.configure(config.document({
        "tracker": config.destination(step, verify=config.readback(service)),
        "blog": {**config.destination({**step, "creates": True}, per_subject="latest"),
                 "target": "https://blog.example", "approval": {"expires": "1h"}},
        "site": {"recipe": "site", "with": {"content": "content", "public": "public",
                                            "listen": address, "url": f"http://{address}"}},
    }, retry=config.IMPATIENT_RETRY))
    service.script(*[refuse(429)] * 3)
    onceward.send("restored").expect(6)
    onceward.run("restore", "--in-place").expect(0)
    onceward.run("restore", "--confirm").expect(0)
    onceward.run("resolve", "restored", "not_applied", "--attempt", "4", "--note", "no").expect(0)
    onceward.send("pruned").expect(0)
    onceward.run("prune", "--older-than", "0").expect(0)
    service.script(*[refuse(429)] * 3)
    onceward.send("cancelled").expect(6)
    onceward.run("restore", "--in-place").expect(0)
    onceward.run("restore", "--confirm").expect(0)
    service.script(*[refuse(429)] * 3)
    onceward.run("resolve", "cancelled", "not_applied", "--attempt", "4", "--note", "no").expect(6)
    onceward.run("cancel", "cancelled").expect(5)

    for id in "superseded", "approved":
        version = onceward.send(id, "--subject", "post", to="blog").expect(6).json["version"]
    onceward.run("approve", "approved", "--version", version).expect(0)
    onceward.send("awaiting", "--subject", "draft", to="blog").expect(6)

    service.script(commit_then_cut(), refuse(400), refuse(500), refuse(500), refuse(403))
    onceward.send("confirmed").expect(0)
    onceward.send("failed").expect(5)
    onceward.send("unknown", "--subject", "in-doubt").expect(7)
    onceward.send("abandoned").expect(7)
    onceward.run("resolve", "abandoned", "abandon", "--attempt", "1", "--note", "?").expect(5)
    onceward.send("denied").expect(4)

    onceward.write("chart.png", picture(1))
    onceward.write("tides.md", article("![A chart](chart.png)"))
    onceward.run("publish", "tides.md", "--id", "illustrated").expect(0)

    proxy = onceward.proxy(service.url, "--name", "relay")
    assert proxy.post("relayed").status == 201
    proxy.stop()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Ports() as ports, Service(ports) as service:
        onceward = Onceward(Path(folder), ports)
        fill(onceward, service, ports.address())
        records = onceward.run("list", "--json").expect(0).json["operations"]
        version = Ledgers(onceward.folder).sql(str(onceward.ledger), "PRAGMA user_version")
        kept = ROOT / "tests" / "fixtures" / f"ledger-{version}"
        kept.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(onceward.ledger, kept / "ledger.db")
        lines = [json.dumps({key: record[key] for key in LASTING}) for record in records]
        (kept / "records.json").write_text("[\n" + ",\n".join(lines) + "\n]\n")
        print(f"Wrote {kept}, with {len(records)} operations.")


if __name__ == "__main__":
    main()

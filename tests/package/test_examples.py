"""The examples, run as they are."""
import json
import subprocess
from pathlib import Path

import yaml

from package.commands import archive
from support import config
from support.ports import Ports
from support.process import Outcome
from support.program import ROOT, Onceward
from support.waiting import PATIENCE_SECONDS
from support.web import fetch

EXAMPLES = ROOT / "examples"
TOKEN = "the-token-of-ci"


def run(onceward: Onceward, *words: str | Path, **env: str) -> Outcome:
    done = subprocess.run(words, cwd=onceward.folder, env={**onceward.env, **env},
                          text=True, capture_output=True, timeout=PATIENCE_SECONDS)
    return Outcome(done.returncode, done.stdout, done.stderr)


def test_the_ci_job_publishes_what_has_changed(onceward: Onceward, ports: Ports) -> None:
    served = yaml.safe_load((EXAMPLES / "ci" / "onceward.yaml").read_text())
    site = {**served["destinations"]["blog"], **config.site(ports)}
    path = onceward.write("server/onceward.yaml",
                          json.dumps(config.document({"blog": site}, callers=served["callers"])))
    server = onceward.serve("--config", path, env={"CI_TOKEN": TOKEN, "EDITOR_TOKEN": "another"})
    job = yaml.safe_load((EXAMPLES / "ci" / "publish.yml").read_text())["jobs"]["publish"]
    run(onceward, "bash", "-e", "-c", job["steps"][-2]["run"], ARCHIVE_URL=archive().as_uri(),
        RUNNER_TEMP=str(onceward.temporary), GITHUB_PATH="path").expect(0)
    onceward.env["PATH"] = (onceward.folder / "path").read_text().strip() + ":/usr/bin:/bin"

    def merge(status: int = 0, **posts: str) -> list[str]:
        """Returns the subject of each operation so far."""
        for name, text in posts.items():
            onceward.write(f"posts/{name}.md", text)
        run(onceward, "bash", "-e", "-c", job["steps"][-1]["run"], ONCEWARD_URL=server.url,
            ONCEWARD_TOKEN=TOKEN).expect(status)
        listed = server.request("GET", "/v1/operations", token=TOKEN).json["operations"]
        return sorted(record["subject"] for record in listed)

    assert merge(one="# One\n\nFirst.\n", two="# Two\n\nSecond.\n") == ["one", "two"]
    assert merge() == ["one", "two"]
    assert merge(one="# One\n\nMended.\n") == ["one", "one", "two"]
    assert merge(2, broken="", one="# One\n\nFirst.\n") == ["one", "one", "one", "two"]
    assert "First." in fetch("GET", site["with"]["url"] + "/one/").text
    assert not list(onceward.home.rglob("*.db")), "the runner must keep no ledger"

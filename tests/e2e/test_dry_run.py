"""`publish --dry-run` and `--preview`, and `?dry_run=true`."""
import base64
from pathlib import Path

import pytest

from support import config
from support.articles import article, picture
from support.people import Caller, callers
from support.ports import Ports
from support.program import Onceward
from support.service import Service
from support.waiting import wait_for


@pytest.fixture
def site(onceward: Onceward, ports: Ports) -> None:
    onceward.configure(config.document({"blog": config.site(ports)}))


def all_files(onceward: Onceward) -> dict[Path, bytes]:
    """But for SQLite's own, which any reader touches, and its log while that is empty."""
    return {path: path.read_bytes() if path.is_file() else b""
            for folder in (onceward.folder, onceward.home, onceward.temporary)
            for path in folder.rglob("*") if path.suffix not in (".lock", ".db-shm")
            and (path.suffix != ".db-wal" or path.stat().st_size)}


@pytest.mark.usefixtures("site")
@pytest.mark.parametrize("operand", ["posts/tides.md", "posts"])
def test_it_shows_the_change_and_leaves_no_trace(onceward: Onceward, operand: str) -> None:
    def run_dry() -> str:
        before = all_files(onceward)
        shown = onceward.run("publish", operand, "--dry-run").expect(0).stdout
        assert all_files(onceward) == before
        return shown

    onceward.write("posts/chart.png", picture(1))
    onceward.write("posts/tides.md", article("![A chart](chart.png)\n\nAt ten."))
    assert "create" in run_dry().splitlines()[0]
    assert not list(onceward.folder.glob("onceward.db*"))
    onceward.run("publish", operand).expect(0)
    assert "Difference" not in run_dry()
    onceward.write("posts/chart.png", picture(2))
    onceward.write("posts/tides.md", article("![A chart](chart.png)\n\nAt noon."))
    shown = run_dry()
    assert "replace" in shown.splitlines()[0] and "- At ten." in shown and "+ At noon." in shown


@pytest.mark.usefixtures("site")
@pytest.mark.parametrize("text, options, status", [
    (article(front="draft: true"), (), 2),
    (article("{{< figure >}}"), (), 2),
    (article("![Gone](gone.png)"), (), 2),
    (article(), (), 3),
    (article("Other."), ("--id", "first"), 3),
    (article("Other."), ("--version", "sha256:0"), 3)])
def test_it_is_refused_as_the_real_run_is(onceward: Onceward, text: str, options: tuple[str, ...],
                                          status: int) -> None:
    onceward.run("publish", onceward.write("first.md", article()), "--id", "first").expect(0)
    onceward.write("second.md", text)
    dry, real = (onceward.run("publish", "second.md", *options, *more).expect(status).stderr
                 for more in (["--dry-run"], list[str]()))
    assert dry == real


def test_over_the_api(onceward: Onceward, service: Service) -> None:
    onceward.configure({**config.tracker(config.route(service), per_subject="latest"),
                        "callers": callers()})
    bot = Caller(onceward.serve(), "bot")
    body = {"destination": "tracker", "subject": "disk", "content": {"title": "Full"}}
    assert bot.ask("PUT", "/v1/operations/a?dry_run=true", body).json["change"] == "create"
    for mistyped in "", "1", "True":
        assert bot.ask("PUT", f"/v1/operations/a?dry_run={mistyped}", body).status == 400
    assert not service.requests and not bot.listed()

    assert bot.ask("PUT", "/v1/operations/a?dry_run=false", body).json["complete"]
    assert bot.ask("POST", "/v1/operations?dry_run=true", body).json["change"] == "none"
    changed = bot.ask("POST", "/v1/operations?dry_run=true", {**body, "content": {"title": "Ok"}})
    assert changed.json["change"] == "replace"
    assert changed.json["previous"]["difference"][0]["field"] == "title"
    assert len(service.requests) == 1 and bot.listed() == ["a"]


def test_a_write_that_cannot_run_dry_is_refused(onceward: Onceward, service: Service) -> None:
    onceward.configure(config.tracker(config.route(service), per_subject="once"))
    onceward.send("a", "--subject", "disk").expect(0)
    server = onceward.serve()
    for path in "subjects/release", "subjects/adopt", "calls", "calls/a/report":
        answer = server.request("POST", f"/v1/{path}?dry_run=true",
                                {"destination": "tracker", "subject": "disk"}, server.token)
        assert answer.status == 400 and "unknown parameter" in answer.json["detail"]
    onceward.send("b", "--subject", "disk").expect(3)
    assert len(service.effects) == 1


@pytest.mark.usefixtures("site")
def test_a_preview_opens_a_private_page_and_publishes_nothing(onceward: Onceward) -> None:
    onceward.write("chart.png", picture(1))
    onceward.write("tides.md", article("At *ten*. ![A chart](chart.png)", "draft: true"))
    browser = onceward.write("browser", '#!/bin/sh\necho "$1" >said && mv said opened\n')
    browser.chmod(0o755)
    shown = onceward.run("publish", "tides.md", "--preview", env={"BROWSER": str(browser)})
    page = Path(shown.expect(0).stdout.strip())
    assert "<em>ten</em>" in page.read_text()
    assert base64.b64encode(picture(1)).decode() in page.read_text()
    assert page.parent.stat().st_mode & 0o077 == 0
    wait_for((onceward.folder / "opened").exists, "the browser")
    assert (onceward.folder / "opened").read_text() == f"{page}\n"
    assert not onceward.ledger.exists() and not (onceward.folder / "content").exists()

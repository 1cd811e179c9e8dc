"""`publish --dry-run`, and `?dry_run=true`."""
from pathlib import Path

import pytest

from support import config
from support.articles import article, picture
from support.people import Caller, callers
from support.ports import Ports
from support.program import Onceward
from support.service import Service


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
                 for more in (["--dry-run"], []))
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

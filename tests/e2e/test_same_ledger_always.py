"""A ledger is never swapped, remade or trusted past its backup in silence."""
import os
import subprocess
from pathlib import Path

import pytest

from support import Json, config
from support.assistant import Assistant
from support.mcp_client import about
from support.program import Onceward
from support.service import Service, refuse


def test_a_proxy_keeps_its_ledger_until_it_is_told(onceward: Onceward, service: Service) -> None:
    proxy = onceward.proxy(service.url)
    proxy.post("k")
    onceward.run("init").expect(0)
    for _ in range(2):
        proxy.restart()
        assert proxy.post("k").header("Idempotent-Replayed") == "true"
    proxy.stop()
    onceward.write("onceward.yaml", "ledger: other.db\n")
    onceward.proxy(service.url, "--config", "onceward.yaml").post("k")
    (onceward.folder / "onceward.yaml").unlink()
    onceward.proxy(service.url).post("k")
    assert len(service.effects) == 2


@pytest.mark.parametrize("before", ["", "--config old/shop.yaml", "--ledger old/keys.db"])
def test_a_proxys_new_configuration_frees_no_key(onceward: Onceward, service: Service,
                                                 before: str) -> None:
    onceward.write("old/shop.yaml", "proxy: {}\n")
    proxy = onceward.proxy(service.url, *before.split())
    proxy.post("k")
    proxy.stop()
    onceward.write("shop.yaml", "proxy: {}\n")
    refusal = onceward.run("proxy", "--upstream", service.url, "--listen", "127.0.0.1:0",
                           "--config", "shop.yaml").expect(2).stderr
    onceward.write("shop.yaml", refusal.split("`")[1])
    onceward.proxy(service.url, "--config", "shop.yaml").post("k")
    assert len(service.effects) == 1


def test_a_ledger_that_is_in_use_for_other_work_frees_no_key(onceward: Onceward,
                                                             service: Service) -> None:
    for name in "a", "b":
        onceward.write(f"{name}/shop.yaml", "proxy: {}\n")
    onceward.run("run", "--id", "other", "--config", "b/shop.yaml", "--", "true").expect(0)
    proxy = onceward.proxy(service.url, "--config", "a/shop.yaml")
    proxy.post("k")
    proxy.stop()
    refused = onceward.run("proxy", "--upstream", service.url, "--listen", "127.0.0.1:0",
                           "--config", "b/shop.yaml")
    assert "a/onceward.db" in refused.expect(2).stderr


def test_two_projects_may_guard_one_service(onceward: Onceward, service: Service) -> None:
    onceward.write("a/shop.yaml", "proxy: {}\n")
    onceward.write("b/shop.yaml", "ledger: onceward.db\n")
    for name in "a", "b", "a":
        proxy = onceward.proxy(service.url, "--config", f"{name}/shop.yaml")
        proxy.post("k")
        proxy.stop()
    assert len(service.effects) == 2


def test_a_wrapper_keeps_its_ledger(onceward: Onceward, assistant: Assistant) -> None:
    onceward.configure({})
    id = about(assistant.wrap().call("add", text="milk", then="die"))["id"]
    onceward.folder = onceward.temporary
    assert about(assistant.wrap().call("add", text="milk", then="die")) == {"held_by": id}


@pytest.mark.parametrize("names", [("a/link.yaml", "b/real.yaml"), ("b/real.yaml", "a/link.yaml")])
@pytest.mark.parametrize("was_copy", [False, True], ids=["new", "with a ledger beside the link"])
def test_a_linked_configuration_has_one_ledger(onceward: Onceward, service: Service,
                                               names: tuple[str, str], was_copy: bool) -> None:
    text = onceward.configure(config.plain(service)).read_text()
    link = onceward.write("a/link.yaml", text)
    if was_copy:
        onceward.send("x", "--config", "a/link.yaml").expect(0)
    link.unlink()
    link.symlink_to(onceward.write("b/real.yaml", text))
    for name in ("a/link.yaml",) * was_copy + names:
        onceward.send("x", "--config", name).expect(0)
    assert len(service.effects) == 1


@pytest.mark.parametrize("loss", ["rm onceward.db", "rm onceward.db*", ": > onceward.db",
                                  "rm -r onceward.db $HOME/.local"])
def test_a_lost_ledger_is_made_anew_only_on_purpose(onceward: Onceward, service: Service,
                                                    loss: str) -> None:
    onceward.configure(config.plain(service))
    onceward.send("a").expect(0)
    subprocess.run(loss, shell=True, cwd=onceward.folder, env=onceward.env, check=True)
    for command in ["list"], ["backup", "b.db"], ["serve"]:
        assert onceward.run(*command).status in (1, 2)
    assert "restore --empty" in onceward.send("a").expect(1).json["detail"]
    assert len(service.effects) == 1
    onceward.run("restore", "--empty").expect(0)
    onceward.send("b").expect(0)
    assert "not empty" in onceward.run("restore", "--empty").expect(3).stderr


def test_a_ledger_that_held_nothing_may_go(onceward: Onceward, service: Service) -> None:
    onceward.configure(config.plain(service))
    onceward.run("list").expect(0)
    onceward.ledger.unlink()
    onceward.send("a").expect(0)


@pytest.mark.parametrize("way", ["restore", "copy"])
def test_a_restored_ledger_starts_nothing_until_that_is_confirmed(
        onceward: Onceward, service: Service, way: str) -> None:
    fallback = service.second_entrance()
    down = config.route(service, http={"url": "http://127.0.0.1:1/"})
    onceward.configure(config.tracker(config.route(service), config.route(fallback, "flow")))
    service.script(refuse(400))
    onceward.send("failed").expect(5)
    onceward.send("a").expect(0)
    onceward.run("backup", "monday.db").expect(0)
    onceward.send("b").expect(0)
    service.script(refuse(403))
    onceward.send("denied", "--subject", "s").expect(4)

    ledger = "--ledger", "new.db" if way == "restore" else "monday.db"
    if way == "restore":
        onceward.run("restore", "monday.db", *ledger).expect(0)
    assert onceward.send("a", *ledger).expect(0).json["replayed"]
    assert "restore --confirm" in onceward.send("b", *ledger).expect(1).json["detail"]
    onceward.run("retry", "failed", *ledger).expect(1)
    assert onceward.proxy(service.url, *ledger).post("k").status == 503
    assert len(service.effects) == 2

    onceward.run("restore", "--confirm", *ledger).expect(0)
    onceward.configure(config.tracker(down, config.route(fallback, "flow")))
    onceward.send("denied", "--subject", "s", *ledger).expect(6)
    assert not fallback.writes


class TestAskingFirst:
    def configure(self, onceward: Onceward, service: Service, ask_first: Json = True) -> None:
        onceward.configure(config.tracker(config.route(service),
                                          lookup=config.lookup(service, ask_first=ask_first)))

    def test_a_new_ledger_finds_what_an_old_one_sent(self, onceward: Onceward,
                                                     service: Service) -> None:
        self.configure(onceward, service)
        first = onceward.send("a").expect(0).json
        again = onceward.send("a", "--ledger", "new.db").expect(0).json
        assert (again["state"], again["result"]) == ("saved", first["result"])
        assert "from before this ledger" in again["summary"] and len(service.writes) == 1

    def test_a_failed_lookup_is_no_answer(self, onceward: Onceward, service: Service) -> None:
        self.configure(onceward, service)
        service.script_reads(*[refuse(500)] * 3)
        assert onceward.send("a").expect(6).json["needs_operator"] and not service.writes
        onceward.run("resume", "a").expect(0)

    def test_a_credential_that_may_only_write_still_does(self, onceward: Onceward,
                                                         service: Service) -> None:
        self.configure(onceward, service)
        service.on_read = refuse(403)
        onceward.send("a").expect(0)

    def test_an_old_ledger_does_not_ask(self, onceward: Onceward, service: Service,
                                        clock_set: Json) -> None:
        self.configure(onceward, service)
        onceward.send("a").expect(0)
        onceward.env.update(clock_set(8 * 86400))
        onceward.send("b").expect(0)
        assert len(service.reads) == 1


@pytest.mark.parametrize("is_open", [False, True], ids=["at rest", "in use"])
def test_a_read_only_ledger_can_be_read(onceward: Onceward, service: Service, is_open: bool,
                                        tmp_path: Path) -> None:
    onceward.configure(config.plain(service))
    if is_open:
        onceward.serve()
    onceward.send("a").expect(0)
    for path in [*onceward.folder.iterdir(), onceward.folder]:
        path.chmod(0o500)
    # Root may write anything, unless it gives up that right.
    drop = ["setpriv", "--bounding-set=-dac_override"] if os.getuid() == 0 else []
    for command, status in [
            (["status", "a"], 0), (["list"], 0), (["backup", str(tmp_path / "b.db")], 0),
            (["send", "tracker", "--id", "b", "--content", '{"title": "b"}'], 1)]:
        done = subprocess.run([*drop, onceward.path, *command], cwd=onceward.folder,
                              env=onceward.env, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
    onceward.folder.chmod(0o700)
    assert "read-only" in done.stderr and len(service.effects) == 1

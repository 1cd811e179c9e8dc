"""`make install`, the .deb and the service. These change the machine, so they share one worker."""
import configparser
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from package.commands import AS_ROOT, BUILD, run
from support.program import ROOT, Onceward
from support.waiting import PATIENCE_SECONDS
from support.web import fetch

INSTALLED = Path("/usr/bin/onceward")
UNIT = Path("/usr/lib/systemd/system/onceward.service")


def apt_get(*words: str | Path) -> None:
    run(*AS_ROOT, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "--yes",
        "--no-install-recommends", "-o", "DPkg::Lock::Timeout=300", *words, seconds=600)


@pytest.fixture(scope="module")
def package() -> Iterator[Path]:
    for path in INSTALLED, Path("/etc/onceward"):
        assert not path.exists(), f"{path} exists, and these tests would remove it"
    [path] = BUILD.glob("onceward_*.deb")
    apt_get("install", path)
    try:
        yield path
    finally:
        apt_get("purge", "onceward")
    assert not any(path.exists() for path in (INSTALLED, UNIT, Path("/etc/onceward")))


def test_install_and_uninstall_keep_to_destdir(tmp_path: Path) -> None:
    stage, prefix = tmp_path / "a stage", "/opt/once ward"
    manifest = BUILD / "install_manifest.txt"  # It may be that of a real installation.
    before = manifest.read_bytes() if manifest.exists() else b""
    make = ["make", "--old-file=all", "-C", str(ROOT), f"BUILD={BUILD}", f"DESTDIR={stage}"]
    try:
        run(*make, "install", f"PREFIX={prefix}")
        installed = Path(f"{stage}{prefix}")
        assert [path.name for path in stage.glob("*/*")] == ["once ward"]
        version = run(installed / "bin/onceward", "--version")
        assert re.fullmatch(r"onceward \d+\.\d+\.\d+\n", version)
        unit = (installed / "lib/systemd/system/onceward.service").read_text()
        assert f'ExecStart="{prefix}/bin/onceward" serve' in unit

        (installed / "share/onceward/mine").touch()
        assert subprocess.run([*make, "uninstall", "PREFIX=/other"], capture_output=True).returncode
        run(*make, "uninstall", f"PREFIX={prefix}/")
        assert [path.name for path in stage.rglob("*") if path.is_file()] == ["mine"]
    finally:
        manifest.unlink(missing_ok=True)
        if before:
            manifest.write_bytes(before)


def test_it_depends_on_every_library_that_it_loads(package: Path) -> None:
    depends = run("dpkg-deb", "--field", package, "Depends")
    needed = re.findall(r"NEEDED +(lib\S+)", run("objdump", "-p", INSTALLED))
    owners = re.findall(r"^([^: ]+):\S* /(?:usr/)?lib/[^/]+/[^/]+$",
                        run("dpkg", "--search", *(f"*/{name}" for name in needed)), re.MULTILINE)
    assert "libpq5" in owners
    assert set(owners) <= set(re.findall(r"[^\s,]+", depends))


@pytest.mark.usefixtures("package", "default_ports")
def test_it_runs_the_demo_and_publishes_away_from_the_checkout(onceward: Onceward) -> None:
    onceward.path = INSTALLED
    assert onceward.run("demo", "--json").expect(0).json == {"ok": True}
    article = shutil.copy(ROOT / "examples" / "hello.md", onceward.folder)
    record = onceward.run("publish", article, "--json").expect(0).json
    assert record["state"] == "publicly_verified"


@pytest.mark.usefixtures("package")
def test_systemd_finds_the_unit_right_and_confined() -> None:
    run("systemd-analyze", "verify", "--man=no", "--recursive-errors=no", UNIT)
    run("systemd-analyze", "security", "--offline=true", "--threshold=20", UNIT)


def system_calls(name: str) -> set[str]:
    """Those in one of systemd's groups."""
    if not name.startswith("@"):
        return {name}
    members = re.findall(r"^ +([@\w-]+)$", run("systemd-analyze", "syscall-filter", name), re.M)
    return set().union(*map(system_calls, members))


@pytest.mark.usefixtures("package", "default_ports")
def test_the_service_does_nothing_that_its_unit_forbids(onceward: Onceward) -> None:
    """There may be no systemd running. So this runs the unit's command as its user, with no
    capabilities, and holds what it does against the unit's lists."""
    unit = configparser.ConfigParser(interpolation=None)
    unit.read(UNIT)
    service = unit["Service"]
    user, trace = service["User"], onceward.folder / "trace"
    state = run(*AS_ROOT, "mktemp", "--directory", "/tmp/onceward-state.XXXXXX").strip()
    run(*AS_ROOT, "chown", f"{user}:", state)
    running = subprocess.Popen(
        [*AS_ROOT, "strace", "--follow-forks", "--output", trace,
         "setpriv", "--reuid", user, "--regid", user, "--init-groups", "--no-new-privs",
         "--inh-caps=-all", "--reset-env", *shlex.split(service["ExecStart"]),
         "--ledger", f"{state}/onceward.db"], cwd="/", stdout=subprocess.PIPE, text=True)
    assert running.stdout
    try:
        assert "#token=" in running.stdout.readline()
        assert service["StandardOutput"] == "null", "the token would be in the journal"
        onceward.path = INSTALLED
        publish = ["publish", str(ROOT / "examples" / "hello.md"), "--to", "site", "--json",
                   "--server", "http://127.0.0.1:7411"]
        onceward.run(*publish).expect(4)
        token = run(*AS_ROOT, "cat", f"{state}/onceward.db.token").strip()
        record = onceward.run(*publish, env={"ONCEWARD_TOKEN": token}).expect(0).json
        assert fetch("GET", record["result"]["url"]).status == 200
    finally:
        if running.poll() is None:
            run(*AS_ROOT, "sh", "-c", f"kill -TERM {trace.read_text().split()[0]}")
        status = running.wait(PATIENCE_SECONDS)
        run(*AS_ROOT, "rm", "-r", state)
    assert status == 0

    calls = trace.read_text().partition(f'execve("{INSTALLED}"')[2]
    made = set(re.findall(r"^\d+ +(\w+)\(", calls, re.MULTILINE))
    assert {"fsync", "execve", "connect"} <= made <= system_calls(service["SystemCallFilter"])
    assert set(re.findall(r"socket(?:pair)?\((\w+)", calls)) <= set(
        service["RestrictAddressFamilies"].split())
    assert not re.search(r"CLONE_NEW|S_IS[UG]ID|personality\(|sched_setscheduler\(", calls)
    written = re.findall(r'openat\(AT_FDCWD, "([^"]+)", O_(?:WRONLY|RDWR)', calls)
    assert written and all(path.startswith(("/tmp/", "/dev/null")) for path in written)

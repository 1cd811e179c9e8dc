"""The archive, in a bare root of another Debian release, and the image, as it says to run it."""
import json
import re
import shutil
import subprocess
import tarfile
from collections.abc import Iterator
from pathlib import Path

import pytest

from package.commands import AS_ROOT, BUILD, archive, run
from support import config
from support.ports import Ports
from support.program import ROOT
from support.service import Service
from support.tls import make_certificate
from support.waiting import PATIENCE_SECONDS
from support.web import Request, Response, WebServer, fetch


@pytest.fixture(scope="module")
def bare(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Path]:
    """It has a shell and the core utilities, and so its own C library."""
    root = tmp_path_factory.mktemp("bare") / "root"
    own = re.findall(r"VERSION_CODENAME=(\w+)", Path("/etc/os-release").read_text())
    mirror = run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()[:1]
    run(*AS_ROOT, "mmdebstrap", "--quiet", "--variant=extract",
        "--include=base-files,dash,coreutils", "bookworm" if own == ["trixie"] else "trixie", root,
        *mirror, seconds=300)
    run(*AS_ROOT, "chmod", "-R", "a+rwX", root)
    (root / "opt/a place").mkdir(parents=True)
    (root / "work").mkdir()
    run("tar", "-xf", archive(), "-C", root / "opt/a place", "--strip-components=1")
    (root / "usr/bin/onceward").symlink_to("/opt/a place/bin/onceward")
    yield root
    run(*AS_ROOT, "rm", "-rf", root)


def entering(root: Path, *options: str, first: str = "true") -> list[str]:
    """The start of a command that runs in `root`, with mounts of its own."""
    script = f'{first} && mkdir -p "$0/proc" "$0/dev" && mount --rbind /proc "$0/proc" && ' \
             'mount --rbind /dev "$0/dev" && exec "$@"'
    return [*AS_ROOT, "unshare", "--mount", "sh", "-c", script, str(root),
            "unshare", f"--root={root}", *options]


def inside(root: Path, *words: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([*entering(root, "--wd=/work"), "/usr/bin/env", "-i", "PATH=/usr/bin",
                           "HOME=/work", "onceward", *words],
                          text=True, capture_output=True, timeout=PATIENCE_SECONDS)


@pytest.mark.usefixtures("default_ports")
def test_it_runs_the_demo_and_publishes(bare: Path) -> None:
    assert not list((bare / "usr").rglob("libcurl*"))
    assert json.loads(inside(bare, "demo", "--json").stdout) == {"ok": True}
    shutil.copy(ROOT / "examples" / "hello.md", bare / "work")
    record = json.loads(inside(bare, "publish", "hello.md", "--json").stdout)
    assert record["state"] == "publicly_verified"


def test_a_command_keeps_the_systems_libraries(bare: Path) -> None:
    done = inside(bare, "run", "--id", "maps", "--", "sh", "-c", "env; cat /proc/self/maps")
    assert "/usr/lib/x86_64-linux-gnu/libc.so" in done.stdout and "a place" not in done.stdout


@pytest.mark.parametrize("place", ["etc/ssl/certs/ca-certificates.crt",
                                   "etc/pki/tls/certs/ca-bundle.crt", "etc/ssl/ca-bundle.pem"])
def test_it_finds_the_systems_authorities(bare: Path, ports: Ports, tmp_path: Path,
                                          place: str) -> None:
    certificate, context = make_certificate(tmp_path)
    service = ports.enter_context(Service(ports, context))
    (bare / "work/tls.yaml").write_text(json.dumps(config.tracker(config.route(service))))
    send = ("send", "tracker", "--config=tls.yaml", f"--ledger={tmp_path.name}.db", "--id=a",
            '--content={"title": "a"}')
    assert inside(bare, *send).returncode == 6 and not service.writes
    (bare / place).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(certificate, bare / place)
    try:
        assert inside(bare, *send).returncode == 0 and len(service.writes) == 1
    finally:
        (bare / place).unlink()


class OldPage(WebServer):
    def answer(self, request: Request) -> Response:
        page = "<title>港</title><h1>港</h1><p>船は九時に出ます。</p>".encode("shift_jis")
        return Response(200, page, {"Content-Type": "text/html; charset=shift_jis"})


def test_it_brings_its_own_charsets(bare: Path, ports: Ports) -> None:
    run(*AS_ROOT, "rm", "-rf", bare / "usr/lib/x86_64-linux-gnu/gconv")
    page = ports.enter_context(OldPage(ports))
    (bare / "work/port.md").write_text("# 港\n\n船は九時に出ます。\n")
    done = inside(bare, "verify", "port.md", "--url", page.url, "--skip", "listing")
    assert done.returncode == 0, done.stdout + done.stderr


def test_every_library_has_its_licence() -> None:
    with tarfile.open(archive()) as files:
        names = [Path(name) for name in files.getnames()]
    libraries = [f"*/{name.name}" for name in names
                 if name.parent.name == "onceward" and ".so" in name.name]
    owners = set(re.findall(r"^([^: ]+):", run("dpkg", "--search", *libraries), re.MULTILINE))
    carried = {name.name for name in names if name.parent.name == "licences"}
    assert {"libc6", "libcurl4", "common-licenses"} <= carried and len(libraries) > 30
    for_other_processors = ("lib32", "libx32", "libc6-")
    assert {owner for owner in owners if not owner.startswith(for_other_processors)} <= carried


def test_the_image_is_not_root_and_keeps_its_ledger_in_a_volume(tmp_path: Path,
                                                                service: Service) -> None:
    [image] = BUILD.glob("onceward-*-image.tar")
    layout, bundle, volume = tmp_path / "layout", tmp_path / "bundle", tmp_path / "volume"
    layout.mkdir()
    run("tar", "-xf", image, "-C", layout)
    [tag] = run("umoci", "list", "--layout", layout).split()
    run(*AS_ROOT, "umoci", "unpack", "--image", f"{layout}:{tag}", bundle)
    settings = json.loads(run(*AS_ROOT, "cat", bundle / "config.json"))
    process, root = settings["process"], bundle / "rootfs"
    assert process["user"]["uid"] != 0
    assert process["cwd"] in [each["destination"] for each in settings["mounts"]]

    # As an engine makes a volume: from the image's folder, with its owner.
    run(*AS_ROOT, "cp", "-a", f"{root}{process['cwd']}", volume)
    document = {**config.tracker(config.route(service)),
                "callers": {"bot": {"token": "t", "may": ["*"]}}}
    (tmp_path / "onceward.yaml").write_text(json.dumps(document))
    run(*AS_ROOT, "install", "-m", "644", tmp_path / "onceward.yaml", volume)
    start = [*entering(root, f"--wd={process['cwd']}", f"--setuid={process['user']['uid']}",
                       f"--setgid={process['user']['gid']}",
                       first=f'mount --bind "{volume}" "$0{process["cwd"]}"'),
             "/bin/env", "-i", *process["env"], *process["args"][:-1], "--listen=127.0.0.1:0"]
    body = {"destination": "tracker", "content": {"title": "a"}}
    try:
        for is_repeat in False, True:
            with subprocess.Popen(start, text=True, stdout=subprocess.PIPE) as container:
                assert container.stdout
                url = container.stdout.readline().split()[-1]
                try:
                    record = fetch("PUT", url + "v1/operations/a", body,
                                   {"Authorization": "Bearer t"}).json
                finally:
                    run(*AS_ROOT, "kill", str(container.pid))
            assert (container.returncode, record["replayed"]) == (0, is_repeat)
        assert len(service.writes) == 1
        assert run(*AS_ROOT, "stat", "--format=%u", volume / "onceward.db") == "65532\n"
        assert not run(*AS_ROOT, "find", root, "-newer", tmp_path / "onceward.yaml", "-type", "f")
    finally:
        run(*AS_ROOT, "rm", "-rf", bundle, volume)

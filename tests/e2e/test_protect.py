"""`onceward protect`, on files in a home and a working folder of the test's own."""
import json
import os
import pty
import select
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest
from support import Json
from support.assistant import Assistant
from support.mcp_client import about
from support.program import Onceward
from support.waiting import PATIENCE_SECONDS

FILES: Json = {"command": "npx", "args": ["-y", "files"]}
BEFORE = """\ufeff// My servers.
{
\t"servers": {
\t\t"files": {
\t\t\t"args": [
\t\t\t\t"-y", // Never ask.
\t\t\t\t"files",
\t\t\t],
\t\t\t"command": "npx",
\t\t},
\t\t"My clock!": {"command": "uvx clock --utc" /* , "args": [] */},
\t\t"tracker": {
\t\t\t"type": "http",
\t\t\t"url": "https://tracker.example/mcp",
\t\t\t"headers": {"X-Key": "${input:key}" /* From IT. */}
\t\t},
\t\t"mine": {"command": "onceward", "args": ["wrap", "--name", "mine", "--", "mine"]}
\t}
}""".replace("\n", "\r\n")
AFTER = """\ufeff// My servers.
{
\t"servers": {
\t\t"files": {
\t\t\t"args": [
\t\t\t\t"wrap",
\t\t\t\t"--name",
\t\t\t\t"files",
\t\t\t\t"--",
\t\t\t\t"npx",
\t\t\t\t"-y", // Never ask.
\t\t\t\t"files",
\t\t\t],
\t\t\t"command": "PROGRAM",
\t\t},
\t\t"My clock!": {"command": "PROGRAM", "args": ["wrap", "--name", "My-clock", "--", \
"uvx", "clock", "--utc"] /* , "args": [] */},
\t\t"tracker": {
\t\t\t"type": "stdio",
\t\t\t"command": "PROGRAM",
\t\t\t"args": ["wrap", "--name", "tracker", "--url", "https://tracker.example/mcp", \
"--header", "X-Key: $MCP_HEADER_X_KEY"],
\t\t\t"env": {"MCP_HEADER_X_KEY": "${input:key}" /* From IT. */}
\t\t},
\t\t"mine": {"command": "onceward", "args": ["wrap", "--name", "mine", "--", "mine"]}
\t}
}""".replace("\n", "\r\n")


def write(onceward: Onceward, name: str = ".mcp.json", **servers: Json) -> Path:
    return onceward.write(name, json.dumps({"mcpServers": servers}, indent=2))


def servers_in(path: Path) -> Json:
    return json.loads(path.read_text())["mcpServers"]


def protect(onceward: Onceward, *arguments: str | Path) -> Json:
    return onceward.run("protect", "--yes", "--json", *arguments).expect(0).json["files"]


def test_layout_stays_a_repeat_changes_nothing_and_undo_gives_the_bytes(onceward: Onceward) -> None:
    path = onceward.write(".vscode/mcp.json", BEFORE)
    assert "--yes" in onceward.run("protect", stdin="y\n").expect(0).stdout
    assert path.read_bytes() == BEFORE.encode() and not list(onceward.home.iterdir())

    copy = Path(protect(onceward)[0]["copy"])
    assert (copy.read_bytes(), copy.stat().st_mode & 0o777) == (BEFORE.encode(), 0o600)
    assert copy.is_relative_to(onceward.home)
    assert not protect(onceward)[0]["written"]
    assert path.read_bytes().decode() == AFTER.replace("PROGRAM", str(onceward.path))

    protect(onceward, "--undo")
    assert path.read_bytes() == BEFORE.encode()


@pytest.mark.parametrize("name, keys", [
    ("~/.config/Claude/claude_desktop_config.json", ["mcpServers"]),
    ("~/.claude.json", ["mcpServers"]),
    ("~/.claude.json", ["projects", "/home/me/app", "mcpServers"]),
    ("~/.cursor/mcp.json", ["mcpServers"]),
    ("~/.config/Code/User/settings.json", ["mcp", "servers"]),
    ("~/.config/Code - Insiders/User/profiles/-5e1/mcp.json", ["servers"]),
    (".cursor/mcp.json", ["mcpServers"]),
    (".vscode/settings.json", ["mcp.servers"]),
    ("app.code-workspace", ["settings", "mcp", "servers"]),
])
def test_each_place_is_found(onceward: Onceward, name: str, keys: list[str]) -> None:
    content: Json = {"files": FILES}
    for key in reversed(keys):
        content = {key: content}
    path = onceward.write(name.replace("~", str(onceward.home)), json.dumps(content))
    protect(onceward)
    assert '["wrap", "--name", "files", "--", "npx", "-y", "files"]' in path.read_text()


def test_a_protected_entry_guards_its_server(onceward: Onceward, assistant: Assistant) -> None:
    program, *arguments = map(str, assistant.server.command)
    path = write(onceward, notes={"command": program, "args": arguments})
    protect(onceward)
    result = assistant.start(*servers_in(path)["notes"]["args"]).call("append", text="milk")
    assert onceward.record(about(result)["id"])["destination"] == "notes"


def test_undo_keeps_what_was_changed_since(onceward: Onceward) -> None:
    remote: Json = {"type": "streamable-http", "url": "https://a.example", "env": {"A": "1"}}
    path = write(onceward, files=FILES, bare={"command": "bare"},
                 remote={**remote, "headers": {"Key": "old"}})
    protect(onceward)
    servers = servers_in(path)
    servers["files"]["args"].insert(1, "--strict")
    servers["files"]["args"].append("notes")
    servers["remote"]["env"]["MCP_HEADER_KEY"] = "new"
    servers["renamed"] = servers.pop("bare")
    path.unlink()
    moved = write(onceward, "moved/.mcp.json", **servers, added=FILES)
    protect(onceward, "--undo", moved)
    assert servers_in(moved) == {
        "files": {"command": "npx", "args": ["-y", "files", "notes"]}, "added": FILES,
        "remote": {**remote, "headers": {"Key": "new"}}, "renamed": {"command": "bare"}}


@pytest.mark.parametrize("server, reason", [
    ({"type": "sse", "url": "https://a.example"}, "legacy SSE"),
    ({"url": "https://a.example/sse?key=1"}, "legacy SSE"),
    ({"url": "unix:///run/a.sock"}, "not an HTTP address"),
    ({"url": "https://a.example", "oauth": {"clientId": "a"}}, "signs in"),
    ({"url": "https://a.example", "headers": {"A-B": "1", "A_B": "2"}}, "`headers`"),
    ({"url": "http://127.0.0.1:7411/mcp"}, "onceward itself"),
    ({"command": "/usr/bin/onceward", "args": ["mcp"]}, "runs onceward"),
    ({"command": "sh", "args": ["-c", "cd a && onceward wrap -- a"]}, "runs onceward"),
    ({"command": "cmd", "args": ["/c", "npx"]}, "Windows"),
    ({"command": "C:\\Program Files\\node"}, "Windows"),
    ({"command": "cd a && ./a"}, "plain words"),
    ({"command": "a", "args": "-y"}, "list of strings"),
    ({"command": "a", "sandboxEnabled": True}, "sandbox"),
])
def test_what_cannot_be_wrapped_is_left(onceward: Onceward, server: Json, reason: str) -> None:
    path = write(onceward, it=server)
    assert reason in protect(onceward)[0]["servers"][0]["reason"]
    assert servers_in(path) == {"it": server}


def test_a_path_with_spaces_stays_one_word(onceward: Onceward) -> None:
    program = str(onceward.write("My Tools/server", ""))
    path = write(onceward, it={"command": program})
    protect(onceward)
    assert servers_in(path)["it"]["args"][3:] == ["--", program]


def test_only_the_same_server_shares_a_name_across_runs(onceward: Onceward) -> None:
    names = []
    for index, server in enumerate([FILES, {"command": "other"}, FILES]):
        path = write(onceward, f"{index}.json", files=server)
        protect(onceward, path)
        names.append(servers_in(path)["files"]["args"][2])
    assert names[0] == names[2] == "files" and names[1].startswith("files-")


def test_only_a_project_in_git_gets_the_plain_name(onceward: Onceward) -> None:
    (onceward.home.parent / ".git").mkdir()
    shared = write(onceward, files=FILES)
    own = write(onceward, f"{onceward.home}/.claude.json", files=FILES)
    assert "Do not commit" in onceward.run("protect", env={"PATH": "/nowhere"}).stdout
    onceward.run("protect", "--yes", env={"PATH": str(onceward.path.parent)}).expect(0)
    assert servers_in(shared)["files"]["command"] == "onceward"
    assert servers_in(own)["files"]["command"] == str(onceward.path)


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_no_credential_or_escape_is_printed(onceward: Onceward, options: list[str]) -> None:
    servers: Json = {
        "a\x1b[2J": {"command": "a --key SECRET", "args": ["SECRET"], "env": {"A": "SECRET"}},
        "b": {"url": "https://b.example/SECRET?key=SECRET", "headers": {"Key": "SECRET"}},
        "c": {"url": "https://SECRET:SECRET/@c.example"}}
    write(onceward, **servers)
    for action in options, [*options, "--undo"]:
        output = onceward.run("protect", "--yes", *action).expect(0).output
        assert "b.example" in output and "SECRET" not in output and "\x1b" not in output


def test_a_link_its_mode_and_its_owner_stay(onceward: Onceward) -> None:
    real = write(onceward, "dotfiles/mcp.json", files=FILES)
    real.chmod(0o660)
    if os.geteuid() == 0:
        os.chown(real, 1234, 5678)
    link = onceward.folder / ".mcp.json"
    link.symlink_to(real)
    old = real.stat()
    protect(onceward)
    new = real.stat()
    assert link.is_symlink() and "wrap" in real.read_text()
    assert (new.st_mode, new.st_uid, new.st_gid) == (old.st_mode, old.st_uid, old.st_gid)


def test_a_broken_file_is_named_and_does_not_stop_the_others(onceward: Onceward) -> None:
    onceward.write(".mcp.json", '{"mcpServers": {\n"a": SECRET}}')
    sound = write(onceward, ".cursor/mcp.json", files=FILES)
    outcome = onceward.run("protect", "--yes").expect(2)
    assert ".mcp.json:2:" in outcome.stderr and "SECRET" not in outcome.output
    assert "wrap" in sound.read_text()


def answer(onceward: Onceward, reply: bytes, meanwhile: Callable[[], object] = tuple) -> int:
    ours, theirs = pty.openpty()
    with subprocess.Popen([onceward.path, "protect"], cwd=onceward.folder, env=onceward.env,
                          stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        try:
            shown = b""
            while b"[y/N]" not in shown:
                assert select.select([ours], [], [], PATIENCE_SECONDS)[0], shown
                shown += os.read(ours, 4096)
            meanwhile()
            os.write(ours, reply)
            return process.wait(PATIENCE_SECONDS)
        finally:
            os.close(ours)


@pytest.mark.parametrize("reply, is_wrapped", [(b"y\n", True), (b"\n", False)])
def test_a_terminal_is_asked(onceward: Onceward, reply: bytes, is_wrapped: bool) -> None:
    path = write(onceward, files=FILES)
    assert answer(onceward, reply) == 0
    assert ("wrap" in path.read_text()) == is_wrapped


def test_a_file_that_changed_during_the_question_is_refused(onceward: Onceward) -> None:
    path = write(onceward, files=FILES)
    assert answer(onceward, b"y\n", lambda: write(onceward, other=FILES)) == 3
    assert servers_in(path) == {"other": FILES}
    assert list(onceward.folder.iterdir()) == [path]

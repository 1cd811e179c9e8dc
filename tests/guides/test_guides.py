"""The README and the guides work as pasted.

A page's `sh` blocks run in one shell. Each line of a `text` block must be in the output of the
block before it, in that order, with … for any text.
"""
import os
import re
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from support.ports import Ports, default_ports_lock
from support.program import Onceward

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/guides/*.md"))]
NEXT_BLOCK = "-- the next block --"


def read_blocks(page: str) -> list[tuple[str, list[str]]]:
    """Commands with what they print. CI itself runs those that build, on a bare machine."""
    blocks: list[tuple[str, list[str]]] = []
    for language, text in re.findall(r"^```(\w*)\n(.*?)^```$", page, re.M | re.S):
        if language == "sh":
            blocks.append((text, []))
        elif language == "text":
            blocks[-1][1].extend(filter(None, text.splitlines()))
    return [block for block in blocks if not block[0].startswith("make ")]


def run_in_shell(onceward: Onceward, script: str) -> str:
    env = {**onceward.env, "PATH": f"{onceward.path.parent}:{onceward.env['PATH']}",
           "npm_config_offline": "true", "npm_config_update_notifier": "false"}
    log = onceward.temporary / "output"
    with log.open("w") as output:
        shell = subprocess.Popen(["bash", "-e", "-c", script], cwd=onceward.folder, env=env,
                                 stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                                 start_new_session=True)
    try:
        assert shell.wait(120) == 0, log.read_text()
    finally:
        with suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)
    return log.read_text()


@pytest.mark.parametrize("page", PAGES, ids=[page.stem for page in PAGES])
def test_a_page_works_as_pasted(page: Path, tmp_path: Path) -> None:
    with default_ports_lock(), Ports() as ports:
        onceward = Onceward(tmp_path, ports)
        shutil.copytree(ROOT / "examples", onceward.folder / "examples")
        (tmp_path / "node_modules").symlink_to(ROOT / "tests/mcp/node_modules")
        shop = onceward.folder / "examples/shop.py"
        shop_port = str(ports.reserve())
        shop.write_text(shop.read_text().replace("3000", shop_port))
        shutil.copy(shop, onceward.folder)
        text = page.read_text().replace(":8080", f":{ports.reserve()}")
        blocks = read_blocks(re.sub(r":3000\b", f":{shop_port}", text))
        script = f"echo '{NEXT_BLOCK}'\n".join(commands for commands, _ in blocks)
        outputs = run_in_shell(onceward, script).split(NEXT_BLOCK)

    assert any(lines for _, lines in blocks)
    for (commands, lines), output in zip(blocks, outputs, strict=True):
        patterns = (".*".join(re.escape(part.strip()) for part in line.split("…"))
                    for line in lines)
        assert re.search(r"[\s\S]*".join(patterns), output), f"{commands}\nprinted:\n{output}"

"""Each way to install the libraries, with no network."""
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.program import PROGRAM, ROOT, Onceward

PACKED = PROGRAM.parent / "libraries"  # By `make libraries`.


def run(*words: str | Path, **options: Path) -> str:
    return subprocess.check_output(words, text=True, cwd=options.get("cwd"))


def source(kind: str, onceward: Onceward) -> str:
    """For git, a repository of the files as they are now, committed or not."""
    if kind != "git":
        [packed] = PACKED.glob(f"onceward-{onceward.run('--version').stdout.split()[1]}*.{kind}")
        return str(packed)
    clone = onceward.temporary / "clone"
    shutil.copytree(ROOT / "libraries", clone / "libraries")
    for name in "package.json", "package-lock.json", ".gitignore":
        shutil.copy(ROOT / name, clone)
    for words in ["init"], ["add", "."], ["commit", "-m", "All"]:
        run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *words,
            cwd=clone)
    return f"git+file://{clone}"


@pytest.mark.parametrize("kind", ["whl", "git"])
def test_pip(kind: str, onceward: Onceward, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv("PYTHONPATH")
    run(sys.executable, "-m", "pip", "install", "--no-index", "--no-build-isolation", "--target=.",
        source(kind, onceward) + ("#subdirectory=libraries/python" if kind == "git" else ""))
    script = "import onceward, os\n@onceward.guard\ndef pid(): return os.getpid()\nprint(pid())"
    assert run(sys.executable, "-c", script) == run(sys.executable, "-c", script)
    assert Path("onceward/py.typed").exists()


@pytest.mark.parametrize("kind", ["tgz", "git"])
def test_npm(kind: str, onceward: Onceward) -> None:
    onceward.write("package.json", json.dumps({"type": "module"}))
    run("npm", "install", "--offline", "--no-audit", "--no-fund", source(kind, onceward))
    onceward.write("pid.js", 'import { guard } from "onceward";\n'
                             'console.log(await guard("pid", () => process.pid)());')
    assert run("node", "pid.js") == run("node", "pid.js")
    assert [path.name for path in Path("node_modules").glob("[!.]*")] == ["onceward"]
    assert Path("node_modules/onceward/libraries/typescript/types.d.ts").exists()

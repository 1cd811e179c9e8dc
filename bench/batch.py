"""`publish` of a folder of 1,000 articles to the built-in site.

Each has 3 KB of text, and every tenth a picture. The first run, with all of them new, is timed
once. The repeat is the median of five, with the site's address held by a socket that counts its
connections, and it must change no file of the site.
"""
import json
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import PROGRAM, Goals

ARTICLES = 1000
ADDRESS = "127.0.0.1", 18510
PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="9"/>'


def write_blog(folder: Path) -> None:
    address = f"{ADDRESS[0]}:{ADDRESS[1]}"
    site = {"content": "content", "public": "public", "url": f"http://{address}", "listen": address}
    (folder / "onceward.yaml").write_text(
        json.dumps({"destinations": {"blog": {"recipe": "site", "with": site}}}))
    (folder / "posts").mkdir()
    for number in range(ARTICLES):
        text = "".join(f"Part {part} of note {number}. " + "The tide comes *in* again. " * 10
                       + "\n\n" for part in range(10))
        if number % 10 == 0:
            (folder / "posts" / f"{number}.svg").write_text(PICTURE.format(number + 1))
            text += f"![A chart]({number}.svg)\n"
        (folder / "posts" / f"{number}.md").write_text(
            f"---\ntitle: Note {number}\ntags: [sea]\n---\n\n{text}")


def publish(folder: Path, outcome: str) -> float:
    began = time.perf_counter()
    done = subprocess.run([PROGRAM, "publish", "posts", "--json"], cwd=folder, capture_output=True,
                          check=False)
    seconds = time.perf_counter() - began
    counts = json.loads(done.stdout)["counts"]
    if counts[outcome] != ARTICLES:
        sys.exit(f"not all were {outcome}: {counts}")
    return seconds


def stamps(folder: Path) -> dict[Path, int]:
    return {path: path.stat().st_mtime_ns
            for name in ("content", "public") for path in (folder / name).rglob("*")}


def main() -> None:
    goals = Goals()
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        folder = Path(name)
        write_blog(folder)
        goals.show("1,000 new articles", f"{publish(folder, 'created'):.1f} s")
        before = stamps(folder)
        with socket.create_server(ADDRESS) as site:
            seconds = statistics.median(publish(folder, "unchanged") for _ in range(5))
            site.setblocking(False)
            try:
                is_quiet = not site.accept()
            except BlockingIOError:
                is_quiet = stamps(folder) == before
        goals.show("1,000 unchanged articles", f"{seconds:.2f} s", "under 2 s", seconds < 2)
        goals.show("the site meanwhile", "untouched" if is_quiet else "touched", "untouched",
                   is_quiet)
    goals.finish()


if __name__ == "__main__":
    main()

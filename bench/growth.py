#!/usr/bin/env python3
"""Shows that ten times the input costs about ten times as much, whatever its shape.

Usage: bench/growth.py [PROGRAM [PART_OF_A_NAME]]

Each case runs a whole command on 100 KB and on 1 MB of one repeated piece, on loopback. The cost is
the processor time of the command and its children, and the peak memory of the largest. It exits 1
if either grows over 15 times; a quadratic cost would grow 100 times. It needs GNU time.

The cases of histories.py repeat a request ten times as often, and are judged by processor time.
"""
import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from http.server import ThreadingHTTPServer
from pathlib import Path

from harness import PROGRAM
from histories import HISTORIES
from verify import QuietHandler

SIZES = 100_000, 1_000_000
RATIO_MAX = 15
FLAT_RATIO_MAX = 2

ARTICLES = {
    "paragraphs": "The ferry left at {n}.\n\n",
    "equal paragraphs": "La la la.\n\n",
    "one paragraph": "The *ferry* left at {n}.\n",
    "typography": "\"It's\" 3x4 -- {n}... :) &amp; <<é>> ",
    "links in a paragraph": "[pier {n}](/{n}/) ",
    "bare links in a paragraph": "www.pier{n}.test ",
    "images in a paragraph": "![](https://pictures.example/{n}.png) ",
    "headings": "## Pier {n} {{#p{n}}}\n\n",
    "list items": "1. Pier {n}\n",
    "table rows": "| a | {n} |\n| - | - |\n",
    "lines of code": "    depth << {n};\n",
    "footnotes": "Pier.[^{n}]\n\n[^{n}]: Note {n}.\n\n",
    "shortcodes": "Pier {n} {{{{< x >}}}} [a](/{n}/) ",
    "open shortcodes": "{{{{< x {n} ",
}
PAGES = {
    "a theme's paragraphs": "<p>Advert {n}</p>",
    "a theme's cards": "<article><h2><a href=/{n}/>Post {n}</a></h2><p>Teaser</p></article>",
    "teasers of the article": "<div><p>First.</p></div>",
    "links side by side": "<a href=/{n}/>Post {n}</a> ",
    "links to the article": "<a href=/post/>More {n}</a> ",
    "links to the article in paragraphs": "<p><a href=/post/>More {n}</a>",
    "canonical links": "<link rel=canonical href=/post/>",
}
LISTS = {
    "JSON items": ("[", '{{"id": {n}, "key": "other"}},', "{}]"),
    "XML items": ("<list>", "<item><id>{n}</id><key>other</key></item>", "</list>"),
}
CONTENTS = {
    "keys": ("{", '"key {n}": 1,', '"text": ""}'),
    "fractions": ('{"text": "", "list": [', "0.30000000000{n},", "0]}"),
    "markup": ('{"text": "', "<b a='{n}'><!-- <script ", '"}'),
}


@dataclass(frozen=True)
class Place:
    folder: Path  # Its subfolder `public` is served at `url`.
    url: str

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path


@dataclass(frozen=True)
class Command:
    arguments: list[str | Path]
    statuses: tuple[int, ...] = (0,)
    says: str = ""  # Shows that it did the work.


Case = Callable[[Place, int], Command]


def repeat(piece: str, size: int) -> str:
    count = size // len(piece.format(n=100_000).encode())
    return "".join(piece.format(n=100_000 + n) for n in range(count))


def article(piece: str, place: Place, size: int) -> Command:
    file = place.write("content/post.md", "# Post\n\n" + repeat(piece, size))
    previous = place.write("previous.md", "# Post\n\n" + repeat(piece.replace("{n}", "9{n}"), size))
    subprocess.run([PROGRAM, "render", "--content", file.parent, "--public",
                    place.folder / "public", "--url", place.url], check=True, capture_output=True)
    return Command(["verify", file, "--url", f"{place.url}/post/", "--previous", previous])


def page(piece: str, place: Place, size: int) -> Command:
    html = ("<!doctype html><title>Post</title><link rel=canonical href=/post/>"
            f"<div>{repeat(piece, size)}</div><main><p>First.<p>Second.</main>")
    place.write("public/post/index.html", html)
    place.write("public/index.html", html)
    file = place.write("post.md", "# Post\n\nFirst.\n\nThird.\n")
    return Command(["verify", file, "--url", f"{place.url}/post/"], (6,), "block 2 of 2")


def front_matter(place: Place, size: int) -> Command:
    keys = repeat("key{n}: [a, b]\n", size)
    file = place.write("content/post.md", f"---\ntitle: Post\n{keys}---\nText.\n")
    return Command(["render", "--content", file.parent, "--public", place.folder / "public",
                    "--url", place.url])


def send(place: Place, step: object, content: str) -> list[str | Path]:
    config = {"ledger": f"{os.urandom(4).hex()}.db", "retry": {"patience": "1ms"},
              "destinations": {"d": {"intents": {"i": {"steps": [step]}}}}}
    return ["send", "d", "--id", "a", "--content", f"@{place.write('content.json', content)}",
            "--config", place.write("onceward.yaml", json.dumps(config)), "--json"]


def lookup(name: str, place: Place, size: int) -> Command:
    start, piece, end = LISTS[name]
    place.write("public/list", start + repeat(piece, size) + piece.format(n=7).replace(
        "other", "mine") + end)
    is_xml = start.startswith("<")
    question = {"http": {"url": f"{place.url}/list"}, "items": "/list" if is_xml else "",
                "match": {"/key": "mine"}, "result": {"id": "/id"},
                **({"xml": {"item": "item"}} if is_xml else {})}
    step = {"name": "s", "routes": [{"name": "r", "exec": {"argv": ["false"]}}], "lookup": question}
    return Command(send(place, step, "{}"))


def content(name: str, place: Place, size: int) -> Command:
    start, piece, end = CONTENTS[name]
    stdin = "{{content}} {{content.text | entities '<' | replace 'a' 'b' | lower | html}}"
    step = {"name": "s", "routes": [{"name": "r", "exec": {"argv": ["true"], "stdin": stdin}}]}
    return Command(send(place, step, start + repeat(piece, size) + end))


def configuration(piece: str, key: str, place: Place, size: int) -> Command:
    file = place.write("onceward.yaml", f"{key}:\n{repeat(piece, size)}")
    return Command(["list", "--config", file])


def cases() -> Iterator[tuple[str, Case]]:
    yield from ((f"article: {name}", partial(article, piece)) for name, piece in ARTICLES.items())
    yield "article: front matter", front_matter
    yield from ((f"page: {name}", partial(page, piece)) for name, piece in PAGES.items())
    yield from ((f"lookup: {name}", partial(lookup, name)) for name in LISTS)
    yield from ((f"content: {name}", partial(content, name)) for name in CONTENTS)
    yield "configuration: destinations", partial(
        configuration, "  d{n}: {{intents: {{i: {{steps: [{{name: s, routes: [{{name: r, "
        "http: {{url: 'http://127.0.0.1/{n}'}}}}]}}]}}}}}}\n", "destinations")


def cost(place: Place, command: Command) -> tuple[float, float]:
    """Seconds and MiB. Unless time(1) stands between, this script's own memory would count."""
    report = place.folder / "memory"
    with tempfile.TemporaryFile("w+") as output:
        child = subprocess.Popen(["time", "-qf", "%M", "-o", report, PROGRAM,
                                  *command.arguments], stdout=output, stderr=output)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        said = output.read()
    if child.returncode not in command.statuses or command.says not in said:
        sys.exit(f"{command.arguments[0]} exited with {child.returncode}:\n{said[:600]}")
    return usage.ru_utime + usage.ru_stime, int(report.read_text()) / 1024


def measure(place: Place, wanted: str) -> bool:
    print(f"{'':42}{'100 KB':>10}{'1 MB':>10}{'ratio':>7}{'100 KB':>10}{'1 MB':>10}{'ratio':>7}")
    ratios = []
    for name, case in cases():
        if wanted in name:
            (short, small), (long, large) = (cost(place, case(place, size)) for size in SIZES)
            ratios += [long / short, large / small]
            print(f"{name:42}{short * 1000:7.0f} ms{long * 1000:7.0f} ms{long / short:7.1f}"
                  f"{small:6.0f} MiB{large:6.0f} MiB{large / small:7.1f}", flush=True)
    return max(ratios, default=0) <= RATIO_MAX


def measure_histories(wanted: str) -> bool:
    holds = True
    for name, history in HISTORIES.items():
        if wanted in name:
            with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
                short = history.seconds(Path(one), history.count)
                long = history.seconds(Path(other), history.count * 10)
            holds &= long / short <= (FLAT_RATIO_MAX if history.is_flat else RATIO_MAX)
            print(f"{name:42}{short * 1000:7.0f} ms{long * 1000:7.0f} ms{long / short:7.1f}"
                  f"   for {history.count} and {history.count * 10}", flush=True)
    return holds


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        handler = partial(QuietHandler, directory=f"{folder}/public")
        with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            place = Place(Path(folder), f"http://127.0.0.1:{server.server_port}")
            wanted = "".join(sys.argv[2:3])
            if not all([measure(place, wanted), measure_histories(wanted)]):
                sys.exit("a ratio is over its limit")


if __name__ == "__main__":
    main()

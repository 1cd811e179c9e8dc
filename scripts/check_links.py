"""Fails if a link in the manual leads to no file of the repository, or to no heading in that file.

Links to other sites are not followed.
"""
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGES = ("*.md", "docs/**/*.md", "libraries/*/README.md", "tests/*/README.md")


def prose(page: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines outside blocks of code."""
    is_code = False
    for number, line in enumerate(page.read_text(encoding="utf-8").splitlines(), start=1):
        if line.lstrip().startswith("```"):
            is_code = not is_code
        elif not is_code:
            yield number, line


def anchors(page: Path) -> set[str]:
    """As GitHub makes them from the headings."""
    headings = (line.lstrip("#").strip() for _, line in prose(page) if re.match("#+ ", line))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def dead_links(page: Path) -> Iterator[str]:
    for number, line in prose(page):
        for link in re.findall(r"\]\(([^):]+)\)", re.sub("`[^`]*`", "", line)):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                yield f"{page.relative_to(ROOT)}:{number}: {link} leads nowhere"


if __name__ == "__main__":
    pages = sorted(page for pattern in PAGES for page in ROOT.glob(pattern))
    sys.exit("\n".join(fault for page in pages for fault in dead_links(page)) or 0)

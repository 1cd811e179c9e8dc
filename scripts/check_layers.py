"""Fails if a file under src/ includes a header of a layer that is not below its own.

The arrows are the add_layer() lines of CMakeLists.txt. The linker alone would miss a wrong one that
brings in only a type or a macro.
"""
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def visible_layers() -> dict[str, set[str]]:
    visible: dict[str, set[str]] = {}
    build = (ROOT / "CMakeLists.txt").read_text()
    for arguments in re.findall(r"^add_layer\(([^)]*)\)", build, re.MULTILINE):
        layer, *below = arguments.split()
        visible[layer] = {layer}.union(*(visible.get(name, set()) for name in below))
    return visible


def wrong_includes() -> Iterator[str]:
    visible = visible_layers()
    for path in sorted([*ROOT.glob("src/*/**/*.[ch]"), *ROOT.glob("src/*/**/*.cpp")]):
        layer = path.relative_to(ROOT).parts[1]
        for number, line in enumerate(path.read_text().splitlines(), start=1):
            include = re.match(r'\s*#\s*include\s*"(.+)"', line)
            if include and include[1].partition("/")[0] not in visible.get(layer, set()):
                yield f'{path.relative_to(ROOT)}:{number}: {layer} may not include "{include[1]}"'


if __name__ == "__main__":
    sys.exit("\n".join(wrong_includes()) or 0)

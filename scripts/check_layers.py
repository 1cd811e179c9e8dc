"""Fails if a file under src/ includes a header of a layer that is not below its own.

The arrows are the add_layer() lines of CMakeLists.txt. The linker alone would miss a wrong one that
brings in only a type or a macro.
"""
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def visible_layers() -> dict[str, set[str]]:
    visible: dict[str, set[str]] = {}
    build = (ROOT / "CMakeLists.txt").read_text()
    for arguments in re.findall(r"^add_layer\(([^)]*)\)", build, re.MULTILINE):
        folder, *below = arguments.split()
        lower = [layer for layer in visible if Path(layer).name in below]
        visible[folder] = {folder}.union(*(visible[layer] for layer in lower))
    return visible


def layer_of(path: str, layers: Iterable[str]) -> str:
    path = "engine/loop/" if path == "engine/engine.h" else path  # The loop's own interface.
    return next((layer for layer in layers if path.startswith(f"{layer}/")), path)


def wrong_includes() -> Iterator[str]:
    visible = visible_layers()
    for path in sorted([*ROOT.glob("src/*/**/*.[ch]"), *ROOT.glob("src/*/**/*.cpp")]):
        layer = layer_of(path.relative_to(ROOT / "src").as_posix(), visible)
        for number, line in enumerate(path.read_text().splitlines(), start=1):
            include = re.match(r'\s*#\s*include\s*"(.+)"', line)
            if include and layer_of(include[1], visible) not in visible.get(layer, set()):
                yield f'{path.relative_to(ROOT)}:{number}: {layer} may not include "{include[1]}"'


if __name__ == "__main__":
    sys.exit("\n".join(wrong_includes()) or 0)

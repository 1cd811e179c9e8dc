"""The built-in site as a test's destination, and what readers can get of it."""
import re
from pathlib import Path
from urllib.parse import unquote

from support import Json, config
from support.ports import Ports
from support.process import Outcome
from support.program import Onceward


class Blog:
    def __init__(self, onceward: Onceward, ports: Ports) -> None:
        self.onceward = onceward
        self.public = onceward.folder / "public"
        self._destination = config.site(ports)
        self.configure()

    def configure(self, **changes: Json) -> None:
        self.onceward.configure(config.document({"blog": {**self._destination, **changes}}))

    def publish(self, name: str, text: str, *options: str) -> Outcome:
        self.onceward.write(name, text)
        return self.onceward.run("publish", name, "--json", *options)

    def refusal(self, name: str, text: str, *options: str) -> str:
        """Its words, once it is seen that nothing was recorded or sent."""
        before = self._traces()
        detail = str(self.publish(name, text, *options).expect(2).json["detail"])
        assert self._traces() == before
        return detail

    def page(self, slug: str) -> str:
        return (self.public / slug / "index.html").read_text()

    def files_of(self, slug: str) -> list[bytes]:
        """What the page's own paths lead to, in order."""
        paths = re.findall(r"""(?:src|srcset|href)=["']([^"':#? ]+\.\w+)["'? ]""", self.page(slug))
        return [(self.public / slug / unquote(path)).read_bytes() for path in paths]

    def has(self, words: str) -> bool:
        return any(words.encode() in path.read_bytes() for path in self._public_files())

    @property
    def slugs(self) -> list[str]:
        return sorted(path.parent.name for path in self.public.glob("*/index.html"))

    def _public_files(self) -> list[Path]:
        return [path for path in self.public.rglob("*") if path.is_file()]

    def _traces(self) -> tuple[str, list[Path]]:
        return (self.onceward.run("list", "--json").stdout,
                sorted((self.onceward.folder / "content").rglob("*")))

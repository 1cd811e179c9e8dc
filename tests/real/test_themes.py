"""The reader's checks on real themes: no alarm on a whole page, and no pass for a spoiled one."""
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from real.blogs import Article, Blog, Ghost, Hugo, WordPress
from real.spoil import CORRECTIONS, PAGES
from real.testbed import Testbed
from support.ports import Ports
from support.program import Onceward
from support.web import fetch
from support.website import Website

FERRY = Article.named("night-ferry")
ARTICLES = [FERRY, Article.named("odd-corners"), FERRY.repeated(30)]
THEMES = {"wordpress": ["twentytwentyone", "twentytwentytwo", "twentytwentythree"],
          "ghost": ["casper", "source"],
          "hugo": list(Hugo.LOOKS)}


@dataclass
class Site:
    blog: Blog
    themes: list[str]
    urls: dict[Article, str]

    def each_theme(self) -> Iterator[str]:
        pages = set()
        for theme in self.themes:
            self.blog.wear(theme)
            pages.add(fetch("GET", self.urls[FERRY]).text)
            yield theme
        assert len(pages) == len(self.themes), "a theme did not change the page"


@pytest.fixture(scope="module", params=THEMES)
def site(request: pytest.FixtureRequest, testbed: Testbed,
         tmp_path_factory: pytest.TempPathFactory) -> Iterator[Site]:
    """Not a shared one, since its look changes."""
    name = request.param
    system = testbed.start(name)
    blog: Blog
    if name == "wordpress":
        blog = WordPress(system.env)
    elif name == "ghost":
        blog = Ghost(system.env)
    else:
        blog = Hugo(system.env, tmp_path_factory.mktemp("clone"))
    yield Site(blog, THEMES[name], {article: blog.post(article) for article in ARTICLES})
    system.stop()


def faults(onceward: Onceward, file: Path, url: str, *options: str | Path) -> dict[str, str]:
    """These articles were posted without their pictures."""
    outcome = onceward.run("verify", file, "--url", url, "--skip", "pictures", "--json", *options)
    return {each["name"]: each["detail"] for each in outcome.json["checks"] if not each["ok"]}


def test_a_whole_article_is_verified(onceward: Onceward, site: Site) -> None:
    for theme in site.each_theme():
        for article, url in site.urls.items():
            file = onceward.write("article.md", article.source)
            assert not faults(onceward, file, url, "--previous", file), (theme, article)


def test_no_spoiled_or_stale_page_is_verified(onceward: Onceward, ports: Ports,
                                              site: Site) -> None:
    mirror = ports.enter_context(Website(ports))
    previous = onceward.write("previous.md", FERRY.source)
    for theme in site.each_theme():
        address = urlsplit(site.urls[FERRY])
        page = fetch("GET", site.urls[FERRY]).text.replace(f"http://{address.netloc}", mirror.url)

        def passes(html: str, markdown: str, *options: str | Path) -> bool:
            return "body" not in faults(onceward, onceward.write("article.md", markdown),
                                        mirror.put(address.path, html), "--skip", "listing",
                                        *options)

        assert passes(page, FERRY.source), theme
        missed = [name for name, spoil in PAGES.items() if passes(spoil(page), FERRY.source)]
        missed += [name for name, correct in CORRECTIONS.items()
                   if passes(page, correct(FERRY.source), "--previous", previous)]
        assert not missed, theme

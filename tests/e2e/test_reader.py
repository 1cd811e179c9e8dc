"""The reader's checks through `verify`: what is requested, and which answers count."""
from collections.abc import Callable

import pytest

from support import config
from support.articles import picture
from support.ports import Ports
from support.program import Onceward
from support.service import Service
from support.web import Response
from support.website import HTML, Website, article_page, listing_page

TITLE = "Late"
BODY = "<p>Привет.</p><p>The end.</p>"
PAGE_CHECKS = {"status", "body", "title", "canonical"}
Failing = Callable[..., dict[str, str]]


@pytest.fixture
def url(website: Website) -> str:
    return website.publish("late", TITLE, BODY)


@pytest.fixture
def failing(onceward: Onceward, url: str) -> Failing:
    """Runs `verify`, and gives the detail of each check that fails."""
    def run(*options: str, at: str = url, markdown: str = "Привет.\n\nThe end.",
            env: dict[str, str] | None = None) -> dict[str, str]:
        article = onceward.write("late.md", f"# {TITLE}\n\n{markdown}\n")
        outcome = onceward.run("verify", article, "--url", at, "--json", *options, env=env)
        faults = {each["name"]: each["detail"] for each in outcome.json["checks"] if not each["ok"]}
        assert outcome.json["verified"] == (not faults)
        return faults
    return run


def test_the_reader_is_anonymous(failing: Failing, website: Website, ports: Ports) -> None:
    website.pages["/old"] = Response(302, headers={"Location": "/late/", "Set-Cookie": "a=b"})
    with Website(ports) as proxy:
        assert not failing(at=website.url.replace("//", "//jo:secret@") + "/old",
                           env={"http_proxy": proxy.url})
        assert not proxy.requests
    assert [request.target for request in website.requests] == ["/old", "/late/", "/"]
    for request in website.requests:
        assert not {"Cookie", "Authorization", "Cache-Control", "Pragma"} & set(request.headers)


def test_an_address_with_no_scheme_is_a_usage_error(onceward: Onceward, url: str) -> None:
    article = onceward.write("late.md", f"# {TITLE}\n\nThe end.\n")
    refused = onceward.run("verify", article, "--url", url.removeprefix("http://")).expect(2)
    assert "http://" in refused.stderr


@pytest.mark.parametrize("redirects, faults", [(5, set()), (6, PAGE_CHECKS | {"listing"})])
def test_five_redirects_are_followed(failing: Failing, website: Website, redirects: int,
                                     faults: set[str]) -> None:
    for hop in range(1, redirects + 1):
        website.redirect(f"/{hop}", f"/{hop - 1}" if hop > 1 else "/late/")
    assert set(failing(at=f"{website.url}/{redirects}")) == faults


def test_nothing_outside_the_origin_is_requested(failing: Failing, website: Website,
                                                 ports: Ports) -> None:
    with Website(ports) as other:
        website.redirect("/late/", other.publish("late", TITLE, BODY))
        website.put("/", f'<a rel="next" href="{other.url}/">Next</a>')
        assert set(failing()) == PAGE_CHECKS | {"listing"}
        assert "not requested" in failing("--listing", other.url)["listing"]
        assert not other.requests


@pytest.mark.parametrize("status, headers, cut, words", [
    (404, {"Age": "124"}, None, "Age: 124"),
    (206, {}, None, "answers 206"),
    (200, {"Content-Type": "text/plain"}, None, "not HTML"),
    (200, {}, -1, "no whole answer"),
    (200, {f"X-{n}": "x" * 8000 for n in range(9)}, None, "too large"),
])
def test_only_a_whole_200_of_html_counts(failing: Failing, website: Website, url: str, status: int,
                                         headers: dict[str, str], cut: int | None,
                                         words: str) -> None:
    website.pages["/late/"] = Response(status, article_page(TITLE, BODY, url).encode(),
                                       {"Content-Type": HTML, **headers}, cut)
    faults = failing()
    assert set(faults) == PAGE_CHECKS
    assert words in faults["status"] and "not checked" in faults["body"]


def test_a_page_past_the_limit_is_refused(failing: Failing, website: Website, url: str) -> None:
    website.put("/late/", article_page(TITLE, BODY, url) + " " * (16 << 20))
    assert "too large" in failing()["status"]


@pytest.mark.parametrize("charset", ["windows-1251", "utf-16", "shift_jis"])
def test_the_charset_is_honoured(failing: Failing, website: Website, url: str,
                                 charset: str) -> None:
    website.put("/late/", article_page(TITLE, BODY, url).encode(charset),
                f"text/html; charset={charset}")
    assert not failing()


def test_a_bottomless_page_fails_cleanly(failing: Failing, website: Website) -> None:
    website.publish("late", TITLE, BODY + "<span>" * 300_000)
    assert "elements deep" in failing()["body"]


def test_a_long_article_is_read_to_its_end(failing: Failing, website: Website) -> None:
    lines = [f"Paragraph {n} of a long and rather dull article." for n in range(20_000)]
    website.publish("late", TITLE, "".join(f"<p>{line}</p>" for line in lines[:-1]))
    assert "block 20000 of 20000 is missing" in failing(markdown="\n\n".join(lines))["body"]


@pytest.mark.parametrize("page, faults", [(100, set()), (101, {"listing"})])
def test_a_hundred_pages_of_the_listing_are_read(failing: Failing, website: Website, url: str,
                                                 page: int, faults: set[str]) -> None:
    for number in range(1, page):
        website.put(f"/list?page={number}", f'<a rel="next" href="?page={number + 1}">More</a>')
    website.put(f"/list?page={page}", listing_page({url: TITLE}))
    assert set(failing("--listing", website.url + "/list?page=1")) == faults


def test_a_listing_that_loops_is_read_once(failing: Failing, website: Website) -> None:
    website.put("/", '<a rel="next" href="/2">More</a>')
    website.put("/2", '<a rel="next" href="/">More</a>')
    assert set(failing()) == {"listing"}
    assert [request.target for request in website.requests] == ["/late/", "/", "/2"]


def test_the_options_reach_the_checks(failing: Failing, onceward: Onceward,
                                      website: Website) -> None:
    website.publish("late", TITLE, '<p>Привет.</p><p class="ad">Buy.</p><p>The end.</p><p>Old.</p>')
    website.put("/", "Nothing yet.")
    options = ["--ignore", "ad", "--skip", "listing"]
    assert set(failing()) == {"body", "listing"}
    assert not failing(*options)
    previous = onceward.write("old.md", f"# {TITLE}\n\nOld.\n")
    assert "previous version" in failing(*options, "--previous", previous)["body"]


@pytest.mark.parametrize("answer, faults", [
    (Response(200, picture(1), {"Content-Type": "image/png"}), set()),
    (Response(404, picture(1), {"Content-Type": "image/png"}), {"pictures"}),
    (Response(200, b"<title>Not found</title>", {"Content-Type": HTML}), {"pictures"})])
def test_pictures_are_requested(failing: Failing, website: Website, answer: Response,
                                faults: set[str]) -> None:
    website.publish("late", TITLE, '<p>A <img src="/chart.png" alt=""></p>')
    website.pages["/chart.png"] = answer
    assert set(failing(markdown="A ![](/chart.png)")) == faults


def test_pictures_on_other_hosts_are_counted(onceward: Onceward, website: Website,
                                             ports: Ports) -> None:
    with Website(ports) as other:
        url = website.publish("late", TITLE, f'<p>A <img src="{other.url}/a.png" alt=""></p>')
        article = onceward.write("late.md", f"# {TITLE}\n\nA ![]({other.url}/a.png)\n")
        checks = onceward.run("verify", article, "--url", url, "--json").expect(0).json["checks"]
        assert (checks[-1]["elsewhere"], other.requests) == (1, [])


def test_a_meta_refresh_fails(failing: Failing, website: Website) -> None:
    website.publish("late", TITLE, BODY + '<meta http-equiv="Refresh" content="0;url=/login">')
    assert "refresh" in failing()["status"]


def test_non_ascii_text_needs_an_encoding(failing: Failing, website: Website, url: str) -> None:
    website.put("/late/", article_page(TITLE, BODY, url), "text/html")
    assert "encoding" in failing()["status"]
    website.put("/late/", article_page(TITLE, "<p>Plain.</p>", url), "text/html")
    assert not failing(markdown="Plain.")


def test_noindex_and_a_missing_canonical_are_told_of(onceward: Onceward, service: Service,
                                                     website: Website, url: str) -> None:
    website.put("/late/", '<meta name="robots" content="noindex">'
                          f'<title>Site | {TITLE} | Blog</title><article>{BODY}</article>')
    onceward.configure(config.tracker(config.route(service), verify={"article": {"url": url}}))
    content = {"title": TITLE, "markdown": "Привет.\n\nThe end."}
    record = onceward.send("a", content=content).expect(0).json
    assert record["state"] == "confirmed"
    assert "canonical" in record["summary"] and "noindex" in record["summary"]

"""The `devto` recipe, on a mock."""
import pytest

from support import Json, config
from support.ports import Ports
from support.process import Outcome
from support.program import Onceward
from support.service import Honest
from support.web import Response
from vendors.forem import KEY, Forem

CANONICAL = "https://blog.example/tides/"
BODY = "High water is\nat *ten*.\n\n## Tables\n\n```sh\ntide --at 10\n```\n\nThat is all.\n"


@pytest.fixture
def forem(onceward: Onceward, ports: Ports) -> Forem:
    mock = ports.enter_context(Forem(ports))
    configure(onceward, mock)
    return mock


def configure(onceward: Onceward, mock: Forem, retry: Json = None, **changes: Json) -> None:
    onceward.configure(config.recipe("devto", {"url": mock.url, "api_key": KEY, **changes}, retry,
                                     sandbox=True))


def publish(onceward: Onceward, body: str = BODY, title: str = "Tides & times",
            tags: str = "sea, time") -> Outcome:
    onceward.write("tides.md",
                   f"---\ntitle: {title}\ncanonical_url: {CANONICAL}\ntags: [{tags}]\n---\n{body}")
    return onceward.run("publish", "tides.md", "--to", "devto", "--json")


def test_it_passes_the_drill(onceward: Onceward, forem: Forem) -> None:
    report = onceward.run("drill", "devto", "--json").expect(0).json
    assert report["totals"] == {"passed": 9, "failed": 0, "not_tested": 0}
    assert {row["state"] for row in report["cases"]} == {"publicly_verified"}
    assert len(forem.effects) == 9


def test_a_lost_article_is_found_behind_drafts(onceward: Onceward, forem: Forem) -> None:
    def lose_then_draft(honest: Honest) -> None:
        honest()
        for _ in range(600):
            forem.add("A draft")

    forem.script(lose_then_draft)
    record = publish(onceward).expect(0).json
    article = forem.effects[0]
    assert (record["state"], record["result"]["url"]) == ("publicly_verified", article["url"])
    assert (article["canonical_url"], article["tags"]) == (CANONICAL, ["sea", "time"])
    assert len(forem.writes) == 1


def test_a_page_with_another_canonical_link_is_not_verified(onceward: Onceward,
                                                            forem: Forem) -> None:
    def spoil(honest: Honest) -> Response:
        answer = honest()
        forem.effects[0]["canonical_url"] = "https://other.example/"
        return answer

    configure(onceward, forem, config.IMPATIENT_RETRY)
    forem.script(spoil)
    checks = publish(onceward).expect(6).json["checks"]
    assert [check["name"] for check in checks if not check["ok"]] == ["canonical"]


def test_a_new_version_makes_no_second_article(onceward: Onceward, forem: Forem) -> None:
    publish(onceward).expect(0)
    publish(onceward, "High water is at noon.", "Tides").expect(3)
    assert len(forem.writes) == 1


def test_a_picture_is_renamed_and_so_needs_the_body_skipped(onceward: Onceward,
                                                            forem: Forem) -> None:
    body = "A chart:\n\n![the tide](https://blog.example/chart.png)\n"
    configure(onceward, forem, config.IMPATIENT_RETRY)
    assert publish(onceward, body).expect(6).json["state"] == "delivery_started"
    configure(onceward, forem, skip=["body"])
    assert publish(onceward, body).expect(0).json["state"] == "confirmed"
    assert len(forem.writes) == 1


@pytest.mark.parametrize("change, status, words", [
    ({"title": "a" * 129}, 2, "128"),
    ({"body": "![a chart](chart.png)"}, 2, "chart.png"),
    ({"body": "{{< figure >}}"}, 2, "figure"),
    ({"tags": "a, b, c, d, e"}, 5, "maximum of 4 tags"),
], ids=["title", "file", "shortcode", "tags"])
def test_a_refusal_says_why(onceward: Onceward, forem: Forem, change: Json, status: int,
                            words: str) -> None:
    onceward.write("chart.png", b"\x89PNG\r\n\x1a\n")
    assert words in publish(onceward, **change).expect(status).output
    assert forem.effects == []


def test_a_wrong_key_is_a_denial(onceward: Onceward, forem: Forem) -> None:
    onceward.run("doctor").expect(0)
    configure(onceward, forem, api_key="forem-old-key")
    assert "was revoked" in onceward.run("doctor", "--json").expect(1).stdout
    publish(onceward).expect(4)

"""The `mastodon` recipe, on a mock."""
from base64 import b64encode

import pytest

from support import Json, config
from support.ports import Ports
from support.process import Outcome
from support.program import Onceward
from support.records import verdicts
from support.service import accept, commit_then_cut, reply
from vendors.mastodon import TOKEN, Mastodon, error

PNG = b"\x89PNG\r\n\x1a\n\x00\xff"


@pytest.fixture
def mastodon(onceward: Onceward, ports: Ports) -> Mastodon:
    mock = ports.enter_context(Mastodon(ports))
    configure(onceward, mock)
    return mock


def configure(onceward: Onceward, mock: Mastodon, token: str = TOKEN, retry: Json = None) -> None:
    onceward.configure(config.recipe("mastodon", {"url": mock.url, "token": token}, retry,
                                     sandbox=True))


def post(onceward: Onceward, text: str = " Hello\n") -> Outcome:
    return onceward.send("first", to="mastodon.post", content={"text": text})


def post_picture(onceward: Onceward, picture: bytes = PNG, type: str = "image/png") -> Outcome:
    return onceward.send("first", to="mastodon.post_picture", content={
        "text": "Hello", "picture": b64encode(picture).decode(), "type": type,
        "description": "A café"})


def test_it_passes_the_drill_but_for_uploads(onceward: Onceward, mastodon: Mastodon) -> None:
    rows = onceward.run("drill", "mastodon", "--json").expect(0).json["cases"]
    assert {(row["intent"], row["step"], row["result"]) for row in rows} == {
        ("post", None, "passed"), ("post", "post", "passed"), ("post_picture", "post", "passed"),
        ("post_picture", None, "not_tested"), ("post_picture", "upload", "not_tested")}
    assert len({status["text"] for status in mastodon.effects}) == len(rows)
    assert len(mastodon.effects) == len(rows)


def test_a_server_that_ignores_the_key_fails_the_drill(onceward: Onceward,
                                                       mastodon: Mastodon) -> None:
    mastodon.keeps_keys = False
    report = onceward.run("drill", "mastodon.post", "--json").expect(1).json
    assert report["totals"]["failed"] == 7
    assert len(report["made"]) == len(mastodon.effects) > len(report["cases"])


def test_two_lost_answers_make_one_post_with_its_picture(onceward: Onceward,
                                                         mastodon: Mastodon) -> None:
    mastodon.script(commit_then_cut(), accept(), commit_then_cut())
    record = post_picture(onceward).expect(0).json
    [status] = mastodon.effects
    assert (record["state"], record["result"]["url"]) == ("confirmed", status["url"])
    [media] = [mastodon.media[each["id"]] for each in status["media_attachments"]]
    assert (media["bytes"], media["description"]) == (PNG, "A café")


def test_an_animation_is_posted_once_it_is_converted(onceward: Onceward,
                                                     mastodon: Mastodon) -> None:
    assert post_picture(onceward, b"GIF89a", "image/gif").expect(0).json["state"] == "confirmed"
    assert (len(mastodon.writes), len(mastodon.effects)) == (2, 1)


def test_a_conversion_that_fails_posts_nothing(onceward: Onceward, mastodon: Mastodon) -> None:
    mastodon.processing_fails = True
    record = post_picture(onceward, b"GIF89a", "image/gif").json
    assert not record["complete"] and "Error processing" in record["summary"]
    assert [write.path for write in mastodon.writes] == ["/api/v2/media"]


def test_a_file_that_is_no_picture_posts_nothing(onceward: Onceward, mastodon: Mastodon) -> None:
    assert "type is invalid" in post_picture(onceward, b"words").expect(5).output
    assert mastodon.effects == []


def test_a_long_text_is_refused(onceward: Onceward, mastodon: Mastodon) -> None:
    assert "limit of 500" in post(onceward, "a" * 501).expect(5).output
    assert mastodon.effects == []


def test_a_duplicate_record_is_doubt(onceward: Onceward, mastodon: Mastodon) -> None:
    mastodon.script(reply(error(422, "Duplicate record")))
    record = post(onceward).expect(0).json
    assert verdicts(record) == ["unknown", "applied"]


def test_a_post_that_is_dropped_as_spam_is_not_confirmed(onceward: Onceward,
                                                         mastodon: Mastodon) -> None:
    configure(onceward, mastodon, retry=config.IMPATIENT_RETRY)
    mastodon.drops_as_spam = True
    assert post(onceward).expect(6).json["state"] == "delivery_started"
    assert len(mastodon.writes) == 1


def test_a_wrong_token_is_a_denial(onceward: Onceward, mastodon: Mastodon) -> None:
    onceward.run("doctor").expect(0)
    configure(onceward, mastodon, "mastodon-old-token")
    assert "make a new one" in onceward.run("doctor", "--json").expect(1).stdout
    post(onceward).expect(4)

"""The `slack` recipe, on a mock."""
import pytest

from support import Json, config
from support.ports import Ports
from support.process import Outcome
from support.program import Onceward
from support.records import first_verdict, seconds_to_wait, verdicts
from support.service import Honest, commit_then, commit_then_cut, reply
from support.web import Response
from vendors.slack import CHANNEL, TOKEN, Slack, error


@pytest.fixture
def slack(ports: Ports) -> Slack:
    return ports.enter_context(Slack(ports))


def configure(onceward: Onceward, slack: Slack, retry: Json = None, **changes: Json) -> None:
    onceward.configure(config.recipe(
        "slack", {"url": slack.url, "token": TOKEN, "channel": CHANNEL, **changes}, retry))


def post(onceward: Onceward, slack: Slack, text: Json = "Hello", **changes: Json) -> Outcome:
    configure(onceward, slack, **changes)
    return onceward.send("first", to="slack", content={"text": text})


def test_a_lost_message_is_found_behind_later_ones(onceward: Onceward, slack: Slack) -> None:
    def lose_then_chatter(honest: Honest) -> None:
        honest()
        for _ in range(450):
            slack.add(text="Hello")

    slack.script(lose_then_chatter)
    record = post(onceward, slack).expect(0).json
    assert (record["state"], record["result"]) == ("confirmed", {"ts": slack.effects[0]["ts"]})
    assert len(slack.writes) == 1


@pytest.mark.parametrize("code", ["internal_error", "fatal_error", "service_unavailable",
                                  "an_error_of_next_year"])
def test_an_error_after_the_post_is_doubt(onceward: Onceward, slack: Slack, code: str) -> None:
    slack.script(commit_then(error(code)))
    [attempt] = post(onceward, slack).expect(0).json["attempts"]
    assert attempt["verdict"] == "unknown" and code in attempt["detail"]
    assert len(slack.effects) == 1


@pytest.mark.parametrize("code", ["rate_limited", "message_limit_exceeded", "request_timeout"])
def test_a_rate_limit_is_tried_again(onceward: Onceward, slack: Slack, code: str) -> None:
    slack.script(reply(error(code)))
    record = post(onceward, slack).expect(0).json
    assert verdicts(record) == ["throttled", "applied"]


@pytest.mark.parametrize("code", ["restricted_action_read_only_channel", "accesslimited",
                                  "metadata_must_be_sent_from_app", "app_access_restricted",
                                  "two_factor_setup_required", "method_deprecated"])
def test_a_restriction_is_a_denial(onceward: Onceward, slack: Slack, code: str) -> None:
    slack.script(reply(error(code)))
    assert code in post(onceward, slack).expect(4).json["summary"]


@pytest.mark.parametrize("code", ["slack_connect_file_link_sharing_blocked", "missing_post_type"])
def test_a_refused_message_has_failed(onceward: Onceward, slack: Slack, code: str) -> None:
    slack.script(reply(error(code)))
    assert code in post(onceward, slack).expect(5).json["summary"]
    assert slack.effects == []


def test_a_migration_is_waited_out(onceward: Onceward, slack: Slack) -> None:
    configure(onceward, slack)
    slack.script(reply(error("org_login_required")))
    onceward.start_send("first", to="slack", content={"text": "Hello"})
    entry = first_verdict(onceward, "first")
    assert entry["verdict"] == "throttled" and seconds_to_wait(entry) > 40


def test_a_copy_made_on_the_way_is_reported(onceward: Onceward, slack: Slack) -> None:
    def deliver_twice(honest: Honest) -> Response:
        honest()
        return honest()

    slack.script(deliver_twice)
    record = post(onceward, slack).json
    assert (len(slack.writes), len(slack.effects)) == (1, 2)
    assert record["duplicates"] == [{"ts": slack.effects[0]["ts"]}] and record["needs_operator"]


@pytest.mark.parametrize("longest, markup", [("é" * 4000, False), ("&" * 800, False),
                                             ("a" * 4000, True)], ids=["é", "&", "markup"])
def test_a_text_that_slack_would_split_is_refused(onceward: Onceward, slack: Slack, longest: str,
                                                  markup: bool) -> None:
    assert "at most 4000" in post(onceward, slack, longest + "a", markup=markup).expect(2).output
    post(onceward, slack, longest, markup=markup).expect(0)
    assert len(slack.effects) == 1


@pytest.mark.parametrize("text", [
    "Release 41 is live", "Größe: 5 €, don’t wait", "🎉 Tom & Ann <3 it ⚠\ufe0f today",
    "See https://example.org/a/b.html?c=1&d=2 or (www.example.com) today"])
def test_a_text_that_was_cut_is_not_confirmed(onceward: Onceward, slack: Slack, text: str) -> None:
    def cut_short(honest: Honest) -> Response:
        answer = honest()
        slack.effects[0]["text"] = slack.effects[0]["text"][:-2]
        return answer

    slack.script(cut_short)
    assert post(onceward, slack, text, retry=config.IMPATIENT_RETRY).json["state"] == "saved"


@pytest.mark.parametrize("markup", [False, True])
def test_what_slack_rewrites_is_no_alarm(onceward: Onceward, slack: Slack, markup: bool) -> None:
    configure(onceward, slack, config.IMPATIENT_RETRY, markup=markup)
    texts: list[Json] = [
        " a&b &amp; 1<2\r\n\tc ", "?!", "🎉", "⚠\ufe0f Disk full", "a🎉b", "完了🎉です", "Acme™s",
        "1\ufe0f\u20e3 first", "ℹ\ufe0f note", "see www.example.com now", "host=example.com",
        "wait...example.com", "見てexample.com", "見てhttps://example.org", "to:ann@example.org",
        "ann@example.org", "a/example.com", "https://example.org/?a=1&b=2", "<@U1|ann> look",
        "<#C1|general>", "<https://example.org|the site>", {"disk": "db.example.com"}, 41]
    for number, text in enumerate(texts):
        record = onceward.send(f"m{number}", to="slack", content={"text": text}).json
        assert record["state"] == "confirmed", text


def test_history_that_may_not_be_read_stops_the_operation(onceward: Onceward, slack: Slack) -> None:
    slack.script(commit_then_cut())
    slack.script_reads(*[reply(error("missing_scope"))] * 2)
    assert "channels:history" in post(onceward, slack).expect(7).json["summary"]


@pytest.mark.parametrize("change, status, words", [
    ({"token": "xoxb-old"}, 4, "invalid_auth"),
    ({"channel": "C0THER"}, 4, "invite the app"),
    ({"channel": "#general"}, 2, "a channel's id"),
    ({"text": ""}, 5, "no_text"),
])
def test_200_is_no_success(onceward: Onceward, slack: Slack, change: Json, status: int,
                           words: str) -> None:
    assert words in post(onceward, slack, **change).expect(status).output
    assert slack.effects == []


@pytest.mark.parametrize("markup, sent", [(None, '&lt;!channel&gt; "a" &amp;amp; b'),
                                          (False, '&lt;!channel&gt; "a" &amp;amp; b'),
                                          (True, '<!channel> "a" &amp; b')])
def test_text_calls_nobody_unless_markup_is_on(onceward: Onceward, slack: Slack,
                                               markup: bool | None, sent: str) -> None:
    post(onceward, slack, '<!channel> "a" &amp; b', markup=markup).expect(0)
    assert slack.effects[0]["text"] == sent
    assert slack.effects[0].get("mrkdwn", True) is bool(markup)


def test_doctor_finds_a_missing_scope(onceward: Onceward, slack: Slack) -> None:
    post(onceward, slack).expect(0)
    usual, slack.on_read = slack.on_read, reply(error("missing_scope"))
    assert "channels:history" in onceward.run("doctor", "--json").expect(1).stdout
    slack.on_read = usual
    onceward.run("doctor").expect(0)
    assert len(slack.writes) == 1

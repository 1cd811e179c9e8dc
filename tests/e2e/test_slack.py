"""The `slack` recipe, on a mock."""
import pytest

from support import Json, config
from support.ports import Ports
from support.process import Outcome
from support.program import Onceward
from support.service import Honest, commit_then, commit_then_cut, reply
from vendors.slack import CHANNEL, TOKEN, Slack, error


@pytest.fixture
def slack(ports: Ports) -> Slack:
    return ports.enter_context(Slack(ports))


def post(onceward: Onceward, slack: Slack, text: str = "Hello", **changes: Json) -> Outcome:
    onceward.configure(config.recipe(
        "slack", {"url": slack.url, "token": TOKEN, "channel": CHANNEL, **changes}))
    return onceward.send("first", to="slack", content={"text": text})


def test_a_lost_message_is_found_behind_later_ones(onceward: Onceward, slack: Slack) -> None:
    def lose_then_chatter(honest: Honest) -> None:
        honest()
        for _ in range(450):
            slack.add(text="Hello")

    slack.write_script.append(lose_then_chatter)
    record = post(onceward, slack).expect(0).json
    assert (record["state"], record["result"]) == ("confirmed", {"ts": slack.effects[0]["ts"]})
    assert len(slack.writes) == 1


@pytest.mark.parametrize("code", ["internal_error", "fatal_error", "an_error_of_next_year"])
def test_an_error_after_the_post_is_doubt(onceward: Onceward, slack: Slack, code: str) -> None:
    slack.write_script.append(commit_then(error(code)))
    [attempt] = post(onceward, slack).expect(0).json["attempts"]
    assert attempt["verdict"] == "unknown" and code in attempt["detail"]
    assert len(slack.effects) == 1


@pytest.mark.parametrize("code", ["rate_limited", "message_limit_exceeded"])
def test_a_rate_limit_is_tried_again(onceward: Onceward, slack: Slack, code: str) -> None:
    slack.write_script.append(reply(error(code)))
    attempts = post(onceward, slack).expect(0).json["attempts"]
    assert [attempt["verdict"] for attempt in attempts] == ["throttled", "applied"]


@pytest.mark.parametrize("code", ["restricted_action_read_only_channel", "accesslimited",
                                  "metadata_must_be_sent_from_app"])
def test_a_restriction_is_a_denial(onceward: Onceward, slack: Slack, code: str) -> None:
    slack.write_script.append(reply(error(code)))
    assert code in post(onceward, slack).expect(4).json["summary"]


def test_history_that_may_not_be_read_stops_the_operation(onceward: Onceward, slack: Slack) -> None:
    slack.write_script.append(commit_then_cut())
    slack.read_script.extend([reply(error("missing_scope"))] * 2)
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
    slack.read_script.append(reply(error("missing_scope")))
    assert "channels:history" in onceward.run("doctor", "--json").expect(1).stdout
    onceward.run("doctor").expect(0)
    assert len(slack.writes) == 1

"""The command line: its words, its exit statuses, and what it shows to people and programs."""
import json
import os
import pty
import re
import shlex
import signal
import subprocess
from contextlib import suppress

import pytest

from support import Json, config
from support.ports import Ports
from support.process import Outcome
from support.program import Onceward
from support.service import Hold, Service, commit_then_cut, cut, refuse, reply
from support.waiting import PATIENCE_SECONDS, wait_for
from support.web import Response
from support.website import Website

ARTICLE = "# Time-outs\n\nFirst words.\n\nLast words.\n"
HTML = "<p>First words.</p><p>Last words.</p>"
SEND = ["send", "tracker", "--id", "a", "--content", '{"title": "a"}']
COMMANDS = ("publish unpublish rename send run status list export recheck audit verify review "
            "approve reject resume cancel retry resolve correct acknowledge adopt release backup "
            "restore move prune demo init login doctor drill serve protect mcp wrap proxy render "
            "help").split()


@pytest.fixture
def tracker(onceward: Onceward, service: Service) -> Service:
    """A destination with no contract and no lookup."""
    onceward.configure(config.tracker(config.route(service)))
    return service


def commands_in(advice: str) -> list[list[str]]:
    return [shlex.split(words) for words in re.findall(r": onceward (.*)$", advice, re.MULTILINE)]


def on_terminal(onceward: Onceward, *arguments: str, **env: str) -> str:
    """All that the command writes to a terminal."""
    ours, theirs = pty.openpty()
    shown = b""
    with subprocess.Popen([onceward.path, *arguments], cwd=onceward.folder, stdout=theirs,
                          stderr=theirs, env={**onceward.env, "TERM": "xterm", **env}):
        os.close(theirs)
        with suppress(OSError):  # EIO, once the other end is closed.
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return shown.decode()


def in_shell(onceward: Onceward, redirection: str, *arguments: str) -> Outcome:
    ran = subprocess.run(["sh", "-c", f'exec "$@" {redirection}', "sh", onceward.path, *arguments],
                         cwd=onceward.folder, env=onceward.env, capture_output=True, text=True,
                         timeout=PATIENCE_SECONDS)
    return Outcome(ran.returncode, ran.stdout, ran.stderr)


class TestWords:
    def test_the_overview_names_every_command(self, onceward: Onceward) -> None:
        overview = onceward.run("--help").expect(0).stdout
        assert re.findall(r"^  ([a-z]+)  ", overview, re.MULTILINE) == COMMANDS
        assert "task" not in overview
        assert onceward.run().expect(2).stderr == overview
        assert re.fullmatch(r"onceward [\d.]+\n", onceward.run("--version").expect(0).stdout)

    @pytest.mark.parametrize("command", COMMANDS)
    def test_each_help_has_examples_that_parse(self, onceward: Onceward, command: str) -> None:
        text = onceward.run("help", command).expect(0).stdout
        for example in text.split("Examples\n")[1].splitlines():
            words = shlex.split(example)[1:]
            words.insert(words.index("--") if "--" in words else len(words), "--help")
            assert onceward.run(*words).expect(0).stdout == text

    @pytest.mark.parametrize("command", ["publish", "prune", "wrap", "proxy"])
    def test_options_are_explained_in_one_column(self, onceward: Onceward, command: str) -> None:
        text = onceward.run("help", command).expect(0).stdout
        table = text.split("Options\n")[1].split("\n\n")[0]
        for line in table.splitlines():
            assert re.fullmatch(r"  --[a-z-]+ [A-Z.]*|.{21}  \S.*", line)

    @pytest.mark.parametrize("words, said", [
        ("pubilsh post.md", 'did you mean "publish"?'),
        ("help stauts", 'did you mean "status"?'),
        ("status a --evidnce", 'did you mean "--evidence"?'),
        ("status a --evidenc", 'did you mean "--evidence"?'),
        ("status a -x", "has no option -x"),
        ("wrap npx -y server --name a", "put -- before the command"),
        ("status a --slug s", "--slug does not apply to status"),
        ("status a --evidence=yes", "takes no value"),
        ("status", "needs ID"),
        ("status a b", '"b" is one word too many'),
        ("send tracker --id a/b --content {}", "id"),
        ("--config x status a", "options follow the command"),
        ("send tracker --content {}", "needs --id"),
        ("send tracker --content {} --id", "--id needs a value"),
        ("send tracker --content {} --id a --id b", "given twice"),
        ("send tracker --content {} --id a --wait 5", "with a unit"),
        ("resolve a applied --attempt one --note n", "number of attempts"),
        ("list --server ftp://127.0.0.1", "takes a URL"),
        ("list --server http://me:secret@127.0.0.1", "no user"),
    ])
    def test_a_mistake_is_named(self, onceward: Onceward, words: str, said: str) -> None:
        plain = onceward.run(*words.split()).expect(2)
        assert said in plain.stderr and not plain.stdout
        problem = onceward.run(*words.split(), "--json").expect(2).json
        assert problem["code"] == "invalid" and said in problem["detail"]

    @pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
    def test_output_that_cannot_be_written_is_an_error(self, onceward: Onceward, tracker: Service,
                                                       redirection: str) -> None:
        assert "standard output" in in_shell(onceward, redirection, *SEND).expect(1).stderr
        assert onceward.run(*SEND, "--json").expect(0).json["replayed"]
        assert len(tracker.effects) == 1


class TestBadInput:
    @pytest.mark.parametrize("content, code, said", [
        (b'{"title": ', "invalid", "line 1"),
        (b'{"title": "caf\xe9"}', "invalid", "UTF-8"),
        (b"", "invalid", "content.json"),
        (b"[]", "invalid", "object"),
        (None, "invalid", "No such file"),
        (b" " * (9 << 20), "too_large", "limit"),
    ], ids=["broken", "latin-1", "empty", "no object", "missing", "too large"])
    def test_bad_content_is_neither_sent_nor_recorded(self, onceward: Onceward, tracker: Service,
                                                      content: bytes | None, code: str,
                                                      said: str) -> None:
        if content is not None:
            onceward.write("content.json", content)
        problem = onceward.run(*SEND[:-1], "@content.json", "--json").expect(2).json
        assert problem["code"] == code and said in problem["detail"]
        assert onceward.record("a")["code"] == "not_found" and not tracker.requests

    def test_an_argument_must_be_utf8(self, onceward: Onceward, tracker: Service) -> None:
        problem = onceward.send("a", "--subject", os.fsdecode(b"caf\xe9")).expect(2).json
        assert "UTF-8" in problem["detail"] and not tracker.requests

    def test_a_mark_and_crlf_are_the_same_content(self, onceward: Onceward,
                                                  tracker: Service) -> None:
        onceward.send("a").expect(0)
        onceward.write("content.json", '\ufeff{\r\n"title": "a"}\r\n')
        assert onceward.run(*SEND[:-1], "@content.json", "--json").expect(0).json["replayed"]

    @pytest.mark.parametrize("command", ["list", "doctor", "serve"])
    def test_broken_yaml_names_its_line(self, onceward: Onceward, command: str) -> None:
        onceward.configure("ledger: a.db\ndestinations: [}\n")
        assert "onceward.yaml:2" in onceward.run(command, "--json").expect(2).json["detail"]


class TestOperations:
    def test_a_repeat_replays_and_other_content_is_refused(self, onceward: Onceward,
                                                           tracker: Service) -> None:
        first = onceward.run(*SEND).expect(0)
        assert "saved" in first.stdout and f"{tracker.url}/items/1" in first.stdout
        assert not first.stderr and "\033" not in first.stdout
        assert "(replayed)" in onceward.run(*SEND).expect(0).stdout
        assert "(replayed)" not in onceward.run("status", "a").expect(0).stdout
        assert onceward.send("a", content={"title": "b"}).expect(3).json["differs"] == ["version"]
        assert len(tracker.effects) == 1

    def test_a_hold_points_at_the_earlier_one(self, onceward: Onceward, tracker: Service) -> None:
        onceward.send("first", content={"title": "a"}).expect(0)
        said = onceward.run(*SEND).expect(3).stderr
        assert said.startswith("held, and nothing was sent") and "onceward status first" in said
        onceward.run(*SEND, "--distinct-from", "first").expect(0)
        assert len(tracker.effects) == 2

    @pytest.mark.parametrize("http_status, state, status", [
        (403, "denied", 4), (422, "failed", 5), (429, "queued", 6), (500, "unknown", 7)])
    def test_the_exit_status_follows_the_state(self, onceward: Onceward, tracker: Service,
                                               http_status: int, state: str, status: int) -> None:
        tracker.on_write = refuse(http_status)
        assert onceward.send("a").expect(status).json["state"] == state
        assert state in onceward.run("status", "a").expect(status).stdout

    def test_resume_cancel_and_retry(self, onceward: Onceward, tracker: Service) -> None:
        tracker.down()
        onceward.send("a").expect(6)
        onceward.send("b").expect(6)
        assert onceward.run("cancel", "b", "--json").expect(5).json["state"] == "cancelled"
        tracker.up()
        tracker.script(refuse(403))
        onceward.run("resume", "a").expect(4)
        onceward.run("retry", "a").expect(0)
        assert onceward.run("cancel", "a", "--json").expect(3).json["code"] == "wrong_state"
        assert [item["title"] for item in tracker.effects] == ["a"]

    @pytest.mark.parametrize("id", ["a", "-a"])
    def test_next_works_when_pasted(self, onceward: Onceward, tracker: Service, id: str) -> None:
        (onceward.folder / "onceward.yaml").rename(onceward.folder / "my config.yaml")
        tracker.script(cut())
        record = onceward.send(id, "--config", "my config.yaml", "--ledger", "other.db",
                               "--caller", "bot").expect(7).json
        assert record["caller"] == "bot"
        [words] = [each for each in commands_in(record["next"]) if "not_applied" in each]
        onceward.run(*words).expect(0)
        assert len(tracker.effects) == 1

    @pytest.mark.parametrize("id", ["-s1", "--json"])
    def test_the_advised_retry_takes_any_id(self, onceward: Onceward, tracker: Service,
                                            id: str) -> None:
        tracker.script(refuse(403))
        record = onceward.run("send", "tracker", f"--id={id}", *SEND[-2:], "--json").expect(4).json
        [words] = commands_in(record["next"])
        onceward.run(*words).expect(0)
        assert len(tracker.effects) == 1

    def test_the_evidence_is_a_timeline(self, onceward: Onceward, tracker: Service) -> None:
        tracker.script(commit_then_cut())
        onceward.send("a").expect(7)
        onceward.run("resolve", "a", "applied", "--attempt", "1", "--note", "saw \033[2Jit",
                     "--result", '{"id": 1, "url": "u"}').expect(0)
        shown = onceward.run("status", "a", "--evidence").expect(0).stdout
        assert re.search(r"accepted.*sending over api.*may or may not.*resolved as applied by "
                         r"local \(saw  \[2Jit\): id 1.*complete", shown, re.DOTALL)
        record = onceward.run("status", "a", "--evidence", "--json").expect(0).json
        assert (record["state"], record["evidence"][0]["kind"]) == ("saved", "accepted")

    def test_a_failed_recheck_lowers_the_state(self, onceward: Onceward, service: Service) -> None:
        onceward.configure(config.tracker(config.route(service), verify=config.readback(service)))
        onceward.send("a").expect(0)
        onceward.run("recheck", "a").expect(0)
        service.effects[0]["title"] = "edited"
        assert "✗ readback" in onceward.run("recheck", "a").expect(6).stdout
        assert onceward.run("status", "a", "--json").expect(6).json["state"] == "saved"

    def test_adopt_and_release(self, onceward: Onceward, service: Service) -> None:
        step = config.step(config.route(service), creates=True)
        onceward.configure(config.document(
            {"tracker": config.destination(step, per_subject="latest", hold_window="off")}))
        onceward.run("adopt", "tracker", "s", "--result", '{"id": 9, "url": "u"}').expect(0)
        assert onceward.send("a", "--subject", "s").expect(0).json["result"]["id"] == 9
        assert onceward.run("release", "tracker.create", "s", "--json").expect(0).json["summary"]
        assert onceward.send("b", "--subject", "s").expect(0).json["result"]["id"] == 1

    def test_list_is_aligned_and_filters(self, onceward: Onceward, tracker: Service) -> None:
        assert not onceward.run("list").expect(0).stdout
        onceward.send("a", "--subject", "日本").expect(0)
        tracker.script(cut())
        onceward.send("a-longer-id").expect(7)
        heading, newer, older = onceward.run("list").expect(0).stdout.splitlines()
        assert heading.index("STATE") == newer.index("unknown !") == older.index("saved")
        today = re.compile(r"\d{4}-.*")
        assert len(today.sub("", newer)) == len(today.sub("", older)) + len("日本")
        listed = onceward.run("list", "--state", "saved", "--json").expect(0).json
        assert [record["id"] for record in listed["operations"]] == ["a"]
        assert "--after" in onceward.run("list", "--limit", "1").expect(0).stderr


class TestPublish:
    def test_init_then_publish(self, onceward: Onceward, default_ports: None) -> None:
        onceward.run("init").expect(0)
        onceward.run("doctor").expect(0)
        first = onceward.run("publish", onceward.write("post.md", ARTICLE), "--json").expect(0)
        assert first.json["state"] == "publicly_verified"
        assert "up only while onceward serves it" in first.stderr
        again = onceward.run("publish", "post.md", "--json").expect(0).json
        assert (again["id"], again["replayed"]) == (first.json["id"], True)
        onceward.run("recheck", again["id"]).expect(0)

    def test_init_never_overwrites(self, onceward: Onceward) -> None:
        path = onceward.configure("# mine\n")
        assert "exists already" in onceward.run("init").expect(2).stderr
        assert path.read_text() == "# mine\n"

    def test_the_commented_example_of_init_loads(self, onceward: Onceward) -> None:
        onceward.run("init").expect(0)
        kept, example = (onceward.folder / "onceward.yaml").read_text().split("  # tracker:")
        onceward.configure(kept + "  tracker:" + example.replace("\n  # ", "\n  "))
        onceward.run("list", env={"TRACKER_TOKEN": "a-token"}).expect(0)

    def test_two_blogs_need_a_choice(self, onceward: Onceward, ports: Ports) -> None:
        onceward.configure(config.document({"one": config.site(ports), "two": config.site(ports)}))
        onceward.write("post.md", ARTICLE)
        assert "--to: one, two" in onceward.run("publish", "post.md").expect(2).stderr
        record = onceward.run("publish", "post.md", "--to", "two", "--slug", "s", "--json").json
        assert (record["destination"], record["subject"], record["complete"]) == ("two", "s", True)
        onceward.run("publish", "post.md", "--to", "one", "--version", "sha256:" + "0" * 64
                     ).expect(3)

    def test_render(self, onceward: Onceward) -> None:
        onceward.write("in/post.md", ARTICLE)
        onceward.run("render", "--content", "in", "--public", "out", "--url", "https://blog.example"
                     ).expect(0)
        assert "Last words." in (onceward.folder / "out/post/index.html").read_text()


class TestVerify:
    def verify(self, onceward: Onceward, url: str, *options: str) -> Outcome:
        return onceward.run("verify", onceward.write("post.md", ARTICLE), "--url", url, *options)

    def test_it_needs_no_configuration(self, onceward: Onceward, website: Website) -> None:
        onceward.configure("broken: [")
        url = website.publish("post", "Time-outs", HTML)
        assert self.verify(onceward, url, "--json").expect(0).json["verified"] is True
        assert not onceward.ledger.exists() and not list(onceward.home.iterdir())

    def test_it_names_what_is_missing(self, onceward: Onceward, website: Website) -> None:
        url = website.publish("post", "Time-outs", "<p>First words.</p>")
        assert re.search("✗ body .*Last words", self.verify(onceward, url).expect(6).stdout)

    def test_ignore_and_skip_repeat(self, onceward: Onceward, website: Website) -> None:
        url = website.publish("post", "Other", HTML.replace(
            "</p><p>", '</p><p class="ad">Buy.</p><p class="tip">Join.</p><p>'))
        skips = ["--skip", "title", "--skip", "listing"]
        self.verify(onceward, url, *skips, "--ignore", "ad").expect(6)
        self.verify(onceward, url, *skips, "--ignore", "ad", "--ignore", "tip").expect(0)
        self.verify(onceward, url, "--skip", "titel").expect(2)

    def test_previous_text_must_be_gone(self, onceward: Onceward, website: Website) -> None:
        url = website.publish("post", "Time-outs", HTML + "<p>Old words.</p>")
        onceward.write("old.md", ARTICLE + "\nOld words.\n")
        assert "Old words" in self.verify(onceward, url, "--previous", "old.md").expect(6).stdout


class TestDoctor:
    def test_it_tells_what_follows_a_lost_answer(self, onceward: Onceward,
                                                 service: Service) -> None:
        route = config.route(service)
        onceward.configure(config.document({"tracker": config.destination(
            config.step({**route, "contract": config.KEY_CONTRACT}, name="keyed"),
            config.step(route, name="visible", lookup=config.lookup(service)),
            config.step(route, name="blind"))}))
        steps = onceward.run("doctor", "--json").expect(0).json["steps"]
        assert [step["after_lost_answer"] for step in steps] == ["resent", "looked_up",
                                                                 "left_to_a_person"]
        assert [request.method for request in service.requests] == ["GET"]  # The lookup.

    def test_a_route_that_is_down_is_a_fault(self, onceward: Onceward, tracker: Service) -> None:
        tracker.down()
        assert "✗ api" in onceward.run("doctor").expect(1).stdout

    def test_a_file_that_is_no_ledger_is_a_fault(self, onceward: Onceward,
                                                 tracker: Service) -> None:
        onceward.ledger.write_text("a shopping list\n" * 100)
        report = onceward.run("doctor", "--json").expect(2).json
        assert not report["ok"] and not report["ledger"]["ok"]


class TestStopping:
    @pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
    def test_a_first_signal_waits_for_the_verdict(self, onceward: Onceward, tracker: Service,
                                                  number: int) -> None:
        tracker.script(hold := Hold())
        sending = onceward.start_send("a")
        hold.wait_for_request()
        sending.signal(number)
        wait_for(lambda: "Stopping" in sending.stderr)
        hold.release()
        assert sending.wait().expect(0).json["state"] == "saved"

    def test_a_second_signal_leaves_it_unknown(self, onceward: Onceward, tracker: Service) -> None:
        tracker.script(hold := Hold())
        sending = onceward.start_send("a")
        hold.wait_for_request()
        sending.signal(signal.SIGINT)
        wait_for(lambda: "Stopping" in sending.stderr)
        sending.signal(signal.SIGINT)
        assert sending.wait().expect(7).json["code"] == "outcome_unknown"
        hold.release()
        assert onceward.send("a").expect(7).json["state"] == "unknown"
        assert len(tracker.effects) == 1

    def test_wait_takes_effect_after_the_verdict(self, onceward: Onceward,
                                                 tracker: Service) -> None:
        tracker.script(hold := Hold())
        sending = onceward.start_send("a", "--wait", "1ms")
        hold.wait_for_request()
        assert onceward.record("a")["state"] == "in_flight"
        hold.release()
        assert sending.wait().expect(0).json["state"] == "saved"


class TestTerminal:
    def test_progress_and_colour(self, onceward: Onceward, service: Service) -> None:
        onceward.configure(config.tracker(config.route(service), lookup=config.lookup(service)))
        service.script(commit_then_cut())
        assert re.search(r"sending over api.*may or may not.*the lookup found it.*\033\[32msaved",
                         on_terminal(onceward, *SEND), re.DOTALL)

    def test_no_color_keeps_the_progress(self, onceward: Onceward, tracker: Service) -> None:
        shown = on_terminal(onceward, *SEND, NO_COLOR="1")
        assert "sending over api" in shown and not re.search(r"\033\[\d+m", shown)

    def test_a_list_that_would_wrap_drops_the_time(self, onceward: Onceward,
                                                   tracker: Service) -> None:
        onceward.send("a").expect(0)
        assert "UPDATED" in on_terminal(onceward, "list")
        onceward.send("b", "--subject", "s" * 48).expect(0)
        assert max(map(len, on_terminal(onceward, "list", NO_COLOR="1").splitlines())) <= 80
        assert "UPDATED" in onceward.run("list").expect(0).stdout

    def test_a_dumb_terminal_gets_plain_lines(self, onceward: Onceward, tracker: Service) -> None:
        tracker.script(reply(Response(422, b"no\033]0;title\007\rway")))
        shown = on_terminal(onceward, *SEND, "--subject", "\u202eback", TERM="dumb")
        assert "rejected over api" in shown
        assert not re.search("[\033\007\u202e]|\r[^\n]", shown)


class TestServer:
    def test_commands_reach_the_server(self, onceward: Onceward, tracker: Service) -> None:
        server = onceward.serve()
        onceward.configure("a client needs no configuration: [")
        remote = ["--server", server.url + "/", "--json"]
        tracker.script(cut())
        record = onceward.run(*SEND, *remote).expect(7).json
        assert onceward.run("status", "a", "--evidence", *remote).expect(7).json["evidence"]
        assert onceward.run("list", "--state", "unknown", *remote).expect(0).json["operations"]
        [words] = [each for each in commands_in(record["next"]) if "not_applied" in each]
        assert "ONCEWARD_TOKEN" in onceward.run(*words).expect(4).stderr
        operator = {"ONCEWARD_TOKEN": server.token + "\r\n"}
        onceward.run(*words, env=operator).expect(0)
        assert onceward.run(*SEND[:-1], '{"title": "b"}', *remote).expect(3).json["differs"]
        onceward.run("status", "b", *remote).expect(2)
        assert len(tracker.effects) == 1

    def test_publish_finds_the_newest_operation(self, onceward: Onceward, ports: Ports) -> None:
        onceward.configure(config.document({"blog": config.site(ports)}))
        url = onceward.serve().url

        def publish(text: str) -> Json:
            return onceward.run("publish", onceward.write("post.md", text), "--server", url,
                                "--json").expect(0).json

        first, again, changed = publish(ARTICLE), publish(ARTICLE), publish(ARTICLE + "\nMore.\n")
        assert first["id"] == again["id"] != changed["id"] and again["replayed"]

    @pytest.mark.parametrize("is_pruned", [False, True])
    def test_publish_after_a_release_publishes_again(self, onceward: Onceward, service: Service,
                                                     is_pruned: bool) -> None:
        onceward.configure(config.document({"blog": config.destination(
            config.step(config.route(service)), intent="publish", per_subject="latest")}))
        words = ["publish", str(onceward.write("post.md", ARTICLE)), "--slug", "post",
                 "--server", onceward.serve().url, "--json"]
        onceward.run(*words).expect(0)
        onceward.run("release", "blog", "post").expect(0)
        if is_pruned:
            assert onceward.run("prune", "--older-than", "0", "--json").json["pruned"] == 1
        second = onceward.run(*words).expect(0).json
        assert onceward.run(*words).expect(0).json["replayed"] and len(service.effects) == 2
        onceward.run(*words, "--distinct-from", second["id"]).expect(0)
        assert len(service.effects) == 3

    def test_the_command_to_repeat_has_no_password(self, onceward: Onceward,
                                                   service: Service) -> None:
        service.script(cut())
        lost = onceward.run(*SEND, "--server", service.url,
                            "--ledger=postgresql://jo:hunter2@127.0.0.1/unused").expect(7)
        assert "safe to repeat" in lost.output and "hunter2" not in lost.output

    @pytest.mark.parametrize("answer", [None, Response(502, b"<h1>Bad gateway</h1>"),
                                        Response(307, headers={"Location": "/elsewhere"})])
    def test_a_lost_answer_is_unknown_and_not_resent(self, onceward: Onceward, service: Service,
                                                     answer: Response | None) -> None:
        service.script(reply(answer))
        words = [*SEND, "--server", service.url, "--json"]
        problem = onceward.run(*words).expect(7).json
        assert commands_in(problem["next"]) == [["status", "a", "--server", service.url], words]
        assert len(service.requests) == 1

    def test_a_lost_publish_names_its_new_id(self, onceward: Onceward, service: Service) -> None:
        service.script(reply(Response(200, json.dumps({"id": "op-1"}).encode())), cut())
        problem = onceward.run("publish", onceward.write("post.md", ARTICLE), "--to", "blog",
                               "--server", service.url, "--json").expect(7).json
        assert service.writes[1].path == f"/v1/operations/{problem['id']}"
        assert f"publish --id {problem['id']} " in problem["next"]

    def test_ctrl_c_ends_the_wait_and_cancels_nothing(self, onceward: Onceward,
                                                      tracker: Service) -> None:
        server = onceward.serve()
        tracker.script(hold := Hold())
        sending = onceward.start_send("a", "--server", server.url)
        hold.wait_for_request()
        sending.signal(signal.SIGINT)
        sending.wait().expect(7)
        hold.release()
        server.wait_for_state("a", "saved")

    def test_no_server_changes_nothing(self, onceward: Onceward, ports: Ports) -> None:
        problem = onceward.send("a", "--server", f"http://{ports.address()}").expect(1).json
        assert problem["code"] == "unavailable" and "Nothing was changed" in problem["detail"]


def test_too_few_descriptors_is_an_error(onceward: Onceward, service: Service) -> None:
    onceward.configure(config.tracker(config.route(service)))
    for limit in range(4, 40):
        done = subprocess.run(
            ["prlimit", f"--nofile={limit}", onceward.path, "send", "tracker", "--id", f"a{limit}",
             "--content", f'{{"title": {limit}}}'],
            cwd=onceward.folder, env=onceward.env, capture_output=True, text=True)
        assert done.returncode == 0 or (done.returncode == 1 and "ulimit -n" in done.stderr), done
    assert done.returncode == 0


def test_doctor_refuses_a_pattern_and_owns_up_to_a_post(onceward: Onceward,
                                                        service: Service) -> None:
    guard = {"if": "{{content.title | matches '('}}", "refuse": "no"}
    onceward.configure(config.tracker(config.route(service, before=[guard])))
    assert "POSIX" in onceward.run("doctor").expect(2).stderr
    for method in "GET", "POST":
        onceward.configure(config.tracker(
            config.route(service), doctor=[{"http": {"url": service.url, "method": method}}]))
        said = " ".join(onceward.run("doctor").expect(0).stdout.split())
        assert ("Nothing was changed" in said) == (method == "GET")

"""`publish` of a folder, of several files, and to several destinations."""
import json
import os
import signal
import subprocess
from collections.abc import Iterable

import pytest

from support import Json, config
from support.articles import article, picture
from support.ports import Ports
from support.program import Onceward
from support.service import Hold, Service, refuse
from support.waiting import wait_for
from support.web import fetch

WINDOW = 16


def blog(service: Service, hold_window: str = "off") -> Json:
    """A destination that counts what it is sent."""
    route = config.route(service)
    route["http"]["json"] = "{{content}}"
    return config.destination(config.step(route), intent="publish", per_subject="latest",
                              hold_window=hold_window)


@pytest.fixture
def counted(onceward: Onceward, service: Service) -> None:
    onceward.configure(config.document({"blog": blog(service)}))


def write(onceward: Onceward, names: Iterable[object]) -> None:
    for name in names:
        onceward.write(f"posts/{name}.md", article(f"All about {name}.", title=f"On {name}"))


def publish(onceward: Onceward, *options: str, status: int = 0) -> Json:
    return onceward.run("publish", "posts", "--json", *options).expect(status).json


def outcomes(report: Json) -> dict[str, str]:
    return {each["file"].removeprefix("posts/"): each["outcome"] for each in report["articles"]}


def counts(report: Json) -> dict[str, int]:
    return {name: count for name, count in report["counts"].items() if count}


@pytest.mark.usefixtures("counted")
@pytest.mark.parametrize("has_server", [False, True])
def test_only_what_changed_is_sent(onceward: Onceward, service: Service, has_server: bool) -> None:
    options = ("--server", onceward.serve().url) if has_server else ()
    write(onceward, range(40))
    assert counts(publish(onceward, *options)) == {"created": 40}
    assert counts(publish(onceward, *options)) == {"unchanged": 40}
    assert len(service.requests) == 40

    onceward.write("posts/7.md", article("A correction.", title="On 7"))
    assert counts(publish(onceward, *options)) == {"replaced": 1, "unchanged": 39}
    write(onceward, [7])
    assert counts(publish(onceward, *options)) == {"replaced": 1, "unchanged": 39}
    assert [each["markdown"] for each in service.effects[40:]] == ["A correction.\n",
                                                                   "All about 7.\n"]


@pytest.mark.usefixtures("counted")
def test_what_is_out_counts_whoever_sent_it(onceward: Onceward, service: Service) -> None:
    write(onceward, "a")
    publish(onceward)
    assert counts(publish(onceward, "--caller", "night-desk")) == {"unchanged": 1}
    onceward.write("a.md", article("Another text.", title="On a"))
    onceward.run("publish", "a.md", "--caller", "night-desk").expect(0)
    assert counts(publish(onceward)) == {"replaced": 1}
    assert counts(publish(onceward)) == {"unchanged": 1}
    assert [each["markdown"] for each in service.effects] == ["All about a.\n", "Another text.\n",
                                                              "All about a.\n"]


def test_a_revert_within_the_hold_window_is_told_of(onceward: Onceward, service: Service) -> None:
    onceward.configure(config.document({"blog": blog(service, hold_window="1h")}))
    for text in "First.", "Second.":
        onceward.write("posts/a.md", article(text))
        publish(onceward)
    onceward.write("posts/a.md", article("First."))
    assert publish(onceward, status=3)["articles"][0]["problem"]["code"] == "held"


def test_a_folder_as_an_editor_has_it(onceward: Onceward, ports: Ports) -> None:
    site = config.site(ports)
    onceward.configure(config.document({"blog": site}))
    write(onceward, ["plain", "2026/deep", "_index", "README", ".trash/old", "_drafts/idea",
                     "node_modules/x/notes", "bundle/snippet"])
    onceward.write("posts/bundle/index.md", article("![A chart](chart.png)"))
    onceward.write("posts/bundle/chart.png", picture(1))
    onceward.write("posts/draft.md", article(front="draft: true"))
    onceward.write("posts/begun.md", "+++\ndraft = true\n+++\n")
    onceward.write("posts/later.md", article(front="date: 2999-01-01"))
    (onceward.folder / "posts/2026/loop").symlink_to("..")
    (onceward.folder / "posts/same.md").symlink_to("plain.md")
    os.mkfifo(onceward.folder / "posts/pipe.md")

    report = publish(onceward)
    assert outcomes(report) == {
        "plain.md": "created", "2026/deep.md": "created", "bundle/index.md": "created",
        "draft.md": "held_back", "begun.md": "held_back", "later.md": "held_back",
        "_drafts/idea.md": "held_back"}
    assert sorted(report["passed_over"]) == ["posts/README.md", "posts/_index.md",
                                             "posts/bundle/snippet.md", "posts/pipe.md"]
    public = onceward.folder / "public"
    assert sorted(page.parent.name for page in public.glob("*/index.html")) == ["bundle", "deep",
                                                                                "plain"]
    assert (public / "bundle/chart.png").read_bytes() == picture(1)


@pytest.mark.usefixtures("counted")
@pytest.mark.parametrize("mark, folder", [("hugo.toml", "content/posts"), ("_config.yml", "_posts"),
                                          ("astro.config.mjs", "src/content/blog")])
def test_a_sites_root_gives_its_content(onceward: Onceward, mark: str, folder: str) -> None:
    onceward.write(f"posts/{mark}", "")
    write(onceward, [f"{folder}/tides", "themes/paper/sample", "archetypes/default"])
    assert outcomes(publish(onceward)) == {f"{folder}/tides.md": "created"}


@pytest.mark.usefixtures("counted")
def test_a_bad_file_stops_no_other(onceward: Onceward, service: Service) -> None:
    write(onceward, "az")
    onceward.write("posts/m.md", "No title.\n")
    onceward.write("posts/\x1b[2J.md", b"\xff\xfe")
    shown = onceward.run("publish", "posts", "missing.md").expect(2).stdout
    assert "posts/m.md:1: the title is missing" in shown and "\x1b" not in shown
    assert shown.splitlines()[-1].split() == ["blog", "2", "0", "0", "0", "3", "0"]
    assert len(service.effects) == 2


@pytest.mark.usefixtures("counted")
def test_two_files_never_take_turns_at_one_slug(onceward: Onceward, service: Service) -> None:
    onceward.write("posts/a.md", article("One.", "slug: tides", "A"))
    onceward.write("posts/b.md", article("Two.", "slug: tides", "B"))
    onceward.write("posts/c.md", article("Three.", "slug: tides\ndraft: true", "C"))
    assert outcomes(publish(onceward, status=3)) == {"a.md": "failed", "b.md": "failed",
                                                     "c.md": "held_back"}
    assert not service.effects
    onceward.run("publish", "posts/b.md").expect(0)
    assert outcomes(publish(onceward, status=3)) == {"a.md": "failed", "b.md": "unchanged",
                                                     "c.md": "held_back"}
    assert len(service.effects) == 1


@pytest.mark.usefixtures("counted")
def test_ctrl_c_records_what_is_out_and_a_repeat_goes_on(onceward: Onceward,
                                                         service: Service) -> None:
    write(onceward, range(WINDOW + 5))
    service.on_write = hold = Hold()
    process = onceward.start("publish", "posts", "--json")
    wait_for(lambda: len(service.effects) == WINDOW, "a window of requests at once")
    process.signal(signal.SIGINT)
    wait_for(lambda: "Stopping" in process.stderr, "the signal to be heard")
    hold.release()
    assert counts(process.wait().expect(6).json) == {"created": WINDOW, "unfinished": 5}
    assert len(service.effects) == WINDOW
    assert counts(publish(onceward)) == {"created": 5, "unchanged": WINDOW}
    assert len(service.effects) == WINDOW + 5


@pytest.mark.usefixtures("counted")
def test_after_a_second_ctrl_c_nothing_is_sent_again(onceward: Onceward, service: Service) -> None:
    write(onceward, range(WINDOW + 2))
    service.on_write = hold = Hold()
    process = onceward.start("publish", "posts", "--json")
    wait_for(lambda: len(service.effects) == WINDOW, "a window of requests at once")
    process.signal(signal.SIGINT)
    wait_for(lambda: "Stopping" in process.stderr, "the signal to be heard")
    process.signal(signal.SIGINT)
    assert counts(process.wait().expect(7).json) == {"unfinished": WINDOW + 2}
    hold.release()
    assert counts(publish(onceward, status=7)) == {"created": 2, "unfinished": WINDOW}
    assert len(service.effects) == WINDOW + 2


def test_a_destination_that_denies_all_is_left_alone(onceward: Onceward, service: Service,
                                                     ports: Ports) -> None:
    other = ports.enter_context(Service(ports))
    onceward.configure(config.document({"shut": blog(service), "open": blog(other)}))
    service.on_write = refuse(401)
    write(onceward, range(40))
    report = publish(onceward, "--to", "shut,open", status=4)
    assert counts(report) == {"created": 40, "failed": WINDOW, "unfinished": 40 - WINDOW}
    assert (len(service.writes), len(other.effects)) == (WINDOW, 40)


def test_a_destination_that_is_down_gets_one_window(onceward: Onceward, service: Service,
                                                    ports: Ports) -> None:
    down = json.loads(json.dumps(blog(service)).replace(service.url, f"http://{ports.address()}"))
    onceward.configure(config.document({"blog": down}))
    write(onceward, range(40))
    report = publish(onceward, status=6)
    assert sum("operation" in each for each in report["articles"]) == WINDOW


def test_a_cross_post_waits_for_the_original(onceward: Onceward, service: Service,
                                             ports: Ports) -> None:
    copies = ports.enter_context(Service(ports))
    onceward.configure(config.document({"blog": blog(service), "copy": blog(copies)}))
    options = "--to", "blog", "--to", "copy", "--canonical"
    write(onceward, "a")
    service.script(refuse(400))
    assert counts(publish(onceward, *options, status=5)) == {"failed": 1, "unfinished": 1}
    assert not copies.requests

    onceward.write("posts/b.md", article(front="canonical_url: https://elsewhere.example/b"))
    assert counts(publish(onceward, *options)) == {"created": 4}
    original = next(each for each in service.effects if each["title"] == "On a")
    assert {each["title"]: each["meta"] for each in copies.effects} == {
        "On a": {"canonical": original["url"]},
        "Tide tables": {"canonical_url": "https://elsewhere.example/b"}}
    assert counts(publish(onceward, *options)) == {"unchanged": 4}
    assert len(copies.requests) == 2


@pytest.mark.parametrize("has_server", [False, True])
def test_builds_at_once_leave_the_whole_site(onceward: Onceward, ports: Ports,
                                             has_server: bool) -> None:
    site = config.site(ports)
    onceward.configure(config.document({"blog": site}))
    for number in range(25):
        onceward.write(f"posts/{number}.md", article(f"![It]({number}.png)", title=f"On {number}"))
        onceward.write(f"posts/{number}.png", picture(number))
    server = onceward.serve() if has_server else None
    assert counts(publish(onceward, *(("--server", server.url) if server else ()))) == {
        "created": 25}
    server = server or onceward.serve()
    url = site["with"]["url"]
    listing = fetch("GET", f"{url}/").text + fetch("GET", f"{url}/page/2/").text
    assert all(f">On {number}<" in listing for number in range(25))


def test_what_was_taken_down_or_renamed_is_not_unchanged(onceward: Onceward, ports: Ports) -> None:
    onceward.configure(config.document({"blog": config.site(ports)}))
    write(onceward, "abc")
    publish(onceward)
    onceward.run("unpublish", "a").expect(0)
    onceward.run("rename", "b", "moved").expect(0)
    found = outcomes(publish(onceward, status=3))
    assert found.pop("a.md") == "held_back"
    assert found == {"b.md": "failed", "c.md": "unchanged"}
    (onceward.folder / "posts/b.md").rename(onceward.folder / "posts/moved.md")
    publish(onceward)
    pages = (onceward.folder / "public").glob("*/index.html")
    assert sorted(page.parent.name for page in pages) == ["c", "moved"]


def test_pushes_at_once_make_one_commit_each(onceward: Onceward, ports: Ports) -> None:
    remote = onceward.folder / "remote.git"
    subprocess.run(["git", "init", "--quiet", "--bare", remote], check=True)
    onceward.configure(config.recipe("git", {"remote": str(remote),
                                             "url": f"http://{ports.address()}"},
                                     config.IMPATIENT_RETRY))
    write(onceward, range(6))
    report = publish(onceward, status=6)
    assert [len(each["operation"]["attempts"]) for each in report["articles"]] == [1] * 6
    log = subprocess.check_output(["git", "-C", remote, "log", "--format=%s", "main"], text=True)
    assert sorted(log.splitlines()) == [f"Publish {number}" for number in range(6)]


@pytest.mark.usefixtures("counted")
@pytest.mark.parametrize("words, told", [
    (("posts", "--id", "x"), "--id is for one file"),
    (("posts", "--slug", "x"), "--slug is for one file"),
    (("posts", "--canonical"), "--canonical needs"),
    (("posts", "--to", "blog,nowhere"), "nowhere"),
    (("posts", "-"), "standard input"),
    (("empty",), "has no article")])
def test_wrong_usage_sends_nothing(onceward: Onceward, service: Service, words: tuple[str, ...],
                                   told: str) -> None:
    write(onceward, "a")
    onceward.write("empty/README.md", article())
    assert told in onceward.run("publish", *words).expect(2).stderr
    assert not service.requests

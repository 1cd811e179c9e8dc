"""The git recipe against a real remote whose hook runs Hugo. Commits are counted with git."""
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pytest

from real.git_site import READER, WRITER, GitServer, Site, git
from real.proxy import FaultProxy, ProxyTo
from real.testbed import Testbed
from support import Json
from support.articles import picture
from support.ports import Ports
from support.process import Outcome, Process
from support.program import ROOT, Onceward
from support.records import first_verdict, seconds_to_wait, verdicts
from support.service import (Behaviour, Hold, Honest, Late, accept, commit_then_cut,
                             commit_then_fail, cut, reply)
from support.waiting import wait_for
from support.web import Response

FIRST = "The first paragraph.\n\nA claim that is wrong.\n"
SECOND = "The first paragraph.\n\nA claim that is right.\n"


class GitWriter:
    """Publishes one article, under a slug that no other test has."""

    def __init__(self, onceward: Onceward, site: Site) -> None:
        self.onceward = onceward
        self.slug = f"post-{os.urandom(4).hex()}"
        self.file = f"content/posts/{self.slug}.md"
        self.page = f"/posts/{self.slug}/"
        self.commit = f"Publish {self.slug}"
        self._site = site
        self.configure()

    def configure(self, **parameters: Json) -> None:
        self.onceward.configure({
            "retry": {"first_delay": "20ms", "max_delay": "200ms"},
            "destinations": {"blog": {"recipe": "git", "with": {
                "remote": str(self._site.repository), "url": self._site.url, **parameters}}}})

    def go_through(self, proxy: FaultProxy, login: str = WRITER) -> None:
        self.configure(remote=proxy.url.replace("//", f"//{login}@") + "/site.git")

    def start(self, body: str = FIRST, front_matter: str = "") -> Process:
        source = self.onceward.write(f"{self.slug}.md",
                                     f"---\ntitle: About {self.slug}\n{front_matter}---\n{body}")
        return self.onceward.start("publish", source, "--json")

    def publish(self, body: str = FIRST, front_matter: str = "") -> Outcome:
        return self.start(body, front_matter).wait()

    def verified(self, body: str = FIRST, front_matter: str = "") -> Json:
        record = self.publish(body, front_matter).expect(0).json
        assert record["state"] == "publicly_verified"
        return record

    def unread(self, body: str = FIRST, front_matter: str = "") -> Json:
        """The record of an article that readers do not get, after its first checks."""
        process = self.start(body, front_matter)
        record: Json = wait_for(self._checked_and_open, "a failed check")
        process.kill()
        assert record["state"] == "delivery_started"
        return record

    def _checked_and_open(self) -> Json:
        newest = self.onceward.run("list", "--json").json.get("operations", [])[:1]
        record = self.onceward.record(newest[0]["id"]) if newest else None
        return record if record and any(not check["ok"] for check in record["checks"]) else None


@pytest.fixture
def site(testbed: Testbed, tmp_path: Path) -> Iterator[Site]:
    shared = Site(testbed.shared("hugo").env, tmp_path / "clone")
    yield shared
    shared.fail_file.unlink(missing_ok=True)
    (shared.repository / "hooks" / "pre-receive").unlink(missing_ok=True)


@pytest.fixture
def writer(onceward: Onceward, site: Site) -> GitWriter:
    return GitWriter(onceward, site)


@pytest.fixture
def proxy(ports: Ports, proxy_to: ProxyTo, site: Site, writer: GitWriter) -> FaultProxy:
    """The writer's remote is this, over HTTP. Its writes are the pushes."""
    faulty = proxy_to(ports.enter_context(GitServer(ports, site.repository.parent)).url)
    faulty.is_write = lambda request: request.path.endswith("/git-receive-pack")
    writer.go_through(faulty)
    return faulty


def test_no_fault(writer: GitWriter, site: Site) -> None:
    body = (ROOT / "examples" / "hello.md").read_text().split("---\n", 2)[2]
    front_matter = "tags: [retries, 'no']\nexcerpt: In short.\ndate: 4 March 2021\ndraft: no\n"
    record = writer.verified(body, front_matter)
    assert record["result"]["url"] == site.url + writer.page
    assert record["result"]["commit"] == git(site.repository, "rev-parse", "main").strip()
    assert writer.verified(body, front_matter)["replayed"]
    assert site.commits == [writer.commit]
    for line in 'tags: ["retries","no"]', 'excerpt: "In short."', 'date: "2021-03-04"':
        assert line in site.file(writer.file)
    assert not list(writer.onceward.temporary.iterdir())


@pytest.mark.parametrize("fault", [commit_then_cut(), commit_then_fail(502)], ids=["cut", "502"])
def test_a_lost_answer_to_the_push_is_settled_by_the_lookup(
        writer: GitWriter, site: Site, proxy: FaultProxy, fault: Behaviour) -> None:
    proxy.script(fault)
    assert verdicts(writer.verified()) == ["unknown"]
    proxy.script(fault)
    assert verdicts(writer.verified(SECOND)) == ["unknown"]
    assert site.commits == [writer.commit] * 2


def test_an_answer_lost_at_each_request_before_the_push(writer: GitWriter, site: Site,
                                                        proxy: FaultProxy) -> None:
    writer.verified("Version 0.\n")
    reads = len(proxy.requests) - len(proxy.writes)
    for lost in range(reads):
        # Twice, since git's HTTP library repeats a request that a reused connection drops.
        proxy.script_reads(*[accept()] * lost, commit_then_cut(), commit_then_cut())
        writer.verified(f"Version {lost + 1}.\n")
    assert reads > 0 and site.commits == [writer.commit] * (reads + 1)


def test_a_push_that_never_arrives_is_sent_again(writer: GitWriter, site: Site,
                                                 proxy: FaultProxy) -> None:
    proxy.script(cut(), cut())
    assert verdicts(writer.verified())[0] == "unknown"
    assert site.commits == [writer.commit]


def test_a_push_that_lands_late_cannot_undo_a_newer_version(writer: GitWriter, site: Site,
                                                            proxy: FaultProxy) -> None:
    proxy.script(late := Late(), cut())
    writer.verified()
    writer.verified(SECOND)
    late.land()
    assert site.commits == [writer.commit] * 2
    assert site.file(writer.file).endswith(SECOND)


@pytest.mark.parametrize("moment", ["first read", "before the commit", "after the commit"])
def test_a_killed_publisher_makes_one_commit(writer: GitWriter, site: Site, proxy: FaultProxy,
                                             moment: str) -> None:
    hold = Hold(commit_first=moment == "after the commit")
    (proxy.script_reads if moment == "first read" else proxy.script)(hold)
    process = writer.start()
    hold.wait_for_request()
    process.kill()
    record = writer.verified()
    hold.release()
    assert verdicts(record) == ["unknown"] + ["applied"] * (moment != "after the commit")
    assert site.commits == [writer.commit]


def test_a_publisher_killed_while_it_checks_pushes_no_more(writer: GitWriter, site: Site,
                                                           proxy_to: ProxyTo) -> None:
    readers = proxy_to(site.url)
    readers.script_reads(hold := Hold())
    # The pages name the site's own address as canonical, not the proxy's.
    writer.configure(url=readers.url, skip=["canonical"])
    process = writer.start()
    hold.wait_for_request()
    process.kill()
    hold.release()
    record = writer.publish().expect(0).json
    assert (record["state"], verdicts(record)) == ("confirmed", ["applied"])
    assert site.commits == [writer.commit]


def test_the_remote_enforces_the_key_when_the_ledger_is_lost(writer: GitWriter, site: Site) -> None:
    source = writer.onceward.write(f"{writer.slug}.md", f"# Once\n\n{FIRST}")
    results = [writer.onceward.run("publish", source, "--id", "once", "--ledger", ledger,
                                   "--json").expect(0).json["result"]
               for ledger in ("a.db", "b.db")]
    assert results[0] == results[1]
    assert site.commits == [writer.commit]


def test_a_changed_version_replaces_the_old_text(writer: GitWriter, site: Site) -> None:
    first = writer.verified()
    source = writer.onceward.write(f"{writer.slug}.md", f"# Changed\n\n{SECOND}")
    refusal = writer.onceward.run("publish", source, "--id", first["id"], "--json").expect(3)
    assert refusal.json["code"] == "id_reused"
    assert writer.verified(SECOND)["result"]["url"] == first["result"]["url"]
    assert "wrong" not in site.page(writer.page).text
    assert site.commits == [writer.commit] * 2


def test_a_failed_build_is_delivery_started_until_it_recovers(writer: GitWriter,
                                                              site: Site) -> None:
    for body, failed_check in (FIRST, "status"), (SECOND, "body"):
        site.fail_file.touch()
        record = writer.unread(body)
        assert 'shortcode "broken" not found' in record["summary"]
        assert failed_check in [check["name"] for check in record["checks"] if not check["ok"]]
        site.fail_file.unlink()
        site.rebuild()
        assert writer.verified(body)["id"] == record["id"]
    assert site.commits == [writer.commit] * 2


@pytest.mark.parametrize("text, cause", [
    ("Write `{{< nothing >}}` there.", 'shortcode "nothing" not found'),
    ("<div>Only in HTML.</div>", "Hugo would drop this raw HTML")])
def test_what_hugo_would_fail_on_or_drop_is_not_pushed(writer: GitWriter, site: Site, text: str,
                                                       cause: str) -> None:
    summary = writer.publish(f"First.\n\n{text}\n", "tags:\n  - a\n").expect(5).json["summary"]
    assert f"{writer.slug}.md:8: " in summary and cause in summary
    assert not site.commits


def test_a_build_of_ones_own_decides(writer: GitWriter, site: Site) -> None:
    script = 'grep -q right "$ONCEWARD_FILE" || { echo Error: no; exit 1; }'
    writer.configure(build=["sh", "-c", script])
    assert "Error: no" in writer.publish().expect(5).json["summary"]
    writer.verified(SECOND)
    assert site.commits == [writer.commit]


def test_a_site_that_cannot_schedule_gets_no_future_date(writer: GitWriter, tmp_path: Path) -> None:
    git(tmp_path, "init", "--bare", "other.git")
    writer.configure(remote="../other.git")
    assert "at once" in writer.publish(FIRST, "date: 2099-01-01\n").expect(5).json["summary"]
    assert not git(tmp_path / "other.git", "for-each-ref")


def test_pictures_make_it_a_bundle_in_one_commit(writer: GitWriter, site: Site) -> None:
    writer.verified()
    for seed in 1, 2:
        writer.onceward.write("img/chart.png", picture(seed))
        writer.verified("![A chart](img/chart.png)\n")
        assert site.page(f"{writer.page}img/chart.png").body == picture(seed)
    writer.verified(SECOND)
    assert site.commits == [writer.commit] * 4
    assert not git(site.repository, "ls-tree", "main", writer.file)


def test_a_bundle_in_the_site_can_be_corrected(writer: GitWriter, site: Site) -> None:
    def adopt(slug: str, result: str) -> Outcome:
        return writer.onceward.run("adopt", "blog", slug, "--result", result)

    bundle = f"content/posts/{writer.slug}/index.md"
    site.edit(bundle, f"+++\ntitle = 'By hand'\nslug = '{writer.slug}'\n+++\n{FIRST}")
    [result] = re.findall(r"--result '(.*?)'", writer.publish(SECOND).expect(5).json["summary"])
    adopt("mistyped", result).expect(2)
    adopt(writer.slug, '{"commit": "1234567", "blob": "1234567"}').expect(2)
    assert '"By hand"' in adopt(writer.slug, result).expect(0).stdout
    writer.verified(SECOND)
    assert site.file(bundle).endswith(SECOND)


@pytest.mark.parametrize("key", ["date", "publishDate", "pubDate"])
def test_a_date_in_the_future_is_named(writer: GitWriter, site: Site, key: str) -> None:
    record = writer.publish(FIRST, f"{key}: 2099-01-01\n").expect(6).json
    assert "future" in record["summary"] and "2099-01-01" in record["summary"]
    assert site.page(writer.page).status == 404


@pytest.mark.parametrize("key, value, status", [("draft", "true", 2),
                                                ("url", "/posts/welcome/", 5)])
def test_front_matter_that_would_hide_or_move_the_page_is_refused(
        writer: GitWriter, site: Site, key: str, value: str, status: int) -> None:
    assert f"`{key}`" in writer.publish(FIRST, f"{key}: {value}\n").expect(status).stdout
    assert not site.commits


def test_an_edit_in_the_repository_is_overwritten_only_once_adopted(writer: GitWriter,
                                                                    site: Site) -> None:
    writer.verified()
    site.edit(writer.file, edited := site.file(writer.file) + "\nAn editor's note.\n")
    record = writer.publish(SECOND).expect(5).json
    assert "changed by somebody else" in record["summary"]
    assert site.file(writer.file) == edited

    [result] = re.findall(r"--result '(.*?)'", record["attempts"][0]["detail"])
    writer.onceward.run("adopt", "blog", writer.slug, "--result", result).expect(0)
    writer.verified(SECOND)
    assert site.commits == [writer.commit, "Edit", writer.commit]


def test_a_deleted_article_comes_back_only_once_released(writer: GitWriter, site: Site) -> None:
    writer.verified()
    site.edit(writer.file, None)
    assert "moved or deleted" in writer.publish(SECOND).expect(5).json["summary"]
    writer.onceward.run("release", "blog", writer.slug).expect(0)
    writer.verified(SECOND)


@pytest.mark.parametrize("name", ["SLUG.md", "SLUG/index.md", "2020-SLUG.md"])
def test_a_post_that_somebody_else_made_is_not_taken_over(writer: GitWriter, site: Site,
                                                          name: str) -> None:
    theirs = "content/posts/" + name.replace("SLUG", writer.slug)
    site.edit(theirs, f"---\ntitle: Theirs\nslug: {writer.slug}\n---\nTheir text.\n")
    record = writer.publish().expect(5).json
    assert record["state"] == "failed" and theirs in record["summary"]
    assert site.commits == ["Edit"]


def test_a_push_that_is_overtaken_is_made_again_on_top(writer: GitWriter, site: Site,
                                                       proxy: FaultProxy) -> None:
    def overtake(honest: Honest) -> Response:
        site.edit(f"notes-{writer.slug}.txt", "Meanwhile.\n")
        return honest()
    proxy.script(overtake)
    assert verdicts(writer.verified()) == ["throttled", "applied"]
    assert site.commits == ["Edit", writer.commit]


def report(reason: str, remark: str = "") -> Behaviour:
    """Answers a push as GitHub does when it refuses the branch. Git tells the rest by itself."""
    def packet(data: bytes) -> bytes:
        return b"%04x" % (len(data) + 4) + data
    status = packet(b"unpack ok\n") + packet(f"ng refs/heads/main {reason}\n".encode()) + b"0000"
    return reply(Response(200, packet(f"\2{remark}\n".encode()) + packet(b"\1" + status) + b"0000",
                          {"Content-Type": "application/x-git-receive-pack-result"}))


@pytest.mark.parametrize("answer, verdict, words", [
    (report("cannot lock ref 'refs/heads/main': is at 1a but expected 2b"), "throttled",
     "another push came first: (cannot lock ref"),
    (report("failure", "fatal error in commit_refs"), "unknown", "fatal error in commit_refs"),
], ids=["race", "outage"])
def test_githubs_passing_refusals_are_tried_again(writer: GitWriter, site: Site, proxy: FaultProxy,
                                                  answer: Behaviour, verdict: str,
                                                  words: str) -> None:
    proxy.script(answer)
    record = writer.verified()
    assert verdicts(record) == [verdict, "applied"] and words in record["attempts"][0]["detail"]
    assert site.commits == [writer.commit]


def test_an_outage_after_the_commit_makes_no_second(writer: GitWriter, site: Site,
                                                    proxy: FaultProxy) -> None:
    def commit_then_report(honest: Honest) -> Response | None:
        honest()
        return report("failure", "fatal error in commit_refs")(honest)
    proxy.script(commit_then_report)
    assert verdicts(writer.verified()) == ["unknown"]
    assert site.commits == [writer.commit]


@pytest.mark.parametrize("moment, verdict", [("read", "throttled"), ("push", "unknown")])
def test_a_429_sets_a_wait(writer: GitWriter, proxy: FaultProxy, moment: str, verdict: str) -> None:
    setattr(proxy, "on_read" if moment == "read" else "on_write", reply(Response(429)))
    source = writer.onceward.write(f"{writer.slug}.md", f"# Once\n\n{FIRST}")
    writer.onceward.start("publish", source, "--id", "once")
    entry = first_verdict(writer.onceward, "once")
    assert entry["verdict"] == verdict and seconds_to_wait(entry) > 40


def test_words_in_the_address_are_not_gits(writer: GitWriter, proxy: FaultProxy) -> None:
    writer.configure(remote=proxy.url + "/authentication-docs.git")
    proxy.down()
    assert set(verdicts(writer.publish().expect(6).json)) == {"not_sent"}


def test_a_hook_that_echoes_the_article_is_not_misread(writer: GitWriter, site: Site) -> None:
    hook = site.repository / "hooks" / "pre-receive"
    hook.write_text(f"#!/bin/sh\nread old new ref\ngit show $new:{writer.file} | tail -1\nexit 1\n")
    hook.chmod(0o755)
    record = writer.publish("Why access is denied.\n").json
    assert record["state"] == "failed" and "Why access is denied." in record["summary"]


def test_a_remote_that_takes_the_branch_without_the_key(writer: GitWriter, tmp_path: Path) -> None:
    git(tmp_path, "init", "--bare", "new.git")
    git(tmp_path / "new.git", "config", "receive.hideRefs", "refs/onceward")
    writer.configure(remote="../new.git")
    assert "refuses refs/onceward/" in writer.unread()["summary"]
    assert git(tmp_path / "new.git", "rev-list", "--count", "--all") == "1\n"


def test_the_password_is_in_no_command_line(writer: GitWriter, proxy: FaultProxy) -> None:
    shown: list[bytes] = []

    def look(honest: Honest) -> Response:
        for process in Path("/proc").glob("[0-9]*/cmdline"):
            with suppress(OSError):
                shown.append(process.read_bytes())
        return honest()
    writer.go_through(proxy)
    proxy.script(look)
    writer.verified()
    ours = [line for line in shown if proxy.url.partition("//")[2].encode() in line]
    assert ours and not any(WRITER.encode() in line for line in ours)


def test_articles_sent_together_take_turns(writer: GitWriter, site: Site) -> None:
    server = writer.onceward.serve()
    slugs = [f"{writer.slug}-{number}" for number in range(4)]
    for slug in slugs:
        server.put(slug, {"title": slug, "markdown": FIRST}, 0, "blog", subject=slug)
    for slug in slugs:
        assert verdicts(server.wait_for_state(slug, "publicly_verified")) == ["applied"]
    assert sorted(site.commits) == [f"Publish {slug}" for slug in slugs]


@pytest.mark.parametrize("login", [READER, "writer:not-the-password"])
def test_a_credential_that_may_not_push_is_denied(writer: GitWriter, site: Site, proxy: FaultProxy,
                                                  login: str) -> None:
    writer.go_through(proxy, login)
    doctor = writer.onceward.run("doctor", "--json").expect(1)
    denial = writer.publish().expect(4)
    for outcome in doctor, denial:
        assert "refused the credential" in outcome.stdout
        assert login.partition(":")[2] not in outcome.output
    writer.go_through(proxy)
    writer.onceward.run("doctor").expect(0)
    assert not site.commits
    writer.onceward.run("retry", denial.json["id"]).expect(0)
    assert site.commits == [writer.commit]


@pytest.mark.parametrize("words, state", [("main is a protected branch", "denied"),
                                          ("commits must be signed", "failed")])
def test_a_hook_that_declines_is_quoted(writer: GitWriter, site: Site, words: str,
                                        state: str) -> None:
    hook = site.repository / "hooks" / "pre-receive"
    hook.write_text(f"#!/bin/sh\necho '{words}' >&2\nexit 1\n")
    hook.chmod(0o755)
    record = writer.publish().json
    assert record["state"] == state and words in record["summary"]
    assert not site.commits


@pytest.mark.parametrize("parameters, cause", [
    ({"remote": "nowhere.git"}, "names no git repository"),
    ({"branch": "master"}, 'no branch "master"; set `branch` to one that it has, such as main'),
])
def test_a_wrong_setting_is_named(writer: GitWriter, parameters: dict[str, str],
                                  cause: str) -> None:
    writer.configure(**parameters)
    [step] = writer.onceward.run("doctor", "--json").expect(1).json["steps"]
    assert any(cause in probe["detail"] for probe in step["probes"])
    record = writer.publish().expect(6).json
    assert record["state"] == "queued" and cause in record["summary"]


def test_doctor_names_a_wrong_address_of_the_site(writer: GitWriter, site: Site,
                                                  proxy_to: ProxyTo) -> None:
    def doctor(url: str, status: int) -> str:
        writer.configure(url=url)
        return writer.onceward.run("doctor", "--json").expect(status).stdout

    assert "Check `url`" in doctor(site.url + "/blog", 1)
    front = proxy_to(site.url)
    for location, status in (site.url, 1), ("/en/", 0), (front.url + "/en/", 0):
        front.on_read = reply(Response(301, headers={"Location": location}))
        assert ("this address redirects" in doctor(front.url, status)) == bool(status)
    front.down()
    assert "connection refused" in doctor(front.url, 1)


@pytest.mark.parametrize("slug", ["Mixed-Case", "grüße-שלום", "index"])
def test_a_slug_that_hugo_treats_specially(writer: GitWriter, site: Site, slug: str) -> None:
    source = writer.onceward.write("article.md", f"# {writer.slug}\n\n{FIRST}")
    writer.onceward.run("publish", source, "--slug", slug).expect(0)
    assert site.page("/posts/welcome/").status == 200


def test_an_empty_remote_gets_its_first_commit(writer: GitWriter, tmp_path: Path) -> None:
    git(tmp_path, "init", "--bare", "new.git")
    writer.configure(remote="../new.git", branch="pages", folder="./src/my posts/",
                     path="/blog/SLUG.html", author="Ann Lee <ann@example.test>")
    assert writer.unread()["result"]["url"].endswith(f"/blog/{writer.slug}.html")
    assert git(tmp_path / "new.git", "log", "--format=%an", "--name-only", "pages") == (
        f"Ann Lee\n\nsrc/my posts/{writer.slug}.md\n")


def test_a_hooks_own_repository_is_left_alone(writer: GitWriter, site: Site,
                                              tmp_path: Path) -> None:
    own = tmp_path / "own"
    git(tmp_path, "init", "own")
    (own / "staged").write_text("Not committed yet.\n")
    git(own, "add", "staged")
    writer.onceward.env.update(
        GIT_DIR=f"{own}/.git", GIT_INDEX_FILE=f"{own}/.git/index", GIT_CONFIG_COUNT="1",
        GIT_CONFIG_KEY_0="blog.given", GIT_CONFIG_VALUE_0="yes")
    writer.configure(build=["sh", "-c", "git config blog.given && git tag checked"])
    writer.publish()
    assert git(own, "ls-files") == "staged\n" and git(own, "tag") == ""
    assert site.commits == [writer.commit]


def test_a_remote_with_sha256_ids(writer: GitWriter, tmp_path: Path) -> None:
    git(tmp_path, "init", "--object-format=sha256", "--initial-branch=main", "new")
    git(tmp_path / "new", "commit", "--allow-empty", "--message", "Start")
    git(tmp_path / "new", "switch", "--detach")
    writer.configure(remote="../new")
    assert writer.unread()["result"]["commit"] == git(tmp_path / "new", "rev-parse", "main").strip()


@pytest.mark.parametrize("body", [FIRST, FIRST + "\n![A pier](pier.png)\n"], ids=["file", "bundle"])
def test_an_article_is_renamed_taken_down_and_brought_back(writer: GitWriter, site: Site,
                                                           body: str) -> None:
    def files() -> list[str]:
        listed = git(site.repository, "ls-tree", "-r", "--name-only", "main").split()
        return [name.replace(old, "") for name in listed if old in name]
    writer.onceward.write("pier.png", picture(1))
    writer.verified(body)
    old = writer.slug
    if body != FIRST:
        site.edit(f"content/posts/{old}/data.csv", "By,hand\n")
    before = files()
    writer.slug += "-moved"
    writer.onceward.run("rename", old, writer.slug).expect(0)
    assert files() == [name.replace("posts/", "posts/-moved") for name in before]
    writer.onceward.run("unpublish", writer.slug).expect(0)
    assert files() == [] and site.page(f"/posts/{writer.slug}/").status == 404
    writer.verified(body)


def test_a_site_is_taken_over_and_audited(writer: GitWriter, site: Site) -> None:
    def outcome(status: int, *words: str) -> Json:
        return writer.onceward.run(*words, "--json").expect(status).json["articles"][0]

    head = f"---\ntitle: About {writer.slug}\nslug: {writer.slug}\n"
    adopt = ("adopt", "blog", "--from", "posts", "--yes")
    writer.onceward.write(f"posts/{writer.slug}.md", f"{head}---\n{FIRST}")
    assert outcome(0, *adopt)["outcome"] == "absent"
    site.edit(writer.file, f"{head}draft: true\n---\n{FIRST}")
    assert outcome(0, *adopt)["outcome"] == "left"
    site.edit(writer.file, f"{head}---\n{FIRST}\nA postscript.\n")
    found = outcome(0, *adopt)
    assert found["adopted"] and found["difference"][1:] == [
        {"change": "removed", "text": "\nA postscript.\n"}]
    writer.onceward.run("publish", "posts").expect(0)
    assert site.commits == ["Edit", "Edit", writer.commit]
    assert outcome(0, "audit")["outcome"] == "intact"
    writer.onceward.run("unpublish", writer.slug).expect(0)
    assert outcome(0, "audit")["outcome"] == "gone"


def test_a_text_that_cannot_be_fetched_is_not_absent(writer: GitWriter, site: Site,
                                                     tmp_path: Path) -> None:
    text = f"---\ntitle: About {writer.slug}\n---\n{FIRST}"
    writer.onceward.write(f"posts/{writer.slug}.md", text)
    site.edit(writer.file, text)
    failing = tmp_path / "bin" / "git"
    failing.parent.mkdir()
    failing.write_text('#!/bin/sh\ncase "$*" in *cat-file*) echo "fatal: early EOF" >&2; exit 128\n'
                       f'esac\nexec {shutil.which("git")} "$@"\n')
    failing.chmod(0o755)
    writer.onceward.env["PATH"] = f"{failing.parent}:{writer.onceward.env['PATH']}"
    found = writer.onceward.run("adopt", "blog", "--from", "posts", "--json").json["articles"][0]
    assert found["outcome"] != "absent" and "early EOF" in str(found)

"""`onceward drill` on the real services, whose own APIs then confirm its counts."""
from collections import Counter

from real.editors import Editor, GhostEditor, WordPressEditor
from real.gitea import Repository
from real.mail import Mailpit, Sender
from real.testbed import Testbed
from support import Json, config
from support.program import Onceward

EVERY_STEP = ["failed_delivery", "changed_version", "never_arrives", "answer_cut", "answer_500",
              "answer_504", "late_commit", "killed"]


def passed(report: Json) -> list[tuple[str | None, str]]:
    assert report["totals"]["failed"] == report["totals"]["not_tested"] == 0, report["cases"]
    return [(row["step"], row["case"]) for row in report["cases"] if row["effects"] == 1]


def drill_blog(onceward: Onceward, editor: Editor) -> None:
    onceward.configure(config.document({"blog": {**editor.destination(), "sandbox": True}}))
    # Eighteen articles in one command outlast the usual patience on a loaded machine.
    report = onceward.start("drill", "blog", "--json").wait(seconds=400).expect(0).json
    assert passed(report) == [(None, "no_fault"), *(("save", case) for case in EVERY_STEP),
                              *(("publish", case) for case in [*EVERY_STEP, "natural_contract"])]
    assert {row["state"] for row in report["cases"]} == {"publicly_verified"}
    posts = editor.posts(f"onceward-drill-{report['mark']}")
    assert sorted((post.slug, post.id, post.status) for post in posts) == [
        (thing["subject"], thing["result"]["id"], "public") for thing in report["made"]]
    assert len(posts) == len(report["cases"])


def test_it_passes_on_wordpress(onceward: Onceward, testbed: Testbed) -> None:
    drill_blog(onceward, WordPressEditor(testbed.shared("wordpress").env))


def test_it_passes_on_ghost(onceward: Onceward, testbed: Testbed) -> None:
    drill_blog(onceward, GhostEditor(testbed.shared("ghost").env))


def configure_gitea(onceward: Onceward, repository: Repository, **changes: Json) -> None:
    arguments = {"url": repository.env["GITEA_URL"], "token": repository.env["GITEA_TOKEN"],
                 "repo": repository.path.removeprefix("/repos/")}
    onceward.configure(config.recipe("gitea", arguments, sandbox=True, **changes))


def test_it_passes_on_gitea(onceward: Onceward, repository: Repository) -> None:
    configure_gitea(onceward, repository)
    report = onceward.run("drill", "gitea", "--json").expect(0).json
    assert passed(report) == [(None, "no_fault"), *(("create", case) for case in EVERY_STEP),
                              (None, "no_fault"), *(("comment", case) for case in EVERY_STEP)]
    there = repository.issues() + repository.comments()
    assert sorted(item["html_url"] for item in there) == sorted(
        thing["result"]["url"] for thing in report["made"])
    assert len(there) == len(report["cases"])


def test_it_finds_out_a_key_that_gitea_ignores(onceward: Onceward, repository: Repository) -> None:
    configure_gitea(onceward, repository, override={
        "contract": {"key": {"scope": "gitea", "lifetime": "24h"}},
        "headers": {"Idempotency-Key": "{{op.key}}"}})
    report = onceward.run("drill", "gitea.create_issue", "--json").expect(1).json
    failed = [row for row in report["cases"] if row["result"] != "passed"]
    assert [(row["case"], row["effects"]) for row in failed] == [("late_commit", 2),
                                                                 ("key_contract", 2)]
    assert all("declares a key, but the service does not enforce it" in row["detail"]
               for row in failed)
    titles = Counter(issue["title"] for issue in repository.issues())
    assert sorted(titles.values()) == [1] * 8 + [2, 2]
    assert sum(thing["duplicate"] for thing in report["made"]) == 2


def test_mail_meets_every_fault_but_an_http_status(onceward: Onceward, testbed: Testbed) -> None:
    mailpit = Mailpit(testbed.shared("mailpit").env)
    Sender(onceward).configure(mailpit.url, {"sandbox": True}, mailpit=mailpit.api)
    report = onceward.run("drill", "mail", "--content", '{"to": "bob@example.test"}',
                          "--json").expect(0).json
    assert report["totals"] == {"passed": 7, "failed": 0, "not_tested": 2}
    assert len({message["Subject"] for message in mailpit.listed}) == len(mailpit.listed) == 7

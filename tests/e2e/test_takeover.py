"""`adopt --from` on the built-in site. tests/real has the other blogs."""
import signal

import pytest

from support import Json, config
from support.articles import article
from support.ports import Ports
from support.program import Onceward
from support.service import Hold, Service, reply
from support.waiting import wait_for
from support.web import Response


@pytest.mark.parametrize("has_server", [False, True])
def test_a_site_is_taken_over(onceward: Onceward, ports: Ports, has_server: bool) -> None:
    onceward.configure(config.document({"blog": config.site(ports)}))
    for name in ("same", "other", "twin"):
        onceward.write(f"posts/{name}.md", article(f"On {name}.", title=name))
    onceward.write("posts/longer.md", article("On longer.\n\nP.S. It is late.", title="longer"))
    onceward.write("posts/dated.md", "---\ntitle: dated\ndate: 2020-01-02\n---\nOn dates.\n")
    onceward.run("publish", "posts", "--ledger", "earlier.db").expect(0)
    onceward.write("posts/other.md", article("A new text.", title="other"))
    onceward.write("posts/longer.md", article("On longer.", title="longer"))
    onceward.write("posts/dated.md", "---\ntitle: dated\n---\nOn dates.\n")
    onceward.write("posts/new.md", article("Unheard of.", title="new"))
    onceward.write("posts/old/twin.md", article("On twins.", title="twin"))
    broken = onceward.write("posts/broken.md", b"\xff")
    options = []
    if has_server:
        server = onceward.serve()
        options, onceward.env["ONCEWARD_TOKEN"] = ["--server", server.url], server.token

    def adopt(status: int, *more: str) -> dict[str, Json]:
        outcome = onceward.run("adopt", "blog", "--from", "posts", "--json", *options, *more)
        return {each["file"].removeprefix("posts/"): (each["outcome"], each["adopted"])
                for each in outcome.expect(status).json["articles"]}

    shown = onceward.run("adopt", "blog", "--from", "posts", *options).expect(2).stdout
    assert "A new text." in shown and "add --yes" in shown
    assert "P.S. It is late." in shown and "2020-01-02" in shown
    assert adopt(2)["broken.md"] == ("unreadable", False)
    broken.unlink()
    assert adopt(0, "--yes") == {
        "same.md": ("same", True), "other.md": ("differs", True), "new.md": ("absent", False),
        "longer.md": ("differs", True), "dated.md": ("differs", True),
        "twin.md": ("left", False), "old/twin.md": ("left", False)}
    assert adopt(0, "--yes")["same.md"] == ("ours", False)
    files = ("posts/other.md", "posts/new.md", "--to", "blog", "--json", "--dry-run")
    counts = onceward.run("publish", *files, *options).expect(0).json["counts"]
    assert (counts["replaced"], counts["created"]) == (1, 1)
    onceward.run("unpublish", "same", "--to", "blog", *options).expect(0)


def test_a_second_block_of_front_matter_is_compared_as_text(onceward: Onceward,
                                                            ports: Ports) -> None:
    onceward.configure(config.document({"blog": config.site(ports)}))
    onceward.write("posts/ferry.md", "---\ntitle: Ferry\n---\n---\nleaves: 9\n---\nOn time.\n")
    onceward.run("publish", "posts", "--ledger", "earlier.db").expect(0)
    found = onceward.run("adopt", "blog", "--from", "posts", "--json").json["articles"]
    assert [each["outcome"] for each in found] == ["same"]


def test_a_signal_while_comparing_adopts_nothing(onceward: Onceward, service: Service) -> None:
    onceward.write("posts/ferry.md", article("At nine."))
    found = Response(200, b'{"match": "same", "subject": "ferry", "result": {}}')
    service.script(hold := Hold(then=reply(found)))
    adopting = onceward.start("adopt", "blog.publish", "--from", "posts", "--yes", "--server",
                              service.url)
    hold.wait_for_request()
    adopting.signal(signal.SIGINT)
    wait_for(lambda: "Stopping" in adopting.stderr)
    hold.release()
    assert "nothing was adopted" in adopting.wait().expect(1).stderr
    assert [request.path for request in service.writes] == ["/v1/subjects/find"]


def test_what_was_published_since_the_question_is_not_adopted(onceward: Onceward,
                                                              ports: Ports) -> None:
    onceward.configure(config.document({"blog": config.site(ports)}))
    server = onceward.serve()
    onceward.run("publish", onceward.write("ferry.md", article("At nine."))).expect(0)
    about = {"destination": "blog", "intent": "publish", "subject": "ferry"}
    adoption = {**about, "result": {}, "if_new": True}
    assert server.request("POST", "/v1/subjects/adopt", adoption, server.token).status == 409
    sought: Json = {**about, "content": {}}
    assert server.request("POST", "/v1/subjects/find", sought).status in (401, 403)
    assert server.request("POST", "/v1/subjects/find", sought, server.token).status == 400

"""What the API shows of articles."""
from support import Json, config
from support.people import Caller, callers, expect
from support.ports import Ports
from support.program import Onceward


def put(caller: Caller, id: str, slug: str, destination: str = "site", **content: Json) -> Json:
    return caller.put(id, destination=destination, subject=slug,
                      content={"title": id, "markdown": f"The text of {id}.\n", **content}).json


def test_each_article_is_listed_once_by_its_current_version(onceward: Onceward,
                                                            ports: Ports) -> None:
    guarded = {**config.site(ports, content="c", public="p"), "approval": {"expires": "1h"}}
    onceward.configure(config.document({"site": config.site(ports), "guarded": guarded},
                                       callers=callers()))
    server = onceward.serve()
    writer, editor = Caller(server, "other"), Caller(server, "editor")
    for id, slug in ("a1", "a"), ("b1", "b"), ("a2", "a"), ("a3", "a"), ("a4", "a"):
        record = put(writer, id, slug)
    editor.approve(put(writer, "c1", "c", "guarded"))
    put(writer, "c2", "c", "guarded")

    c, a, b = expect(editor.get("/v1/articles"), 200, next=None)["articles"]
    assert (c["id"], c["pending"]["id"], b["id"]) == ("c1", "c2", "b1")
    assert (a["title"], a["url"], a["last_check"]["ok"]) == ("a4", record["result"]["url"], True)
    first = editor.get("/v1/articles?destination=site&limit=1").json
    assert first["articles"] == [a]
    expect(editor.get(f"/v1/articles?destination=site&limit=1&after={first['next']}"), 200,
           articles=[b], next=None)
    expect(Caller(server, "bot").get("/v1/articles"), 200, articles=[])

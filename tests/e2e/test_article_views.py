"""What the API shows of articles."""
import base64
from concurrent.futures import ThreadPoolExecutor

from support import Json, config
from support.articles import picture
from support.people import Caller, callers, expect
from support.ports import Ports
from support.program import Onceward
from support.service import Service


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


def test_a_preview_is_for_those_who_may_review(onceward: Onceward, ports: Ports) -> None:
    onceward.configure(config.document({"site": config.site(ports)}, callers=callers()))
    server = onceward.serve()
    writer = Caller(server, "other")
    encoded = base64.b64encode(picture(1)).decode()
    put(writer, "a", "a", markdown="![A](a.png)\n", files={"a.png": {"base64": encoded}})
    target = "/v1/operations/a/preview?caller=other"
    for reader in writer, Caller(server, "editor"):
        assert f"data:image/png;base64,{encoded}" in expect(reader.get(target), 200)["html"]
    expect(Caller(server, "bot").get(target), 403)


def test_a_search_says_where_it_stopped_reading_titles(onceward: Onceward,
                                                       service: Service) -> None:
    tracker = {**config.destination(config.step(config.route(service))),
               "approval": {"expires": "1h"}}
    onceward.configure(config.document({"tracker": tracker}, callers=callers()))
    server = onceward.serve()
    bot = Caller(server, "bot")
    bot.put("oldest", content={"title": "The night ferry"})
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda n: server.request(
            "PUT", f"/v1/operations/{n}", {"destination": "tracker", "content": {"title": str(n)}},
            bot.token), range(2000)))
    page = expect(bot.get("/v1/operations?search=ferry"), 200, operations=[])
    assert bot.listed(f"search=ferry&after={page['older_titles']}") == ["oldest"]

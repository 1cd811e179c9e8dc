"""Sizes and nesting at every door, under caps on memory and time. See docs/limits.md."""
import json
import os
import select
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest

from support import Json, caps, config
from support.assistant import Assistant
from support.mcp_client import Client
from support.program import Onceward
from support.proxy import Proxy
from support.serve import Serve
from support.service import Service, commit_then, cut, reply
from support.sockets import connect, receive, request_head
from support.waiting import PATIENCE_SECONDS
from support.web import Response
from support.website import Website

LIMITS = {"content": 10_000, "answer": 1 << 20, "json_depth": 8}
MEBIBYTE = b"x" * (1 << 20)
FLOOD = range(2 * caps.MEMORY_BYTES // len(MEBIBYTE))

# Hands a content over, and returns all that the caller is told.
Door = Callable[[bytes], str]


@pytest.fixture(autouse=True)
def confined(onceward: Onceward, service: Service) -> None:
    caps.confine(onceward)
    onceward.configure({**config.tracker(config.route(service)), "limits": LIMITS})


def call(tool: bytes, arguments: bytes) -> bytes:
    return (b'{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"%s","arguments":%s}}'
            % (len(arguments), tool, arguments))


def ask(client: Client, tool: bytes, arguments: bytes) -> str:
    client.write(call(tool, arguments))
    return json.dumps(client.response(len(arguments)))


def open_door(name: str, onceward: Onceward, assistant: Assistant) -> Door:
    if name == "send":
        return lambda content: onceward.run("send", "tracker", "--id", "a", "--content", "@-",
                                            stdin=content).output
    if name == "wrap":
        wrapped = assistant.wrap()
        return lambda content: ask(wrapped, b"add", content)
    if name == "mcp":
        client = assistant.start("mcp")
        return lambda content: ask(client, b"tracker_create", b'{"content":%s}' % content)
    server = onceward.serve()
    if name == "/mcp":
        return lambda content: server.request(
            "POST", "/mcp", call(b"tracker_create", b'{"content":%s}' % content)).text
    return lambda content: server.request(
        "PUT", "/v1/operations/a", b'{"destination":"tracker","content":%s}' % content).text


def content_with(more: bytes) -> bytes:
    return b'{"title":"a","text":"a","more":%s}' % more


def sized(size: int) -> bytes:
    return content_with(b'"%s"' % (b"x" * (size - len(content_with(b'""')))))


def nested(depth: int) -> bytes:
    return content_with(b"[" * (depth - 1) + b"]" * (depth - 1))


@pytest.mark.parametrize("name", ["send", "api", "/mcp", "mcp", "wrap"])
def test_content_past_a_limit_is_refused_unrecorded(onceward: Onceward, assistant: Assistant,
                                                    service: Service, name: str) -> None:
    door = open_door(name, onceward, assistant)
    assert "10000" in door(sized(10_001))
    assert "limit" in door(sized(2 << 20))
    assert "deeper than the limit of 8" in door(nested(9))
    assert "nested" in door(nested(4000))
    assert onceward.run("list", "--json").json["operations"] == []
    door(sized(10_000))
    assert len(service.writes) + len(assistant.server.notes) == 1


def test_the_proxy_limits_sizes_and_leaves_depth_to_its_upstream(onceward: Onceward,
                                                                 service: Service) -> None:
    proxy = onceward.proxy(service.url)
    service.on_write = reply(Response(201))
    assert proxy.post("a", sized(10_001)).json["error"]["code"] == "too_large"
    for key in "a", None:
        assert proxy.post(key, headers={"Padding": "x" * (65 << 10)}).json["code"] == "too_large"
    assert [proxy.post("a", nested(4000)).status for _ in range(2)] == [201, 201]
    assert len(service.writes) == 1


@pytest.mark.parametrize("arguments", [
    "send tracker --id a --content @/dev/zero", "list --config /dev/zero",
    "verify /dev/zero --url http://127.0.0.1/"])
def test_an_endless_file_is_refused(onceward: Onceward, arguments: str) -> None:
    assert "larger than the limit" in onceward.run(*arguments.split()).expect(2).stderr


@pytest.mark.parametrize("name", ["mcp", "wrap"])
def test_a_message_larger_than_the_memory_is_passed_over(assistant: Assistant, name: str) -> None:
    client = assistant.wrap() if name == "wrap" else assistant.start("mcp")
    assert client.process.stdin
    client.process.stdin.write(b'{"id":"long","method":"ping","padding":"')
    client.process.stdin.writelines(MEBIBYTE for _ in FLOOD)
    client.write(b'"}')
    assert "larger than the limit" in client.response("long")["error"]["message"]
    assert "error" not in client.response(client.begin("ping"))


@pytest.mark.parametrize("name", ["api", "proxy"])
def test_a_body_larger_than_the_memory_is_passed_over(onceward: Onceward, service: Service,
                                                      name: str) -> None:
    server: Serve | Proxy = onceward.proxy(service.url) if name == "proxy" else onceward.serve()
    head = request_head("Idempotency-Key: a", "Transfer-Encoding: chunked")
    with connect(server, head) as client:
        for _ in FLOOD:
            client.sendall(b"%x\r\n%s\r\n" % (len(MEBIBYTE), MEBIBYTE))
        assert receive(client).json["code"] == "too_large"


def is_reading(process: "subprocess.Popen[bytes]") -> bool:
    """False if it sleeps though its input is full."""
    def is_full() -> bool:
        return not select.select([], [process.stdin], [], 0)[1]
    return not (is_full() and ") S " in Path(f"/proc/{process.pid}/stat").read_text() and is_full())


def test_a_client_that_does_not_read_is_not_heard(onceward: Onceward) -> None:
    request = b'{"jsonrpc":"2.0","id":1,"method":"tools/list"}\n'
    with subprocess.Popen([onceward.path, "mcp"], cwd=onceward.folder, env=onceward.env,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        os.write(process.stdin.fileno(), request)
        assert select.select([process.stdout], [], [], PATIENCE_SECONDS)[0]
        sent = 1
        while sent < 20_000 and is_reading(process):
            if select.select([], [process.stdin], [], 0.01)[1]:
                os.write(process.stdin.fileno(), request)
                sent += 1
        assert (len(process.communicate()[0].splitlines()), process.returncode) == (sent, 0)
    assert sent < 20_000


LAUGHS = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]\n" for n in range(9))


@pytest.mark.parametrize("yaml, cause", [
    (LAUGHS, "aliases are not supported"),
    ("a: " + "[" * 400_000, "more than 64 deep"),
    ("- " * 400_000, "more than 64 deep"),
], ids=["aliases", "brackets", "dashes"])
def test_yaml_cannot_multiply_or_nest_without_end(onceward: Onceward, yaml: str,
                                                  cause: str) -> None:
    article = onceward.write("post.md", f"---\n{yaml}\n---\n# Title\n\nText.\n")
    assert cause in onceward.run("verify", article, "--url", "http://127.0.0.1/").expect(2).stderr
    onceward.configure(yaml)
    assert cause in onceward.run("list").expect(2).stderr


def test_bottomless_markdown_fails_its_check(onceward: Onceward, website: Website) -> None:
    article = onceward.write("post.md", "# Title\n\n" + ">" * 5000 + " Text.\n")
    url = website.publish("post", "Title", "<p>Text.")
    assert "nested too deeply" in onceward.run("verify", article, "--url", url).expect(6).output


@pytest.mark.skipif(caps.is_sanitized(), reason="a sanitized program has no cap on its memory")
def test_a_page_that_exhausts_its_parser_ends_only_the_check(onceward: Onceward, service: Service,
                                                             website: Website) -> None:
    reopened = "".join(f"<b id={n}>" for n in range(2000))
    url = website.publish("post", "Title", f"<p>{reopened}" + "<p>Text." * 2000)
    onceward.configure(config.tracker(config.route(service), retry=config.IMPATIENT_RETRY,
                                      verify={"article": {"url": url, "origin": website.url}}))
    record = onceward.serve().put("a", {"title": "Title", "markdown": "Text.\n"}).json
    assert record["state"] == "saved" and "could not verify" in json.dumps(record["checks"])


ENTITIES = '<!DOCTYPE a [<!ENTITY a0 "x">' + "".join(
    f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(9)) + "]><a>&a9;</a>"


@pytest.mark.parametrize("body, reading, cause", [
    ("[" * 500_000, {}, "nested too deeply"),
    ("<a>" * 100_000 + "</a>" * 100_000, {"xml": {}}, "XML"),
    (ENTITIES, {"xml": {}}, "XML"),
    (" " * (2 << 20) + "[]", {}, "larger than the limit"),
], ids=["deep JSON", "deep XML", "entities", "too large"])
def test_an_answer_past_a_limit_proves_nothing(onceward: Onceward, service: Service, body: str,
                                               reading: Json, cause: str) -> None:
    answer = Response(200, body.encode())
    service.script(commit_then(answer))
    service.on_write, service.on_read = cut(), reply(answer)
    lookup = config.lookup(service, paging="none", absence_is_proof_after="1ms", **reading)
    onceward.configure({**config.tracker(config.route(service, **reading), lookup=lookup,
                                         retry={**config.QUICK_RETRY, "patience": "50ms"}),
                        "limits": LIMITS})
    assert cause in onceward.send("a").expect(7).json["attempts"][0]["detail"]
    assert service.reads and len(service.writes) == 1


def test_a_command_that_never_stops_writing_is_ended(onceward: Onceward) -> None:
    onceward.configure(config.tracker({"name": "talker", "exec": {"argv": ["yes"]}}))
    assert "larger than the limit" in onceward.send("a").expect(7).json["attempts"][0]["detail"]


def test_a_result_too_deep_to_be_read_back_is_refused(onceward: Onceward,
                                                      service: Service) -> None:
    onceward.configure(config.tracker(config.route(service)))
    service.script(cut())
    onceward.send("a").expect(7)
    deep = '{"url": "u", "id": ' + "[" * 2047 + "]" * 2047 + "}"
    onceward.run("resolve", "a", "applied", "--attempt", "1", "--note", "seen",
                 "--result", deep).expect(2)
    assert onceward.run("status", "a", "--json").json["state"] == "unknown"


def test_a_flood_of_empty_objects_is_refused_in_little_memory(onceward: Onceward,
                                                              service: Service) -> None:
    onceward.configure(config.tracker(config.route(service)))
    flood = '{"title": "a", "list": [' + "{}," * 2_000_000 + "{}]}"
    refusal = onceward.run("send", "tracker", "--id", "a", "--content", "@-", stdin=flood).expect(2)
    assert "one object for every" in refusal.stderr
    proxy = onceward.proxy(service.url)
    service.on_write = reply(Response(201, b"{}"))
    with connect(proxy) as client:
        client.sendall(request_head("Idempotency-Key: k", "Content-Type: application/json",
                                    f"Content-Length: {len(flood)}") + flood.encode())
        assert receive(client).status == 201

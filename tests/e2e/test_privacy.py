"""What is private stays out of the ledger, the log, the evidence and other users' hands."""
import os
import subprocess

import pytest

from support import Json, config
from support.assistant import Assistant
from support.ledgers import Ledgers
from support.mcp_client import about, text
from support.mcp_server import said
from support.program import Onceward
from support.service import Service, refuse

SECRET = "hunter2-c0rrect-horse"


def all_that_is_kept(onceward: Onceward) -> str:
    return onceward.ledger_bytes().decode(errors="replace") + onceward.run("export").stdout


@pytest.mark.skipif(os.getuid() != 0, reason="only root can ask as another user")
@pytest.mark.parametrize("path", ["/v1/operations/a/review", "/v1/operations", "/metrics", "/mcp"])
def test_another_user_needs_the_token(onceward: Onceward, service: Service, path: str) -> None:
    onceward.configure(config.tracker(config.route(service)))
    server = onceward.serve()
    assert server.put("a").status == 200

    def ask(*options: str) -> str:
        return subprocess.run(["curl", "-s", *options, server.url + path], user=65534, cwd="/",
                              capture_output=True, text=True).stdout

    assert "unauthenticated" in ask()
    assert "unauthenticated" not in ask("-H", f"Authorization: Bearer {server.token}")


@pytest.mark.parametrize("arguments", [
    {"password": SECRET},
    {"credentials": {"value": SECRET}},
    {"token": [SECRET]},
    {"url": f"postgres://app:{SECRET}@db/x"},
    {"headers": [{"name": "Authorization", "value": SECRET}]},
    {"headers": [["X-Api-Key", SECRET]]},
    {"command": f"curl -H 'Authorization: Bearer {SECRET}' example.test"},
    {"element": "Password textbox", "ref": "e7", "value": SECRET},
    {"selector": "input[type=password]", "value": SECRET},
    {},
], ids=str)
@pytest.mark.parametrize("has_lookup", [False, True])
def test_what_a_tool_echoes_is_not_kept(onceward: Onceward, assistant: Assistant, arguments: Json,
                                        has_lookup: bool) -> None:
    lookup = {"mcp": {"tool": "notes"}, "items": "/notes", "match": {"/n": "{{content.text}}"}}
    onceward.configure({"wrap": {"notes": {"add": {"lookup": lookup}}}} if has_lookup else {})
    if not arguments:
        onceward.env["SHOP_API_TOKEN"] = SECRET
    client = assistant.wrap("--name", "notes")
    call = client.begin_call("add", text="milk", then="hold", **arguments)
    assistant.server.release(result=said(f"cannot log in with {SECRET}", isError=True))
    assert SECRET in text(client.result(call))
    client.leave()
    assert SECRET not in client.stderr + all_that_is_kept(onceward)


@pytest.mark.parametrize("answer", [
    {"content": [{"type": "resource", "resource": {"uri": "note:1", "text": SECRET}}]},
    {"content": [{"type": "resource_link", "name": "note", "uri": f"note:1?t={SECRET}"}]},
    said("done", _meta={"seen": SECRET}),
], ids=["resource", "link", "meta"])
def test_an_echo_is_hidden_in_any_part_of_the_answer(onceward: Onceward, assistant: Assistant,
                                                     answer: Json) -> None:
    onceward.configure({})
    client = assistant.wrap()
    call = client.begin_call("add", text="milk", then="hold", password=SECRET)
    assistant.server.release(result=answer)
    assert SECRET in str(client.result(call))
    client.leave()
    assert SECRET not in all_that_is_kept(onceward)


@pytest.mark.parametrize("tail, quoted", [("é", "é"), ("/x", "\\/x")])
def test_an_echo_is_hidden_however_it_is_escaped(onceward: Onceward, assistant: Assistant,
                                                 tail: str, quoted: str) -> None:
    onceward.configure({})
    client = assistant.wrap()
    call = client.begin_call("add", text="milk", then="hold", password=SECRET + tail)
    assistant.server.release(result=said(f"logged in with {SECRET}{quoted}"))
    client.result(call)
    client.leave()
    assert SECRET not in all_that_is_kept(onceward)


@pytest.mark.parametrize("is_configured", [True, False])
def test_a_tools_result_fields_keep_no_credential(onceward: Onceward, assistant: Assistant,
                                                  service: Service, is_configured: bool) -> None:
    route = config.route(service)
    route["http"]["headers"] = {"Authorization": f"Bearer {SECRET}"}
    onceward.configure({**(config.tracker(route) if is_configured else {}),
                        "wrap": {"notes": {"add": {"result": {"link": "/link"}}}}})
    if not is_configured:
        onceward.env["SHOP_API_TOKEN"] = SECRET
    client = assistant.wrap("--name", "notes")
    call = client.begin_call("add", text="milk", then="hold")
    assistant.server.release(result=said("done", structuredContent={"link": f"/1?t={SECRET}"}))
    assert onceward.record(about(client.result(call))["id"])["result"] == {"link": "/1?t=[hidden]"}
    client.leave()
    assert SECRET not in all_that_is_kept(onceward)


def test_the_working_folder_is_no_password(onceward: Onceward, assistant: Assistant) -> None:
    onceward.configure({})
    onceward.env["PWD"] = str(onceward.folder)
    assistant.wrap().call("add", text=f"{onceward.folder}/todo.md")
    assert f"{onceward.folder}/todo.md" in all_that_is_kept(onceward)


def test_a_credential_in_a_result_goes_only_to_whoever_waits(onceward: Onceward,
                                                             service: Service) -> None:
    route = config.route(service, result={"id": "/id", "client_secret": "/secret"})
    onceward.configure(config.tracker(route))
    service.script(refuse(201, body={"id": 1, "secret": SECRET}))
    assert onceward.send("a").expect(0).json["result"]["client_secret"] == SECRET
    assert onceward.send("a").expect(0).json["result"] == {"id": 1, "client_secret": "[hidden]"}
    assert SECRET not in all_that_is_kept(onceward)


def test_one_that_a_later_step_needs_is_kept_but_not_exported(onceward: Onceward,
                                                              service: Service) -> None:
    first = config.route(service, result={"upload_token": "/secret"})
    second = {"name": "api", "http": {"url": service.url, "json": {"t": "{{result.upload_token}}"}}}
    onceward.configure(config.document({"tracker": config.destination(
        config.step(first), config.step(second, name="upload"))}))
    service.script(refuse(201, body={"secret": SECRET}))
    onceward.send("a").expect(0)
    assert service.effects[0]["t"] == SECRET and SECRET not in onceward.run("export").stdout


@pytest.mark.parametrize("is_variable", [True, False], ids=["variable", "written out"])
def test_a_webhooks_address_is_not_kept_and_can_be_rotated(
        onceward: Onceward, service: Service, ledgers: Ledgers, is_variable: bool) -> None:
    def use(path: str) -> str:
        onceward.env["SLACK_WEBHOOK_URL"] = url = f"{service.url}/hooks/T0/{path}"
        onceward.configure(config.recipe("webhook",
                                         {"url": "${SLACK_WEBHOOK_URL}" if is_variable else url}))
        return url

    old = use(f"B1/{SECRET}")
    service.script(*[refuse(429)] * 3)
    shown = onceward.send("a", to="webhook").expect(6).output + onceward.run("review", "a").stdout
    assert SECRET not in shown + all_that_is_kept(onceward)
    # As a ledger of format 1 has it.
    ledgers.sql(str(onceward.ledger), f"UPDATE destination SET target = '{old}'")
    use("B2/Another0Secret0Path0")
    onceward.run("resume", "a").expect(0)
    assert service.writes[-1].path.endswith("Another0Secret0Path0")
    assert ledgers.sql(str(onceward.ledger), "SELECT target FROM destination") == service.url


def test_a_webhooks_path_is_hidden_beside_a_placeholder(onceward: Onceward,
                                                        service: Service) -> None:
    path = f"/api/webhooks/123/{SECRET}?thread_id={{{{content.title}}}}"
    onceward.configure(config.tracker(config.route(service, path=path)))
    service.script(*[refuse(429)] * 3)
    shown = onceward.send("a").expect(6).output + onceward.run("review", "a").stdout
    assert "[hidden]?thread_id=" in shown and SECRET not in shown + all_that_is_kept(onceward)


@pytest.mark.parametrize("is_variable", [True, False], ids=["variable", "written out"])
def test_a_name_that_says_hook_is_shown_and_guarded(
        onceward: Onceward, service: Service, ledgers: Ledgers, is_variable: bool) -> None:
    def use(name: str) -> str:
        onceward.env["QUEUE_URL"] = url = f"{service.url}/acme/{name}"
        onceward.configure(config.recipe("webhook",
                                         {"url": "${QUEUE_URL}" if is_variable else url}))
        return url

    url = use("stripe-webhooks-v2")
    onceward.send("a", to="webhook").expect(0)
    service.script(*[refuse(429)] * 3)
    onceward.send("b", to="webhook", content={"title": "B"}).expect(6)
    assert url in onceward.run("review", "b").stdout
    # As an older ledger has it.
    ledgers.sql(str(onceward.ledger), f"UPDATE destination SET target = '{service.url}'")
    onceward.run("resume", "b").expect(0)
    use("stripe-webhooks-v3")
    assert f"with the target {url}," in onceward.send("a", to="webhook").output
    assert len(service.effects) == 2

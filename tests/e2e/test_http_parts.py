"""What an `http` block can say: forms, parts, signatures, certificates and given addresses."""
import base64
import hmac
import ssl
from collections.abc import Callable
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from support import Json, config
from support.ports import Ports
from support.program import Onceward
from support.service import Service, commit_then, commit_then_cut
from support.tls import make_certificate
from support.web import Response


def posting(service: Service, **http: Json) -> Json:
    return config.tracker(config.route(service, http={"url": f"{service.url}/items", **http}))


def test_a_form_is_nested_with_brackets(onceward: Onceward, service: Service) -> None:
    onceward.configure(posting(service, form={
        "meta": {"key": "a&b", "gone": "{{content.x?}}", "big": "{{content.big}}"},
        "lines": [{"price": 5, "taxed": True}], "tags[]": "{{content.tags}}",
        "rows[]": "{{content.rows}}", "plain": "{{content.tags}}"}))
    onceward.send("first", content={"big": 10**30, "tags": ["x", None, 2],
                                    "rows": [{"a": 1}, {"a": 2}]}).expect(0)
    assert parse_qsl(service.writes[0].body.decode(), keep_blank_values=True) == [
        ("meta[key]", "a&b"), ("meta[big]", str(10**30)), ("lines[0][price]", "5"),
        ("lines[0][taxed]", "true"), ("tags[]", "x"), ("tags[]", "2"), ("rows[0][a]", "1"),
        ("rows[1][a]", "2"), ("plain", '["x",null,2]')]


def test_a_part_is_decoded_from_base64(onceward: Onceward, service: Service) -> None:
    onceward.configure(posting(service, multipart={"picture": {
        "base64": "{{content.data}}", "name": "a.png", "type": "{{content.type?}}"}}))
    assert "is not in base64" in onceward.send("bad", content={"data": "a!"}).expect(2).stdout
    data = bytes(range(256))
    onceward.send("good", content={"data": base64.encodebytes(data).decode()}).expect(0)
    [write] = service.writes
    assert b'filename="a.png"' in write.body and b"\r\n\r\n" + data + b"\r\n--" in write.body


@pytest.mark.parametrize("http, header, expected", [
    # The example in GitHub's "Validating webhook deliveries".
    ({"body": "Hello, World!",
      "signature": {"secret": "It's a Secret to Everybody",
                    "headers": {"X-Hub-Signature-256": "sha256={signature}"}}},
     "X-Hub-Signature-256",
     "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"),
    # That of the Standard Webhooks libraries, with its time written out.
    ({"body": '{"test": 2432232314}', "headers": {"Webhook-Id": "msg_p5jXN8AQM9LWM0D4loKWxJek"},
      "signature": {"base64_secret": "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", "encoding": "base64",
                    "text": "{header:webhook-id}.1614265330.{body}",
                    "headers": {"webhook-signature": "v1,{signature}"}}},
     "webhook-signature", "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="),
])
def test_signatures_are_those_of_published_examples(onceward: Onceward, service: Service,
                                                    http: Json, header: str, expected: str) -> None:
    onceward.configure(posting(service, **http))
    onceward.send("first").expect(0)
    assert service.writes[0].headers[header] == expected


def test_a_signature_covers_what_is_sent_and_shows_no_secret(onceward: Onceward,
                                                             service: Service) -> None:
    document = posting(service, url=f"{service.url}/items?a=1", json={"a": "{{content.title}}"},
                       signature={"secret": "hush-hush-12", "algorithm": "sha512",
                                  "text": "{time} {method} {path} {body}",
                                  "headers": {"Seal": "t={time},v={signature}"}})
    onceward.configure(document)
    onceward.send("first", content={"title": "é"}).expect(0)
    [write] = service.writes
    seal = dict(part.split("=") for part in write.headers["Seal"].split(","))
    text = f"{seal['t']} POST /items?a=1 ".encode() + write.body
    assert seal["v"] == hmac.digest(b"hush-hush-12", text, "sha512").hex() and len(seal["t"]) == 10
    shown = onceward.run("review", "first", "--json").expect(0).stdout
    assert "é" in shown and "hush" not in shown and "aHVzaC1odXNo" not in shown


@pytest.mark.parametrize("changes, complaint", [
    ({"text": "{bdoy}"}, 'did you mean "body"'),
    ({"text": "{header:Id}"}, 'have no "Id"'),
    ({"headers": {"Seal": "{time}"}}, "must hold {signature}"),
    ({"headers": {"A b": "{signature}"}}, "cannot be the name of a header"),
    ({"headers": {"Seal": "{signature}\r\nA: b"}}, "line break"),
    ({"base64_secret": "whsec_ab!"}, "not in base64"),
])
def test_a_wrong_signature_is_refused(onceward: Onceward, service: Service, changes: Json,
                                      complaint: str) -> None:
    onceward.configure(posting(service, signature={
        "base64_secret": "AAAA", "headers": {"Seal": "{signature}"}, **changes}))
    assert complaint in onceward.send("first").expect(2).json["detail"]


@pytest.mark.parametrize("location, is_followed", [
    (lambda own, other: "/items/1?step=2", True),
    (lambda own, other: f"{own}/items/1?step=2", True),
    (lambda own, other: f"{other}/items/1?step=2", False)])
def test_a_location_is_followed_on_its_origin_only(onceward: Onceward, service: Service,
                                                   ports: Ports,
                                                   location: Callable[[str, str], str],
                                                   is_followed: bool) -> None:
    second = config.route(service, http={"url": service.url, "follow": "{{result.place}}"})
    onceward.configure(config.document({"tracker": config.destination(
        config.step(config.route(service, result={"place": {"header": "location"}})),
        config.step(second, name="second"))}))
    with Service(ports) as other:
        service.script(commit_then(Response(201, b"no JSON",
                                            {"Location": location(service.url, other.url)})))
        record = onceward.send("first").json
        assert not other.requests
    assert [write.target for write in service.writes[1:]] == ["/items/1?step=2"] * is_followed
    assert is_followed or "outside the origin" in record["summary"]


def test_an_answer_without_the_header_is_unknown(onceward: Onceward, service: Service) -> None:
    onceward.configure(config.tracker(config.route(service, result={"a": {"header": "Location"}})))
    record = onceward.send("first").json
    assert record["state"] == "unknown" and "no header Location" in record["summary"]


class TestClientCertificates:
    @pytest.fixture
    def files(self, tmp_path: Path) -> Path:
        for name in ("server", "client"):
            (tmp_path / name).mkdir()
        return tmp_path

    @pytest.fixture
    def demanding(self, files: Path, ports: Ports) -> Service:
        context = make_certificate(files / "server")[1]
        context.verify_mode = ssl.CERT_REQUIRED
        context.load_verify_locations(make_certificate(files / "client")[0])
        return Service(ports, context)

    def configure(self, onceward: Onceward, service: Service, files: Path, http: Json = None,
                  **keys: str) -> None:
        route = config.route(service)
        route["http"].update(http or {})
        document = config.tracker(route, lookup=config.lookup(service),
                                  retry=config.IMPATIENT_RETRY)
        document["destinations"]["tracker"].update(
            {key: str(files / name) for key, name in keys.items()},
            ca_file=str(files / "server/certificate.pem"))
        onceward.configure(document)

    def test_routes_and_lookups_show_it(self, onceward: Onceward, demanding: Service,
                                        files: Path) -> None:
        self.configure(onceward, demanding, files, client_cert="client/certificate.pem",
                       client_key="client/key.pem")
        demanding.script(commit_then_cut())
        with demanding:
            assert onceward.send("first").expect(0).json["result"]["id"] == 1

    def test_a_route_may_have_its_own_in_one_file(self, onceward: Onceward, demanding: Service,
                                                  files: Path) -> None:
        both = onceward.write("both.pem", "".join(path.read_text()
                                                  for path in (files / "client").iterdir()))
        self.configure(onceward, demanding, files, {"client_cert": both.name},
                       client_cert="server/certificate.pem", client_key="server/key.pem")
        with demanding:
            onceward.send("first").expect(0)

    def test_without_it_nothing_gets_in(self, onceward: Onceward, demanding: Service,
                                        files: Path) -> None:
        self.configure(onceward, demanding, files)
        with demanding:
            assert not onceward.send("first").json["complete"] and not demanding.requests

    def test_with_another_key_nothing_is_sent(self, onceward: Onceward, demanding: Service,
                                              files: Path) -> None:
        self.configure(onceward, demanding, files, client_cert="client/certificate.pem",
                       client_key="server/key.pem")
        with demanding:
            assert onceward.send("first").json["attempts"][0]["verdict"] == "not_sent"
            onceward.run("doctor").expect(1)

    def test_a_key_alone_is_refused(self, onceward: Onceward, demanding: Service,
                                    files: Path) -> None:
        self.configure(onceward, demanding, files, client_key="client/key.pem")
        assert 'no "client_cert"' in onceward.send("first").expect(2).json["detail"]

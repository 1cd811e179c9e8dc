"""What mail servers may say, but those of tests/real cannot be made to."""
import ssl
import threading
from contextlib import suppress
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest

from support import Json, config
from support.ports import HOST, Ports
from support.process import Outcome
from support.program import Onceward
from support.records import verdicts
from support.tls import make_certificate


class _Conversation(StreamRequestHandler):
    server: "LineServer"

    def handle(self) -> None:
        with suppress(OSError):
            self.wfile.write(self.server.greeting.encode() + b"\r\n")
            for line in self.rfile:
                self.server.lines.append(line.decode().rstrip("\r\n"))
                if reply := self.server.reply(self.server.lines[-1]):
                    self.wfile.write(reply.encode() + b"\r\n")


class LineServer(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    greeting: str

    def __init__(self, ports: Ports, tls: ssl.SSLContext | None = None) -> None:
        port = ports.reserve()
        super().__init__((HOST, port), _Conversation)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.address = f"{HOST}:{port}"
        self.lines: list[str] = []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        ports.callback(self.server_close)
        ports.callback(self.shutdown)

    def reply(self, line: str) -> str | None:
        raise NotImplementedError


class Smtp(LineServer):
    greeting = "220 Hello"

    def __init__(self, ports: Ports) -> None:
        super().__init__(ports)
        self.extension = "8BITMIME"
        self.refusals: dict[str, str] = {}  # Each is given once, to the line that is its key.
        self.messages = 0
        self._is_in_data = False

    def reply(self, line: str) -> str | None:
        if self._is_in_data and line != ".":
            return None
        self._is_in_data = line == "DATA"
        if line in self.refusals:
            return self.refusals.pop(line)
        self.messages += line == "."
        return {"EHLO": f"250-Hello\r\n250 {self.extension}", "DATA": "354 Go on",
                "QUIT": "221 Bye"}.get(line[:4], "250 OK")


class Imap(LineServer):
    greeting = "* OK Hello"

    def __init__(self, ports: Ports, folder: Path) -> None:
        self.certificate, tls = make_certificate(folder)
        super().__init__(ports, tls)
        self.matches = "* SEARCH 1"
        self.refusals: dict[str, str] = {}  # By command.

    def reply(self, line: str) -> str:
        tag, command = line.split()[:2]
        if command in self.refusals:
            return f"{tag} NO {self.refusals[command]}"
        data = {"CAPABILITY": "* CAPABILITY IMAP4rev2\r\n", "UID": self.matches + "\r\n"}
        return f"{data.get(command, '')}{tag} OK Done"


@pytest.fixture
def smtp(ports: Ports) -> Smtp:
    return Smtp(ports)


@pytest.fixture
def imap(ports: Ports, tmp_path: Path) -> Imap:
    return Imap(ports, tmp_path)


def send(onceward: Onceward, smtp: Smtp, sender: str = "ann@example.test",
         **changes: str) -> Outcome:
    onceward.configure(config.recipe("smtp", {"url": f"smtp://{smtp.address}", "from": sender}))
    return onceward.send("letter", to="smtp", content={
        "to": "bob@example.test, cy@example.test", "subject": "Hi", "text": "Once.", **changes})


@pytest.mark.parametrize("line, reply, is_temporary", [
    ("RCPT TO:<cy@example.test>", "552 Too many recipients", True),
    ("RCPT TO:<cy@example.test>", "552 5.5.3 Too many recipients", True),
    ("RCPT TO:<cy@example.test>", "552 5.2.2 Mailbox full", False),
    ("MAIL FROM:<ann@example.test>", "552 Too large", False),
    (".", "552 Too large", False),
])
def test_552_is_temporary_only_for_too_many_recipients(
        onceward: Onceward, smtp: Smtp, line: str, reply: str, is_temporary: bool) -> None:
    smtp.refusals[line] = reply
    record = send(onceward, smtp).json
    assert verdicts(record) == (["throttled", "applied"] if is_temporary else ["rejected"])
    assert all(part in record["attempts"][0]["detail"] for part in reply.split(" ", 1))
    assert smtp.messages == is_temporary


def test_any_server_takes_a_domain_outside_ascii(onceward: Onceward, smtp: Smtp) -> None:
    record = send(onceward, smtp, "ann@bücher.test", to="bob@Bücher.test, bob@xn--bcher-kva.test",
                  reply_to="desk@bücher.test").expect(0).json
    assert all(line.isascii() for line in smtp.lines) and smtp.messages == 1
    assert [line for line in smtp.lines if line.startswith("RCPT")] == [
        "RCPT TO:<bob@xn--bcher-kva.test>"]
    assert f"Message-ID: <{record['result']['message_id']}>" in smtp.lines


@pytest.mark.parametrize("field", ["sender", "to", "bcc"])
def test_a_name_outside_ascii_waits_for_smtputf8(onceward: Onceward, smtp: Smtp,
                                                 field: str) -> None:
    address = {field: "zoë@example.test"}
    record = send(onceward, smtp, **address).expect(6).json
    assert set(verdicts(record)) == {"not_sent"} and "SMTPUTF8" in record["attempts"][0]["detail"]
    assert {line[:4] for line in smtp.lines} <= {"EHLO", "QUIT"}
    smtp.extension = "SMTPUTF8"
    send(onceward, smtp, **address).expect(0)
    assert smtp.messages == 1
    assert next(line for line in smtp.lines if line.startswith("MAIL")).endswith(" SMTPUTF8")


def test_no_header_outside_ascii_goes_undeclared(onceward: Onceward, smtp: Smtp) -> None:
    smtp.extension = "SMTPUTF8"
    record = send(onceward, smtp, reply_to="zoë@example.test").expect(6).json
    assert "reply_to" in record["attempts"][0]["detail"] and not smtp.lines


def search(imap: Imap) -> Json:
    return {"url": f"imaps://{imap.address}/INBOX", "user": "ann", "password": "her-password",
            "ca_file": str(imap.certificate), "search": {"Subject": "Hi"}}


def look(onceward: Onceward, imap: Imap) -> str:
    """What a lookup finds after a send that ends in doubt."""
    onceward.configure(config.tracker({"name": "doubtful", "exec": {"argv": ["false"]}},
                                      lookup={"imap": search(imap), "items": "/messages"},
                                      retry={**config.QUICK_RETRY, "patience": "100ms"}))
    onceward.send("a")
    evidence = onceward.run("status", "a", "--evidence", "--json").json["evidence"]
    return next(f"{entry['finding']}: {entry['detail']}" for entry in evidence
                if "finding" in entry)


@pytest.mark.parametrize("command, refusal, finding, words", [
    ("LOGIN", "[UNAVAILABLE] Backend down", "failed", "cannot answer now"),
    ("LOGIN", "[inuse] Locked", "failed", "cannot answer now"),
    ("LOGIN", "[LIMIT] Too many connections", "failed", "cannot answer now"),
    ("LOGIN", "[SERVERBUG] Sorry", "failed", "cannot answer now"),
    ("SELECT", "[CORRUPTION] Bad index", "failed", "cannot answer now"),
    ("SELECT", "[NOPERM] Not yours", "failed", "no mailbox of the name"),
    ("LOGIN", "[EXPIRED] Too old", "denied", "the user or the password"),
    ("LOGIN", "Wrong", "denied", "the user or the password"),
])
def test_an_imap_servers_own_trouble_is_no_denial(onceward: Onceward, imap: Imap, command: str,
                                                  refusal: str, finding: str, words: str) -> None:
    imap.refusals[command] = refusal
    found = look(onceward, imap)
    assert found.startswith(finding) and words in found and refusal in found


@pytest.mark.parametrize("data, uids", [("UID ALL 7", [7]), ("UID", []),
                                        ("UID COUNT 6 all 2:4,9,12:11", [2, 3, 4, 9, 11, 12])])
def test_esearch_is_read(onceward: Onceward, imap: Imap, data: str, uids: list[int]) -> None:
    imap.matches = f'* ESEARCH (TAG "A004") {data}\r\n* OK That is all 99'
    expected = {f"/messages/{i}/uid": uid for i, uid in enumerate(uids)} | {"/found": bool(uids)}
    onceward.configure(config.tracker(
        {"name": "nothing", "exec": {"argv": ["true"]}}, retry=config.IMPATIENT_RETRY,
        verify={"readback": {"imap": search(imap), "expect": expected}}))
    assert onceward.send("a").expect(0).json["state"] == "confirmed"


def test_a_vast_range_is_not_spelled_out(onceward: Onceward, imap: Imap) -> None:
    imap.matches = "* ESEARCH UID ALL 1:4294967295"
    assert look(onceward, imap) == "failed: more than 100000 messages match"

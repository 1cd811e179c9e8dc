"""The smtp recipe against Mailpit, whose own API counts the messages, and against Dovecot."""
from collections.abc import Callable
from contextlib import ExitStack
from imaplib import IMAP4
from pathlib import Path

import pytest

from real.mail import Mailpit, Sender, file_in_inbox, open_inbox
from real.smtp_proxy import SmtpProxy
from real.testbed import Testbed
from support import Json
from support.ports import Ports
from support.program import Onceward
from support.records import verdicts
from support.service import Hold, commit_then_cut, cut, reply
from support.tls import make_certificate
from support.waiting import wait_for
from support.web import Response

SecureMailpit = Callable[[str], Mailpit]


@pytest.fixture(scope="module")
def certificate(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return make_certificate(tmp_path_factory.mktemp("tls"))[0]


@pytest.fixture
def mailpit(testbed: Testbed) -> Mailpit:
    return Mailpit(testbed.shared("mailpit").env)


@pytest.fixture
def secure_mailpit(testbed: Testbed, certificate: Path, ports: Ports) -> SecureMailpit:
    def start(mode: str) -> Mailpit:
        system = testbed.start("mailpit", MAILPIT_TLS=mode, TLS_FOLDER=str(certificate.parent))
        ports.callback(system.stop)
        return Mailpit(system.env)
    return start


@pytest.fixture
def dovecot(testbed: Testbed, certificate: Path) -> dict[str, str]:
    """Its inbox starts empty."""
    env = testbed.shared("dovecot", TLS_FOLDER=str(certificate.parent)).env
    with open_inbox(env) as imap:
        imap.uid("STORE", "1:*", "+FLAGS", r"(\Deleted)")
        imap.expunge()
    return env


@pytest.fixture
def proxy(ports: Ports, mailpit: Mailpit) -> SmtpProxy:
    return SmtpProxy(ports, mailpit.url)


@pytest.fixture
def sender(onceward: Onceward) -> Sender:
    return Sender(onceward)


def test_acceptance_is_delivery_started_and_a_repeat_sends_nothing(
        sender: Sender, mailpit: Mailpit) -> None:
    sender.configure(mailpit.url)
    record = sender.send().expect(0).json
    assert record["state"] == "delivery_started"
    assert sender.send().expect(0).json["replayed"]
    assert mailpit.only_message()["Message-ID"] == f"<{record['result']['message_id']}>"


def test_doctor_names_a_wrong_address_of_mailpit(sender: Sender, mailpit: Mailpit) -> None:
    sender.configure(mailpit.url, mailpit=mailpit.api)
    sender.onceward.run("doctor").expect(0)
    sender.configure(mailpit.url, mailpit=mailpit.api + "/inbox")
    assert "Check `mailpit`" in sender.onceward.run("doctor", "--json").expect(1).stdout


def test_a_notice_arrives_with_its_link(onceward: Onceward, mailpit: Mailpit) -> None:
    onceward.configure({
        "console_url": "https://onceward.example",
        "notices": {"editors": {"to": "mail", "content": {"to": "bob@example.test"}}},
        "destinations": {
            "mail": {"recipe": "smtp", "with": {"url": mailpit.url, "from": "ann@example.test"}},
            "hook": {"recipe": "webhook", "with": {"url": mailpit.api},
                     "approval": {"expires": "1h"}}}})
    for _ in range(2):
        onceward.send("first", "--subject", "Grüße", to="hook").expect(6)
    message = mailpit.only_message()
    assert message["Subject"] == "Waiting for approval: Grüße (hook)"
    assert "https://onceward.example/#/operations/first?caller=local" in message.get_content()


def test_a_lookup_confirms_it(sender: Sender, mailpit: Mailpit) -> None:
    sender.configure(mailpit.url, mailpit=mailpit.api)
    assert sender.send().expect(0).json["state"] == "confirmed"
    assert len(mailpit.listed) == 1


@pytest.mark.parametrize("subject, text", [
    ("Grüße 🙂 שלום " * 12 + "!", "Zoë\n" + "é" * 500 + "\n"),
    ("=?UTF-8?B?SGk=?= stays as typed", "a=3D\ttab \n" + "x" * 2000 + "\n"),
    ("Dots", ".\n..\n.\nQUIT\n"),
    ("word " * 300 + "end", "x" * 73 + ".\n"),
    ("", ""),
], ids=["unicode", "encodings", "dots", "long", "empty"])
def test_the_reader_gets_the_text_as_it_was_written(sender: Sender, mailpit: Mailpit, subject: str,
                                                    text: str) -> None:
    sender.configure(mailpit.url)
    sender.send(subject=subject, text=text).expect(0)
    message = mailpit.only_message()
    assert message["Subject"] == subject
    assert message["From"].addresses[0].display_name == "Ann Lée"
    assert message.get_content().replace("\r\n", "\n") == text
    assert max(map(len, mailpit.only_raw().splitlines())) <= 998


@pytest.mark.parametrize("to", ['"Lee, Bob" <bob@example.test>, cy@example.test',
                                ['"Lee, Bob" <bob@example.test>', "cy@example.test"]])
def test_several_recipients_get_one_message(sender: Sender, mailpit: Mailpit, to: Json) -> None:
    sender.configure(mailpit.url)
    sender.send(to=to).expect(0)
    [entry] = mailpit.listed
    assert entry["To"] == [{"Name": "Lee, Bob", "Address": "bob@example.test"},
                           {"Name": "", "Address": "cy@example.test"}]


def test_copies_go_to_each_address_once_and_blind_ones_are_in_no_header(
        sender: Sender, proxy: SmtpProxy, mailpit: Mailpit) -> None:
    sender.configure(proxy.url)
    sender.send(cc="Cy Ørn <cy@example.test>, bob@example.test", bcc=["di@example.test"],
                reply_to="desk@example.test").expect(0)
    assert [line for line in proxy.commands if line.startswith(b"RCPT")] == [
        b"RCPT TO:<%b@example.test>\r\n" % name for name in (b"bob", b"cy", b"di")]
    [entry] = mailpit.listed
    assert entry["Cc"] == [{"Name": "Cy Ørn", "Address": "cy@example.test"},
                           {"Name": "", "Address": "bob@example.test"}]
    assert entry["ReplyTo"] == [{"Name": "", "Address": "desk@example.test"}]
    # Mailpit adds this from the envelope, so only the proxy sees the message as it was sent.
    assert entry["Bcc"] == [{"Name": "", "Address": "di@example.test"}]
    assert b"cy@example.test" in proxy.data and b"di@example.test" not in proxy.data


def test_blank_copies_are_left_out(sender: Sender, mailpit: Mailpit) -> None:
    sender.configure(mailpit.url)
    sender.send(cc="", bcc=[], reply_to=None).expect(0)
    assert not {"Cc", "Bcc", "Reply-To"} & set(mailpit.only_message().keys())


@pytest.mark.parametrize("field, value, cause", [
    ("subject", "Hi\r\nBcc: cy@example.test", "line break"),
    ("subject", "Hi\n", "line break"),
    ("to", "bob@example.test\ncy@example.test", "line break"),
    ("to", ["bob@example.test\rcy@example.test"], "line break"),
    ("to", "bob", "must be an address"),
    ("to", [], "must be an address"),
    ("cc", "cy@example.test\r\nBcc: di@example.test", "line break"),
    ("bcc", ["cy@example.test\ndi@example.test"], "line break"),
    ("reply_to", "cy@example.test\n", "line break"),
    ("cc", "cy", "must be an address"),
    ("cc", "cy@-ü.test", "must be an address"),
])
def test_a_bad_header_is_refused_before_anything_is_recorded(
        sender: Sender, proxy: SmtpProxy, field: str, value: Json, cause: str) -> None:
    sender.configure(proxy.url)
    problem = sender.send(**{field: value}).expect(2).json
    assert f"content.{field}" in problem["detail"] and cause in problem["detail"]
    sender.onceward.run("status", "letter").expect(2)
    assert not proxy.commands


@pytest.mark.parametrize("field, named", [("html", "html"), ("attachments", "attachments"),
                                          ("CC", "cc"), ("reply-to", "reply_to")])
def test_a_part_that_would_be_left_out_stops_the_message(sender: Sender, mailpit: Mailpit,
                                                         field: str, named: str) -> None:
    sender.configure(mailpit.url, mailpit=mailpit.api)
    assert f"`{named}`" in sender.send(**{field: "cy@example.test"}).expect(5).json["summary"]
    assert not mailpit.listed


@pytest.mark.parametrize("line", [b"EHLO", b"MAIL", b"RCPT", b"DATA", b"Subject:"])
def test_a_cut_before_the_end_of_the_data_is_sent_again(
        sender: Sender, proxy: SmtpProxy, mailpit: Mailpit, line: bytes) -> None:
    sender.configure(proxy.url)
    proxy.cut_once_at = line
    # Too large for the sockets' buffers, or the dot would have left before the cut.
    text = "=" * 4_000_000 if line == b"Subject:" else "Short"
    assert verdicts(sender.send(text=text).expect(0).json) == ["not_sent", "applied"]
    assert len(mailpit.listed) == 1


def test_a_cut_after_the_data_is_unknown_and_never_sent_again(
        sender: Sender, proxy: SmtpProxy, mailpit: Mailpit) -> None:
    sender.configure(proxy.url)
    proxy.script(commit_then_cut())
    for _ in range(2):
        record = sender.send().expect(7).json
        assert (record["state"], verdicts(record)) == ("unknown", ["unknown"])
    assert len(mailpit.listed) == 1


def test_the_lookup_settles_a_lost_answer(sender: Sender, proxy: SmtpProxy,
                                          mailpit: Mailpit) -> None:
    sender.configure(proxy.url, mailpit=mailpit.api)
    proxy.script(commit_then_cut())
    record = sender.send().expect(0).json
    assert (record["state"], verdicts(record)) == ("confirmed", ["unknown"])
    assert len(mailpit.listed) == 1


def test_a_message_that_is_not_found_waits_for_a_person(sender: Sender, proxy: SmtpProxy,
                                                        mailpit: Mailpit) -> None:
    sender.configure(proxy.url, mailpit=mailpit.api)
    proxy.script(cut())
    assert sender.send_in_vain()["needs_operator"]
    assert not mailpit.listed
    sender.onceward.run("resolve", "letter", "not_applied", "--attempt", "1", "--note",
                        "not in the server's log").expect(0)
    assert len(mailpit.listed) == 1


def test_a_server_that_keeps_silent_after_the_data_leaves_doubt(
        sender: Sender, proxy: SmtpProxy, mailpit: Mailpit) -> None:
    sender.configure(proxy.url, {"override": {"timeout": "3s"}})
    proxy.script(hold := Hold())
    record = sender.send().expect(7).json
    hold.release()
    assert "timed out" in record["attempts"][0]["detail"]
    assert len(mailpit.listed) == 1


@pytest.mark.parametrize("is_stored", [True, False], ids=["after the commit", "before it"])
def test_a_killed_sender_makes_no_second_message(sender: Sender, proxy: SmtpProxy,
                                                 mailpit: Mailpit, is_stored: bool) -> None:
    sender.configure(proxy.url, mailpit=mailpit.api)
    proxy.script(hold := Hold(commit_first=is_stored))
    process = sender.start()
    hold.wait_for_request()
    process.kill()
    if not is_stored:
        assert verdicts(sender.send_in_vain()) == ["unknown"]
    hold.release()
    wait_for(lambda: mailpit.listed, "the message")
    assert sender.send().expect(0).json["state"] == "confirmed"
    assert len(mailpit.listed) == 1


def test_a_temporary_refusal_is_tried_again(sender: Sender, proxy: SmtpProxy,
                                            mailpit: Mailpit) -> None:
    sender.configure(proxy.url)
    proxy.script(reply(Response(body=b"451-4.7.1 Greylisted\r\n451 4.7.1 Come back\r\n")))
    record = sender.send().expect(0).json
    assert verdicts(record) == ["throttled", "applied"]
    assert record["attempts"][0]["detail"] == "SMTP 451: 4.7.1 Greylisted 4.7.1 Come back"
    assert len(mailpit.listed) == 1


def test_one_refused_recipient_stops_the_whole_message(sender: Sender, mailpit: Mailpit) -> None:
    sender.configure(mailpit.url)
    record = sender.send(to="bob@example.test, cy@elsewhere.test").expect(5).json
    assert record["state"] == "failed"
    assert "SMTP 550" in record["summary"] and "cy@elsewhere.test" in record["summary"]
    assert not mailpit.listed


@pytest.mark.parametrize("mode", ["starttls", "tls"])
def test_a_login_under_tls(sender: Sender, secure_mailpit: SecureMailpit, certificate: Path,
                           mode: str) -> None:
    server = secure_mailpit(mode)
    trust = {"ca_file": str(certificate)}
    sender.configure(server.url, **server.login)
    assert "set ca_file" in sender.onceward.run("doctor").expect(1).stdout

    sender.configure(server.url, trust, user="ann", password="not-the-password")
    assert "login was refused" in sender.onceward.run("doctor").expect(1).stdout
    denial = sender.send().expect(4)
    assert "login was refused" in denial.json["summary"]
    assert "not-the-password" not in denial.output

    sender.configure(server.url, trust, **server.login)
    sender.onceward.run("doctor").expect(0)
    assert not server.listed
    sender.onceward.run("retry", "letter").expect(0)
    assert len(server.listed) == 1


def test_starttls_is_used_where_it_is_offered(sender: Sender, secure_mailpit: SecureMailpit,
                                              certificate: Path) -> None:
    server = secure_mailpit("offered")
    sender.configure(server.url)
    assert "certificate" in sender.send().expect(6).json["attempts"][0]["detail"]
    assert not server.listed
    sender.configure(server.url, {"ca_file": str(certificate)})
    sender.send().expect(0)
    assert len(server.listed) == 1


def test_a_password_never_travels_in_the_clear(sender: Sender, proxy: SmtpProxy,
                                               mailpit: Mailpit) -> None:
    sender.configure(proxy.url, **mailpit.login)
    record = sender.send().expect(6).json
    assert "does not offer STARTTLS" in record["attempts"][0]["detail"]
    assert {line[:4] for line in proxy.commands} <= {b"EHLO", b"QUIT", b""}


@pytest.mark.parametrize("address", ["IMAP_URL", "IMAPS_URL"])
def test_imap_settles_a_lost_answer_once_the_message_is_filed(
        sender: Sender, proxy: SmtpProxy, mailpit: Mailpit, dovecot: dict[str, str],
        certificate: Path, address: str) -> None:
    sender.configure(proxy.url, {"ca_file": str(certificate)}, imap=dovecot[address] + "/INBOX",
                     imap_user=dovecot["IMAP_USER"], imap_password=dovecot["IMAP_PASSWORD"])
    proxy.script(commit_then_cut())
    sender.send_in_vain()
    message = mailpit.only_raw()
    file_in_inbox(dovecot, message.replace(b"Message-ID: <", b"Message-ID: <x"))
    sender.send_in_vain()
    file_in_inbox(dovecot, message)
    assert sender.send().expect(0).json["state"] == "confirmed"
    assert len(mailpit.listed) == 1


@pytest.mark.parametrize("mailbox, password, cause", [
    ("INBOX", "not-the-password", "refused the user or the password"),
    ("Snet", None, "no mailbox of the name"),
])
def test_doctor_names_what_is_wrong_with_imap(
        sender: Sender, mailpit: Mailpit, dovecot: dict[str, str], certificate: Path, mailbox: str,
        password: str | None, cause: str) -> None:
    sender.configure(mailpit.url, {"ca_file": str(certificate)},
                     imap=f"{dovecot['IMAP_URL']}/{mailbox}", imap_user=dovecot["IMAP_USER"],
                     imap_password=password or dovecot["IMAP_PASSWORD"])
    assert cause in sender.onceward.run("doctor", "--json").expect(1).stdout


@pytest.mark.parametrize("wanted, is_found", [
    ('say "hi" \\ 100%22', True), ("Grüße", True), ('say" HEADER "Subject" "hi', False),
])
def test_a_quote_in_an_imap_search_stays_text(onceward: Onceward, dovecot: dict[str, str],
                                              certificate: Path, wanted: str,
                                              is_found: bool) -> None:
    file_in_inbox(dovecot, 'Subject: say "hi" \\ 100%22 Grüße\r\n\r\nText\r\n'.encode())
    search = {"url": dovecot["IMAP_URL"] + "/INBOX", "user": dovecot["IMAP_USER"],
              "password": dovecot["IMAP_PASSWORD"], "ca_file": str(certificate),
              "search": {"Subject": "{{content.title}}"}}
    onceward.configure({"destinations": {"tracker": {"intents": {"look": {
        "steps": [{"name": "nothing", "routes": [{"name": "true", "exec": {"argv": ["true"]}}]}],
        "verify": {"readback": {"imap": search, "expect": {"/found": is_found}}}}}}}})
    assert onceward.send("look", content={"title": wanted}).expect(0).json["state"] == "confirmed"


@pytest.mark.parametrize("typed, stored", [
    ("Entwürfe%20台北", "Entw&APw-rfe &U,BTFw-"), ("Gel%C3%B6scht", "Gel&APY-scht"),
    ("Q&A", "Q&-A"), ("Envoy&AOk-s", "Envoy&AOk-s"),
])
def test_a_mailbox_may_have_any_name(sender: Sender, mailpit: Mailpit, dovecot: dict[str, str],
                                     certificate: Path, typed: str, stored: str) -> None:
    with open_inbox(dovecot) as imap:
        assert imap.create(f'"{stored}"')[0] == "OK"
    sender.configure(mailpit.url, {"ca_file": str(certificate)},
                     imap=f"{dovecot['IMAP_URL']}/{typed}", imap_user=dovecot["IMAP_USER"],
                     imap_password=dovecot["IMAP_PASSWORD"])
    sender.onceward.run("doctor").expect(0)


def test_a_busy_imap_server_is_not_taken_for_a_wrong_password(
        sender: Sender, mailpit: Mailpit, dovecot: dict[str, str], certificate: Path) -> None:
    sender.configure(mailpit.url, {"ca_file": str(certificate)},
                     imap=dovecot["IMAP_URL"] + "/INBOX", imap_user=dovecot["IMAP_USER"],
                     imap_password=dovecot["IMAP_PASSWORD"])
    with ExitStack() as connections:
        with pytest.raises(IMAP4.error, match="Maximum number of connections"):
            for _ in range(20):
                connections.enter_context(open_inbox(dovecot))
        report = sender.onceward.run("doctor", "--json").expect(1).stdout
    assert "[LIMIT]" in report and "the password" not in report


def test_addresses_outside_ascii_arrive_and_are_found(sender: Sender, proxy: SmtpProxy,
                                                      mailpit: Mailpit) -> None:
    sender.configure(proxy.url, None, mailpit=mailpit.api, **{"from": "ann@bücher.test"})
    proxy.script(commit_then_cut())
    assert sender.send(to="zoë@example.test").expect(0).json["state"] == "confirmed"
    assert b"MAIL FROM:<ann@xn--bcher-kva.test> SMTPUTF8\r\n" in proxy.commands
    [entry] = mailpit.listed
    assert entry["To"][0]["Address"] == "zoë@example.test" and entry["MessageID"].isascii()

"""The mail server's settings, encryption and sign-in."""

import ssl
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

import pytest
from aiosmtpd.smtp import AuthResult
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

import tholos
from tests.mailbox import SENDER, Mailbox
from tests.people.panel import waiting_study
from tests.web.test_mail import drain, outbox, queue
from tholos.links.relay import configured_relay, mailbox
from tholos.links.smtp import Fault, Session
from tholos.people.letters import Wording, compose

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")


@pytest.fixture
def relay(monkeypatch):
    def configured(url, sender=SENDER):
        monkeypatch.setenv("THOLOS_SMTP_URL", url)
        monkeypatch.setenv("THOLOS_MAIL_FROM", sender)
        return configured_relay()

    return configured


@pytest.fixture
def tls():
    """A server's context, with a certificate in `ours.pem` that nobody trusts yet."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=test")
    now, day = datetime.now(UTC), timedelta(days=1)
    unsigned = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    address = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    certificate = unsigned.add_extension(address, False).sign(key, hashes.SHA256())
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    Path("ours.pem").write_bytes(certificate.public_bytes(pem) + private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("ours.pem")
    return context


def send(relay, to="ada@example.org"):
    session = Session(relay)
    session.send(compose(Wording("Hi", "Text"), relay.sender, mailbox(to), "1"), lambda: True)
    session.close()


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("smtp://mail.example.org", ("mail.example.org", 587, "starttls", "", "")),
        ("smtps://a%40b:p%2Fw@example.org/", ("example.org", 465, "tls", "a@b", "p/w")),
        ("smtp://a@b:p#/@:w@example.org:25", ("example.org", 25, "starttls", "a@b", "p#/@:w")),
        ("smtp://[::1]:1025", ("::1", 1025, "none", "", "")),
    ],
)
def test_settings(relay, url, expected):
    found = relay(url)
    assert (found.host, found.port, found.security, found.user, found.password) == expected
    assert "password" not in repr(found)


@pytest.mark.parametrize(
    ("url", "sender", "problem"),
    [
        ("http://a:hunter2@example.org", SENDER, "THOLOS_SMTP_URL must be like"),
        ("smtp://a:hunter2", SENDER, "THOLOS_SMTP_URL must be like"),
        ("smtp://a:hunter2@example.org:99999", SENDER, "THOLOS_SMTP_URL must be like"),
        ("smtp://a:hunter2@example..org", SENDER, "THOLOS_SMTP_URL must be like"),
        ("smtp://a:hunter2é@example.org", SENDER, "in ASCII"),
        ("smtp://a:hunter2@example.org", "", "THOLOS_MAIL_FROM must"),
    ],
)
def test_bad_settings_are_named_without_the_password(relay, url, sender, problem):
    with pytest.raises(tholos.InputError, match=problem) as refused:
        relay(url, sender)
    assert "hunter2" not in str(refused.value)


@pytest.mark.parametrize("security", ["tls", "starttls"])
def test_a_certificate_must_be_trusted(relay, tls, security, monkeypatch):
    how = {"ssl": tls} if security == "tls" else {"tls_context": tls, "require_starttls": True}
    with Mailbox(**how) as server:
        settings = replace(relay(server.url), security=security)  # as for any host but this one
        with pytest.raises(Fault, match="certificate verify failed") as refused:
            send(settings)
        assert (refused.value.kind, server.messages) == ("lasting", [])
        monkeypatch.setenv("SSL_CERT_FILE", "ours.pem")
        send(settings)
        assert server.recipients == ["ada@example.org"]


def test_nothing_is_sent_to_a_server_without_starttls(relay):
    with Mailbox() as server, pytest.raises(Fault, match="STARTTLS extension not supported"):
        send(replace(relay(server.url), security="starttls"))
    assert server.messages == []


@pytest.mark.parametrize(("password", "state"), [("right", "sent"), ("hunter2", "failed")])
def test_a_mailing_signs_in_once(relay, password, state):
    def check(_server, _session, _envelope, _mechanism, given):
        said = f"535 5.7.8 Not {given.password.decode()}"
        right = given.password == b"right"
        return AuthResult(success=right, handled=False, message=None if right else said)

    with Mailbox(authenticator=check, auth_require_tls=False) as server, waiting_study() as panel:
        relay(server.url.replace("//", f"//ada:{password}@"))
        queue(panel)
        drain(panel)
        assert ([mail.state for mail in outbox(panel)], len(server.sessions)) == ([state] * 3, 1)
        assert state == "sent" or outbox(panel)[2].error.startswith("535 5.7.8 Not … (127.0.0.1")


def test_a_server_that_takes_few_messages_a_connection(relay):
    limits = {"MAIL": 2, "*": 99}
    with Mailbox(command_call_limit=limits) as server, waiting_study() as panel:
        relay(server.url)
        queue(panel)
        drain(panel)
    assert (len(server.messages), len(server.sessions)) == (3, 2)


def test_addresses_beyond_ascii(relay):
    with Mailbox(enable_SMTPUTF8=True) as able, Mailbox() as plain:
        send(relay(able.url), "zoë@example.org")
        send(relay(plain.url, "Müller, Jo <jo@example.org>"), "zoe@bücher.example")
        with pytest.raises(Fault, match="only ASCII"):
            send(relay(plain.url), "zoë@example.org")
    assert able.messages[0].envelope.rcpt_tos == ["zoë@example.org"]
    assert plain.recipients == ["zoe@xn--bcher-kva.example"]
    assert plain.messages[0]["From"].addresses[0].display_name == "Müller, Jo"

"""Hand messages to a mail server, and say exactly how far each got.

A server takes a message only at the dot that ends its DATA, and drops one whose connection closes
earlier. So a failure before the dot can be retried safely, and a failure after it cannot.
"""

import re
import smtplib
import socket
import ssl
from collections.abc import Callable
from contextlib import suppress
from email.message import EmailMessage
from typing import Literal

from tholos.links.relay import Relay

FaultKind = Literal["passing", "lasting", "unknown"]

_COMMAND_SECONDS = 30
_VERDICT_SECONDS = 300  # A server may scan a message before it answers the dot.


class Fault(Exception):
    def __init__(self, cause: str, kind: FaultKind, *, affects_all: bool = False) -> None:
        """`affects_all` says that any other message would fail in the same way."""
        super().__init__(cause)
        self.kind, self.affects_all = kind, affects_all


class Session:
    """One connection for many messages, since servers limit sign-ins."""

    def __init__(self, relay: Relay) -> None:
        self.relay = relay
        self._smtp: smtplib.SMTP | None = None

    def send(self, message: EmailMessage, may_end: Callable[[], bool]) -> bool:
        """Return whether the message was sent. `may_end` can call it off just before the dot."""
        sent = False
        try:
            smtp = self._begin(message)
            try:
                _expect(smtp.rcpt(message["To"].addresses[0].addr_spec), 250, 251)
                _expect(smtp.docmd("DATA"), 354)
                smtp.send(re.sub(rb"(?m)^\.", b"..", message.as_bytes()))
            except OSError as error:
                raise _fault(error) from None
            if may_end():
                _end(smtp)
                sent = True
        finally:
            if not sent:
                self._drop()
        return sent

    def close(self) -> None:
        if self._smtp:
            with suppress(OSError):
                self._smtp.quit()
        self._drop()

    def _drop(self) -> None:
        """Close the connection without QUIT, which within DATA would be part of the message."""
        if self._smtp:
            self._smtp.close()
        self._smtp = None

    def _begin(self, message: EmailMessage) -> smtplib.SMTP:
        if self._smtp:
            with suppress(OSError):  # The server may limit the messages on one connection.
                return self._name_sender(self._smtp, message)
            self._drop()
        try:
            return self._name_sender(self._connect(), message)
        except OSError as error:
            where = f"{self.relay.host}, port {self.relay.port}"
            fault = _fault(error)
            cause = f"{fault} ({where}). Check THOLOS_SMTP_URL and THOLOS_MAIL_FROM."
            raise Fault(cause, fault.kind, affects_all=True) from None

    def _connect(self) -> smtplib.SMTP:
        relay, verifying = self.relay, ssl.create_default_context
        # Unless it is given a name, smtplib looks ours up, which can take half a minute.
        where = (relay.host, relay.port, relay.sender.domain)
        if relay.security == "tls":
            self._smtp = smtplib.SMTP_SSL(*where, timeout=_COMMAND_SECONDS, context=verifying())
        else:
            self._smtp = smtplib.SMTP(*where, timeout=_COMMAND_SECONDS)
        smtp = self._smtp
        assert smtp.sock
        # Without this, each dot waits 40 ms.
        smtp.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if relay.security == "starttls":
            smtp.starttls(context=verifying())
        smtp.ehlo_or_helo_if_needed()
        if relay.user:
            smtp.login(relay.user, relay.password)
        return smtp

    def _name_sender(self, smtp: smtplib.SMTP, message: EmailMessage) -> smtplib.SMTP:
        utf8 = getattr(message.policy, "utf8", False)
        if utf8 and not smtp.has_extn("smtputf8"):
            raise Fault("The mail server takes only ASCII addresses. Give another one.", "lasting")
        _expect(smtp.mail(self.relay.sender.addr_spec, ["SMTPUTF8"] if utf8 else []), 250)
        return smtp


def _end(smtp: smtplib.SMTP) -> None:
    try:
        assert smtp.sock
        smtp.sock.settimeout(_VERDICT_SECONDS)
        code, text = smtp.docmd(".")
        smtp.sock.settimeout(_COMMAND_SECONDS)
    except OSError as error:
        raise Fault(f"The mail server did not say if it took this: {error}", "unknown") from None
    if 400 <= code < 600:
        raise _fault(smtplib.SMTPResponseException(code, text))
    if not 200 <= code < 300:
        raise Fault(f"The mail server's answer makes no sense: {code} {text!r}", "unknown")


def _expect(reply: tuple[int, bytes], *codes: int) -> None:
    if reply[0] not in codes:
        raise smtplib.SMTPResponseException(*reply)


def _fault(error: OSError) -> Fault:
    if isinstance(error, smtplib.SMTPResponseException):
        said = error.smtp_error
        text = said.decode(errors="replace") if isinstance(said, bytes) else said
        return Fault(
            f"{error.smtp_code} {text}", "lasting" if error.smtp_code >= 500 else "passing"
        )
    unsupported = isinstance(error, smtplib.SMTPException | ssl.SSLError)
    cut_off = isinstance(error, smtplib.SMTPServerDisconnected | ssl.SSLEOFError)
    return Fault(str(error).rstrip("."), "lasting" if unsupported and not cut_off else "passing")

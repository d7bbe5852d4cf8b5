"""Plain-text mail through the operator's SMTP server, whose address may hold a password."""

import os
import smtplib
import ssl
from collections.abc import Sequence
from contextlib import closing, suppress
from email import policy
from email.message import EmailMessage
from email.utils import formataddr, formatdate, make_msgid, parseaddr
from urllib.parse import unquote, urlsplit

from kodybot.errors import WrongCall
from kodybot.services.messages import TIMEOUT, Channel, Line, NotDelivered, Refused, as_text
from kodybot.web.urls import BadAddress, from_user, host_of

SERVER, SENDER = "KODYBOT_SMTP_URL", "KODYBOT_MAIL_FROM"

_PORTS = {"smtp": 587, "smtps": 465}
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_SEVEN_BITS = policy.SMTP.clone(cte_type="7bit")


class Mail(Channel):
    longest = 200_000

    def __init__(self, to: str) -> None:
        name, address = parseaddr(" ".join(os.environ.get(SENDER, "").split()))
        self._to, self._name, self._address = _in_ascii(to), name, _in_ascii(address)
        self._domain = self._address.partition("@")[2]
        try:
            self._server = server = urlsplit(os.environ.get(SERVER, "").strip())
            self._host, self._port = server.hostname or "", server.port or _PORTS[server.scheme]
        except (ValueError, KeyError):
            self._host = ""
        if (
            not (self._host and self._domain and self._address.isascii())
            or server.path.strip("/")
            or server.fragment
        ):
            raise WrongCall(
                f"Mail needs {SENDER}, and {SERVER} as smtp://USER:PASSWORD@HOST:587 or "
                "smtps://USER:PASSWORD@HOST, with any / ? # % in the password percent-encoded."
            )

    def post(self, subject: str, lines: Sequence[Line]) -> None:
        message = EmailMessage(_SEVEN_BITS)
        message["From"] = formataddr((self._name, self._address))
        message["To"], message["Subject"] = self._to, subject
        message["Date"], message["Message-ID"] = formatdate(), make_msgid(domain=self._domain)
        message["Auto-Submitted"] = "auto-generated"
        message.set_content(as_text(lines))
        try:
            self._send(message)
        except smtplib.SMTPRecipientsRefused as error:
            [(code, _)] = error.recipients.values()
            raise _failure("refused the address", code) from None
        except smtplib.SMTPDataError as error:
            raise _failure("refused the message", error.smtp_code, Refused) from None
        except smtplib.SMTPAuthenticationError as error:
            raise _failure("refused the login", error.smtp_code) from None
        except smtplib.SMTPResponseException as error:
            raise _failure("refused us", error.smtp_code) from None
        except smtplib.SMTPNotSupportedError:
            raise NotDelivered("the mail server offers no encryption, or no login") from None
        except ssl.SSLCertVerificationError:
            raise NotDelivered("the mail server's certificate is not trusted") from None
        except (OSError, ValueError) as error:
            raise NotDelivered(f"the mail server cannot be used ({type(error).__name__})") from None

    def _send(self, message: EmailMessage) -> None:
        server, context, where = (
            self._server,
            ssl.create_default_context(),
            (self._host, self._port),
        )
        is_encrypted = server.scheme == "smtps"
        with closing(
            smtplib.SMTP_SSL(*where, self._domain, timeout=TIMEOUT, context=context)
            if is_encrypted
            else smtplib.SMTP(*where, self._domain, TIMEOUT)
        ) as smtp:
            if not is_encrypted and self._host not in _THIS_MACHINE:
                smtp.starttls(context=context)
            if server.username:
                smtp.login(unquote(server.username), unquote(server.password or ""))
            smtp.send_message(message)
            # It has the message, whatever becomes of the goodbye.
            with suppress(OSError):
                smtp.quit()


def _in_ascii(address: str) -> str:
    """Few servers take a domain such as byrå.se as it is written."""
    name, _, domain = address.partition("@")
    with suppress(BadAddress):
        domain = host_of(from_user(domain))
    return f"{name}@{domain}"


def _failure(what: str, code: int, kind: type[NotDelivered] = NotDelivered) -> NotDelivered:
    """Without the server's own words, which may repeat what it was sent."""
    reason = f"the mail server {what} ({code})"
    return NotDelivered(reason, wait=0) if code < 500 else kind(reason)

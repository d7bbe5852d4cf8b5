"""A real SMTP server on a loopback address."""

from contextlib import contextmanager
from email import message_from_bytes, policy

from tests.support.postgres import free_port


class Mailbox:
    def __init__(self):
        self.letters, self.logins = [], []

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody@"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        letter = message_from_bytes(envelope.content, policy=policy.default)
        assert envelope.rcpt_tos == [letter["To"]]
        self.letters.append(letter)
        return "250 OK"

    def to(self, address):
        return [each.get_content() for each in self.letters if each["To"] == address]


@contextmanager
def mail_server(ip="127.0.0.1", **options):
    from aiosmtpd.controller import Controller
    from aiosmtpd.smtp import AuthResult

    def log_in(server, session, envelope, mechanism, login):
        mailbox.logins.append((login.login.decode(), login.password.decode()))
        return AuthResult(success=True)

    mailbox = Mailbox()
    server = Controller(mailbox, ip, free_port(), ready_timeout=60, authenticator=log_in, **options)
    server.start()
    mailbox.address = f"{ip}:{server.port}"
    try:
        yield mailbox
    finally:
        server.stop()

import asyncio
import os
import socket
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from ipaddress import ip_network

from kodybot.addon import pin
from kodybot.cli import BaseCommand
from kodybot.errors import Failure, WrongCall


class Command(BaseCommand):
    """Serve the search page, the notice form, the API, MCP and the key directory"""

    usage = "[--host ADDRESS] [--port N] [--name NAME] [--proxy ADDRESS]"

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--host", default="127.0.0.1", help="where to listen (default: this machine only)")
        add("--port", type=_port, default=8000, help="default 8000; 0 takes a free one")
        add("--name", action="append", default=[], help="a host name that it is reached by")
        add(
            "--proxy",
            action="append",
            default=[],
            type=_network,
            help="a reverse proxy's address or network, whose X-Forwarded-For is believed",
        )

    def execute(self, args: list[str], opts: Namespace) -> None:
        from scrapy.utils.log import configure_logging

        from kodybot.server.app import serve
        from kodybot.web.urls import host_of, resolve

        if args:
            raise self.usage_error(f"Unexpected {args[0]!r}.")
        urls = [resolve(each if "://" in each else f"http://{each}", "") for each in opts.name]
        if None in urls:
            raise WrongCall("--name takes a host name, such as search.example.com.")
        names = [opts.host.lower(), *(host_of(url) for url in urls if url)]
        settings = self.settings
        assert settings
        pin(settings)
        # There is no run to show the progress or the result of.
        settings.set("EXTENSIONS", dict.fromkeys(settings.getdict("EXTENSIONS")), "cmdline")
        configure_logging(settings)
        with _listen(opts.host, opts.port) as listener:
            asyncio.run(serve(settings, listener, names, opts.proxy))


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        why = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise Failure(f"Cannot listen on {host}, port {port}: {why}.") from None
    # Connections inherit it. asyncio sets it only on sockets that name their protocol.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError(f"{text!r} is not a port number")
    return int(text)


def _network(text: str) -> str:
    try:
        return str(ip_network(text, strict=False))
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not an IP address or network") from None

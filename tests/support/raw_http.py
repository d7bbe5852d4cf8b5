"""Answers as sloppy servers send them, and a server that sends any bytes."""

import gzip
import socket
import socketserver
import struct
import threading
import time
import zlib
from contextlib import contextmanager

import brotli
from backports import zstd

WORDS = "Blåbær til salg"
PAGE = f"<!doctype html><title>T</title><p>{WORDS}</p>".encode()
TYPE = b"Content-Type: text/html; charset=utf-8"
LENGTH = b"Content-Length: %d" % len(PAGE)
CHUNKED = b"Transfer-Encoding: chunked"
CHUNKS = b"5\r\n%s\r\n%x\r\n%s\r\n0\r\n\r\n" % (PAGE[:5], len(PAGE) - 5, PAGE[5:])
GZIP = gzip.compress(PAGE, mtime=0)


def raw(*lines, body=PAGE, status=b"HTTP/1.1 200 OK", type_=TYPE):
    return b"\r\n".join((status, *filter(None, [type_]), *lines, b"", body))


def packed(encoding, body):
    return raw(b"Content-Encoding: " + encoding, b"Content-Length: %d" % len(body), body=body)


SHOWN = {
    "space in a name": raw(b"Server Name: web1", LENGTH),
    "space before the colon": raw(b"X-Cache : hit", LENGTH.replace(b":", b" :"), body=PAGE + b"x"),
    "no colon": raw(b"X-XSS-Protection=1;", LENGTH),
    "no name": raw(b": x", LENGTH),
    "odd bytes": raw(b"X-\xe5: a", b'ETag: "a\x01\x7f\xff"', LENGTH),
    "folded": raw(b"Content-Type:\r\n\ttext/html;\r\n charset=utf-8", LENGTH, type_=None),
    "space before the first name": raw(TYPE, LENGTH, type_=b" X: y"),
    "bare CR": raw(b"X: a\rY: b", LENGTH),
    "LF alone": raw(LENGTH).replace(b"\r\n", b"\n"),
    "long header": raw(b"Content-Security-Policy: " + b"x" * 200_000, LENGTH),
    "many headers": raw(*(b"X-%d: y" % n for n in range(2000)), LENGTH),
    "length twice": raw(LENGTH, LENGTH),
    "length as a list": raw(LENGTH + b", %d" % len(PAGE)),
    "length in words": raw(b"Content-Length: many"),
    "negative length": raw(b"Content-Length: -1"),
    "empty length": raw(b"Content-Length:"),
    "length beside chunks": raw(b"Content-Length: 3", CHUNKED, body=CHUNKS),
    "bytes after the length": raw(LENGTH, body=PAGE + b"<p>Warning"),
    "chunked twice": raw(CHUNKED, CHUNKED, body=CHUNKS),
    "chunked first": raw(b"Transfer-Encoding: Chunked, identity", body=CHUNKS),
    "identity transfer": raw(b"Transfer-Encoding: identity", LENGTH),
    "chunks with LF": raw(CHUNKED, body=CHUNKS.replace(b"\r\n", b"\n")),
    "padded chunk size": raw(CHUNKED, body=b"005  " + CHUNKS[1:]),
    "chunk extension": raw(CHUNKED, body=b'5;a="\x01' + CHUNKS[1:]),
    "sloppy trailer": raw(CHUNKED, body=CHUNKS[:-2] + b"no colon\r\n\r\nmore"),
    "no line after the last chunk": raw(CHUNKED, body=CHUNKS[:-2]),
    "HTTP/1.0 that says chunked": raw(CHUNKED, status=b"HTTP/1.0 200 OK"),
    "no reason": raw(LENGTH, status=b"HTTP/1.1 200"),
    "no status": raw(LENGTH, status=b"HTTP/1.1"),
    "lower case": raw(LENGTH, status=b"http/1.1  200  \xe5k"),
    "odd version": raw(LENGTH, status=b"HTTP/2 200"),
    "empty line first": b"\r\n" + raw(LENGTH),
    "hints first": b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 H\r\nLink: x\r\n\r\n" + raw(LENGTH),
    "offer to upgrade": raw(b"Upgrade: h2,h2c", b"Connection: Upgrade", LENGTH),
    "no type": raw(LENGTH, type_=None),
    "unknown type": raw(LENGTH, type_=b"Content-Type: unknown/unknown"),
    "two types": raw(b"Content-Type: text/html", LENGTH, type_=b"Content-Type: text/plain"),
    "meta at the scan's edge": raw(
        body=b"<head>".ljust(1019) + b"<meta charset=utf-8>" + PAGE,
        type_=b"Content-Type: text/html",
    ),
    "ends in meta": raw(body=PAGE + b"<meta", type_=b"Content-Type: text/html"),
    "Latin-1 by meta": raw(
        body=b"<meta charset=latin1>" + PAGE.decode().encode("latin-1"),
        type_=b"Content-Type: text/html; charset=none",
    ),
    "UTF-16 against the header": raw(body=PAGE.decode().encode("utf-16")),
    "gzip without its checksum": packed(b"gzip", GZIP[:-8]),
    "gzip with a wrong checksum": packed(b"gzip", GZIP[:-8] + bytes(8)),
    "bytes after gzip": packed(b"GZIP", GZIP + b"\n<!-- cached -->"),
    "gzip twice": packed(b"gzip, gzip", gzip.compress(GZIP)),
    "gzip in brotli": packed(b"gzip\r\nContent-Encoding: br", brotli.compress(GZIP)),
    "raw deflate": packed(b"deflate", zlib.compress(PAGE, wbits=-15)),
    "zstd": packed(b"zstd", zstd.compress(PAGE)),
    "a charset as the encoding": packed(b"UTF-8", PAGE),
}
REFUSED = {
    "not HTTP": b"SSH-2.0-OpenSSH\r\n\r\n" + PAGE,
    "two lengths": raw(LENGTH, b"Content-Length: 3"),
    "two targets": raw(b"Location: /a", b"Location: /b", status=b"HTTP/1.1 302 Found"),
    "NUL in a header": raw(b"X: a\0b", LENGTH),
    "endless head": raw(b"X: " + b"x" * 300_000, LENGTH),
    "no chunks": raw(CHUNKED),
    "chunk too long": raw(CHUNKED, body=b"4" + CHUNKS[1:]),
    "signed chunk size": raw(CHUNKED, body=b"+" + CHUNKS),
    "not gzip": packed(b"gzip", PAGE),
}
CUT = {
    "cut head": raw(LENGTH)[:30],
    "cut body": raw(b"Content-Length: 999"),
    "cut chunk": raw(CHUNKED, body=CHUNKS[:-9]),
    "no last chunk": raw(CHUNKED, body=CHUNKS[:-5]),
    "cut gzip": packed(b"gzip", GZIP[:-12]),
    "cut zstd": packed(b"zstd", zstd.compress(PAGE)[:-4]),
    "reset": [raw(), "reset"],
}


class _Handler(socketserver.StreamRequestHandler):
    def handle(self):
        while head := b"".join(iter(lambda: self.rfile.readline().rstrip(b"\r\n"), b"")):
            self.server.seen.append((self.client_address, head.split()[1].decode()))
            answer = self.server.answer
            for part in answer if isinstance(answer, list) else [answer, "close"]:
                if part == "reset":
                    time.sleep(0.2)
                    self.request.setsockopt(
                        socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
                    )
                    self.request.close()
                if isinstance(part, str):
                    return
                self.request.sendall(part)
                time.sleep(0.05)


@contextmanager
def raw_server(answer, ip):
    """After bytes it closes the connection. A list is sent in parts, and keeps it open."""
    with socketserver.ThreadingTCPServer((ip, 0), _Handler) as server:
        server.answer, server.seen, server.daemon_threads = answer, [], True
        server.url = f"http://{ip}:{server.server_address[1]}/"
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        yield server
        server.shutdown()

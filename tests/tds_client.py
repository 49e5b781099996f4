"""A small TDS client, written from MS-TDS, that can also send what no driver would."""

import socket
import ssl
import struct
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

from server import PASSWORD, USER

BATCH, CALLS, ATTENTION, BULK_ROWS, TRANSACTION, LOGIN, PRELOGIN = 1, 3, 6, 7, 14, 16, 18
LAST, WITHDRAWN, RESET = 1, 2, 8
ENCRYPT_LOGIN, ENCRYPT_ALL, ENCRYPT_NOTHING, ENCRYPT_REQUIRED = range(4)
DONE, DONE_PROCEDURE, DONE_IN_PROCEDURE = 0xFD, 0xFE, 0xFF
MORE, ERROR, COUNT, ACKNOWLEDGED = 1, 2, 0x10, 0x20
HEADERS = struct.pack("<IIHQI", 22, 18, 2, 0, 1)
LATIN1, UTF8 = bytes.fromhex("0904d00034"), bytes.fromhex("0904d02400")
INT_TYPE = b"\x26\x04"
# The sizes of the types that have no nulls, and so no length before a value.
UNFRAMED = {48: 1, 50: 1, 52: 2, 56: 4, 58: 4, 59: 4, 60: 8, 61: 8, 62: 8, 122: 4, 127: 8}
INTEGERS = 0x26, 48, 52, 56, 127


def wide(text: str) -> bytes:
    return text.encode("utf-16-le")


def name(text: str) -> bytes:
    return bytes([len(text)]) + wide(text)


def packets(kind: int, body: bytes, status: int = LAST, size: int = 4088) -> bytes:
    parts = [body[start : start + size] for start in range(0, len(body) or 1, size)]
    return b"".join(
        struct.pack(">BBHI", kind, status if i == len(parts) else 0, len(part) + 8, 0) + part
        for i, part in enumerate(parts, 1)
    )


def prelogin(encryption: int) -> bytes:
    return struct.pack(">BHHBHHB6xB", 0, 11, 6, 1, 17, 1, 0xFF, encryption)


def login(
    user: str = USER,
    password: str = PASSWORD,
    database: str = "",
    utf8: bool = True,
    version: int = 0x74000004,
) -> bytes:
    hidden = bytes((byte << 4 & 0xF0 | byte >> 4) ^ 0xA5 for byte in wide(password))
    fields = [b"", wide(user), hidden, b"", b"", b"....", b"", b"", wide(database)]
    fields[5] = struct.pack("<I", 94 + sum(map(len, fields)))
    places, offset = b"", 94
    for i, value in enumerate(fields):
        places += struct.pack("<HH", offset, len(value) if i == 5 else len(value) // 2)
        offset += len(value)
    features = (b"\x0a\0\0\0\0" if utf8 else b"") + b"\xff"
    head = struct.pack("<III12xI8x", offset + len(features), version, 4096, 1 << 28)
    return head + places + bytes(22) + b"".join(fields) + features


def integer(value: int) -> bytes:
    """A parameter's type and value, as the next two give too."""
    return INT_TYPE + struct.pack("<Bi", 4, value)


def text(value: str) -> bytes:
    return b"\xe7\xff\xff" + LATIN1 + chunks(wide(value))


def chunks(value: bytes, size: int = 999) -> bytes:
    parts = [value[start : start + size] for start in range(0, len(value), size)] + [b""]
    return struct.pack("<q", -2) + b"".join(struct.pack("<I", len(part)) + part for part in parts)


def argument(typed: bytes, called: str = "", output: bool = False) -> bytes:
    return name(called) + bytes([output]) + typed


def call(procedure: str | int, *arguments: bytes) -> bytes:
    if isinstance(procedure, int):
        return struct.pack("<HHH", 0xFFFF, procedure, 0) + b"".join(arguments)
    return struct.pack("<H", len(procedure)) + wide(procedure) + bytes(2) + b"".join(arguments)


def execute(statement: str, declared: str = "", *arguments: bytes) -> bytes:
    return call(10, argument(text(statement)), argument(text(declared)), *arguments)


def bulk_columns(*types: bytes) -> bytes:
    columns = [bytes(4) + b"\1\0" + kind + name("c") for kind in types]
    return struct.pack("<BH", 0x81, len(types)) + b"".join(columns)


@dataclass
class Column:
    kind: int
    size: int = 0
    codec: str = ""


@dataclass
class Reply:
    """Integers and text are decoded, and other values left as bytes."""

    rest: memoryview
    columns: list[Column] = field(default_factory=list)
    rows: list[tuple[Any, ...]] = field(default_factory=list)
    errors: list[tuple[int, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    dones: list[tuple[int, int, int]] = field(default_factory=list)  # Token, status and count.
    changes: list[int] = field(default_factory=list)
    statuses: list[int] = field(default_factory=list)
    outputs: list[Any] = field(default_factory=list)

    def __post_init__(self) -> None:
        while self.rest:
            self.token(self.number(1))

    @property
    def numbers(self) -> list[int]:
        return [number for number, _ in self.errors]

    def take(self, size: int) -> bytes:
        assert size <= len(self.rest)
        taken, self.rest = self.rest[:size], self.rest[size:]
        return bytes(taken)

    def number(self, size: int) -> int:
        return int.from_bytes(self.take(size), "little")

    def column(self) -> Column:
        self.take(6)
        column = Column(self.number(1))
        if column.kind > 0xA0:
            column.size = self.number(2)
            if column.kind not in (0xA5, 0xAD):
                narrow = "utf-8" if self.take(5)[3] & 4 else "cp1252"
                column.codec = "utf-16-le" if column.kind > 0xE0 else narrow
        elif column.kind not in (0x28, *UNFRAMED):
            column.size = self.take(3 if column.kind in (0x6A, 0x6C) else 1)[0]
        return column

    def value(self, column: Column) -> Any:
        if column.kind < 0xA0:
            value = self.take(UNFRAMED.get(column.kind) or self.number(1)) or None
            is_number = value and column.kind in INTEGERS
            return int.from_bytes(value or b"", "little", signed=True) if is_number else value
        size = self.number(8 if column.size == 0xFFFF else 2)
        if size == (2**64 - 1 if column.size == 0xFFFF else 0xFFFF):
            return None
        if column.size == 0xFFFF:
            value = b"".join(iter(lambda: self.take(self.number(4)), b""))
            assert len(value) == size
        else:
            assert size <= column.size
            value = self.take(size)
        return value.decode(column.codec) if column.codec else value

    def token(self, token: int) -> None:
        if token == 0x81:
            self.columns = []
            for _ in range(self.number(2)):
                self.columns.append(self.column())
                self.take(2 * self.number(1))
        elif token == 0xD1:
            self.rows.append(tuple(self.value(column) for column in self.columns))
        elif token >= DONE:
            status, count = struct.unpack("<H2xQ", self.take(12))
            self.dones.append((token, status, count))
        elif token == 0x79:
            self.statuses.append(self.number(4))
        elif token == 0xAC:
            self.take(2)
            self.take(2 * self.number(1) + 1)
            self.outputs.append(self.value(self.column()))
        elif token == 0xAE:
            assert self.take(7) == b"\x0a\1\0\0\0\1\xff"
        else:
            self.sized_token(token, self.take(self.number(2)))

    def sized_token(self, token: int, body: bytes) -> None:
        if token == 0xE3:
            self.changes.append(body[0])
        elif token != 0xAD:
            number, length = struct.unpack_from("<I2xH", body)
            message = body[8 : 8 + 2 * length].decode("utf-16-le")
            self.errors += [(number, message)] * (token == 0xAA)
            self.notes += [message] * (token == 0xAB)


def trusting() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


class Client:
    def __init__(self, port: int, host: str = "127.0.0.1", source: str = "") -> None:
        self.socket = socket.create_connection((host, port), 60, (source, 0))
        self.tls: ssl.SSLObject | None = None
        self.incoming, self.outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.socket.close()

    def write(self, content: bytes) -> None:
        if self.tls:
            self.tls.write(content)
            content = self.outgoing.read()
        self.socket.sendall(content)

    def read(self, size: int) -> bytes:
        content = b""
        while len(content) < size:
            if self.tls:
                with suppress(ssl.SSLWantReadError):
                    content += self.tls.read(size - len(content))
                    continue
            part = self.socket.recv(1 << 16 if self.tls else size - len(content))
            if not part:
                raise ConnectionResetError
            if self.tls:
                self.incoming.write(part)
            else:
                content += part
        return content

    def packet(self) -> tuple[bool, bytes]:
        status, size = struct.unpack(">xBH4x", self.read(8))
        return bool(status & LAST), self.read(size - 8)

    def message(self) -> bytes:
        parts = [self.packet()]
        while not parts[-1][0]:
            parts.append(self.packet())
        return b"".join(body for _, body in parts)

    def reply(self) -> Reply:
        return Reply(memoryview(self.message()))

    def ask(self, kind: int, body: bytes, status: int = LAST) -> Reply:
        self.write(packets(kind, body, status))
        return self.reply()

    def is_dropped(self) -> bool:
        """Reads to the end. A connection that stays open fails the test by its timeout."""
        with suppress(ConnectionError):
            while self.socket.recv(1 << 20):
                pass
        return True

    def agree(self, encryption: int) -> int:
        self.write(packets(PRELOGIN, prelogin(encryption)))
        answer = self.message()
        return answer[int.from_bytes(answer[6:8], "big")]

    def shake_hands(self, context: ssl.SSLContext) -> None:
        tls = context.wrap_bio(self.incoming, self.outgoing, server_hostname="localhost")
        while not completes(tls.do_handshake):
            self.write(packets(PRELOGIN, self.outgoing.read()))
            self.incoming.write(self.message())
        self.tls = tls

    def log_in(self, encryption: int = ENCRYPT_NOTHING, **fields: Any) -> Reply:
        agreed = self.agree(encryption)
        if encryption != ENCRYPT_NOTHING:
            self.shake_hands(trusting())
        self.write(packets(LOGIN, login(**fields)))
        if agreed == ENCRYPT_LOGIN:
            self.tls = None
        return self.reply()

    def start(self, batch: str) -> None:
        self.write(packets(BATCH, HEADERS + wide(batch)))

    def batch(self, batch: str, status: int = LAST) -> Reply:
        return self.ask(BATCH, HEADERS + wide(batch), status)

    def rows(self, batch: str) -> list[tuple[Any, ...]]:
        reply = self.batch(batch)
        assert not reply.errors
        return reply.rows

    def calls(self, *calls: bytes) -> Reply:
        return self.ask(CALLS, HEADERS + b"\xff".join(calls))


def completes(step: Callable[[], None]) -> bool:
    with suppress(ssl.SSLWantReadError):
        step()
        return True
    return False

"""Answers one request of tarn's, on a connection of its own. ../cluster.c is the other end.

Both sides write 64-bit numbers, and bytes after their number. tarn cancels by ending its side.
"""

from __future__ import annotations

import math
import os
import select
import socket
import struct
import time
import traceback
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from typing import TypeVar

from bundle import Bundles
from graph import Engine, GraphError, VertexError, Wave, run_graph
from spool import LABEL, Port, Spool
from vertex import Setting

NUMBER = struct.Struct("<q")
ASK_SLOTS, ASK_GRAPH = range(2)
DONE, PARCEL, ADVANCED, WARNING, VERTEX_FAILED, FAILED = range(6)
PATIENCE_SECONDS = 30

T = TypeVar("T")


@dataclass
class Driver:
    engine: Engine
    bundles: Bundles
    release: str  # Of this code. A standing driver may meet a tarn that has other code.
    log: str


class Session:
    def __init__(self, driver: Driver, connection: socket.socket) -> None:
        self.driver, self.connection = driver, connection
        self.incoming = connection.makefile("rb")
        self.patient_until = time.monotonic() + PATIENCE_SECONDS
        self.withholds = False

    def exactly(self, size: int) -> bytes:
        if len(data := self.incoming.read(size)) < size:
            raise ConnectionError
        return data

    def number(self) -> int:
        return int(NUMBER.unpack(self.exactly(NUMBER.size))[0])

    def data(self) -> bytes:
        return self.exactly(self.number())

    def text(self) -> str:
        return os.fsdecode(self.data())

    def port(self) -> Port:
        return self.number(), self.number()

    def many(self, read: Callable[[], T]) -> list[T]:
        return [read() for _ in range(self.number())]

    def variables(self) -> dict[str, str]:
        return dict(text.split("=", 1) for text in self.many(self.text))

    def wave(self, n: int, lifetime: ExitStack) -> Wave:
        name, program, assignments = self.text(), self.data(), self.many(self.data)
        inflows = self.many(lambda: (self.port(), bool(self.number())))
        supplied, parts = lifetime.enter_context(closing(Spool())), []
        for sequence in range(self.number()):
            label = LABEL.pack(n, self.number(), 0, sequence)
            parts.append(self.number())
            supplied.add([label + self.data()])
        return Wave(
            name, program, assignments, inflows, supplied, parts, varies=bool(self.number())
        )

    def setting(self) -> Setting:
        bundle, files = self.driver.bundles.of(self.text())
        environment = self.variables()
        secrets = self.variables()
        if self.driver.engine.guards_secrets():
            environment.update(secrets)
        else:
            self.withholds = bool(secrets)
        return Setting(bundle, files, environment, shared=self.many(self.text))

    def reply(self, *items: int | bytes | str) -> None:
        message = b""
        for item in items:
            data = item.encode(errors="replace") if isinstance(item, str) else item
            message += NUMBER.pack(data) if isinstance(data, int) else NUMBER.pack(len(data)) + data
        self.connection.sendall(message)

    def tell(self, *items: int | str) -> None:
        """For news that no one may be left to hear."""
        with suppress(ConnectionError):
            self.reply(*items)

    def is_cancelled(self) -> bool:
        poll = select.poll()
        poll.register(self.connection, select.POLLRDHUP)
        return bool(poll.poll(0))

    def still_waits(self) -> bool:
        if time.monotonic() > self.patient_until:
            self.patient_until = math.inf
            if not self.driver.engine.cores():
                self.tell(WARNING, f"Spark has given no executor yet; see {self.driver.log}")
        return not self.is_cancelled()

    def advanced(self, wave: int, tasks_done: int) -> None:
        self.tell(ADVANCED, wave, tasks_done)

    def graph(self) -> None:
        setting = self.setting()
        with ExitStack() as lifetime:
            waves = [self.wave(n, lifetime) for n in range(self.number())]
            collected = self.many(self.port)
            run = run_graph(waves, collected, setting, self.driver.engine, self, lifetime)
            for port in collected:
                spool = run.held(port)
                for entry in spool.entries(port):
                    if self.is_cancelled():
                        return
                    self.reply(PARCEL, *port, entry.sender, entry.size)
                    if entry.size:
                        self.connection.sendfile(spool.file, entry.offset, entry.size)
            self.reply(DONE, run.shuffled_bytes())

    def answer(self) -> None:
        try:
            if self.text() != self.driver.release:
                message = "the standing Spark driver was started by another release of tarn"
                raise GraphError(message, "Start `tarn spark` again.")
            if self.number() == ASK_SLOTS:
                self.reply(DONE, self.driver.engine.slots(self.still_waits))
            else:
                self.graph()
        except VertexError as error:
            self.reply(VERTEX_FAILED, self.withholds, *error.args)
        except Exception as error:
            if self.is_cancelled():
                return
            traceback.print_exc()
            is_known = isinstance(error, GraphError)
            message, *hint = error.args if is_known else [f"the Spark driver failed: {error}"]
            self.reply(
                FAILED,
                message.splitlines()[0],
                " ".join([*hint, f"Spark's log is {self.driver.log}."]),
            )

    def serve(self) -> None:
        with self.connection, self.incoming, suppress(ConnectionError):
            self.answer()
        if self.driver.engine.has_stopped():
            print("Error: the Spark application was stopped", flush=True)
            os._exit(1)

"""Parcels in a local file, so that any amount of them can be put in order in little memory."""

from __future__ import annotations

import os
import struct
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import IO, NamedTuple

# A record is a parcel after its label: wave, port, sender and sequence number. See ../task.c.
LABEL = struct.Struct("<4i")
ALIGNMENT = 16

Port = tuple[int, int]  # A wave, and the number of one of its outputs.


class Entry(NamedTuple):
    sender: int
    sequence: int
    offset: int  # Of the parcel, past its label.
    size: int


class Spool:
    def __init__(self, folder: str | None = None) -> None:
        self.folder = folder
        self.size = 0
        self.ports: dict[Port, list[Entry]] = defaultdict(list)

    @cached_property
    def file(self) -> IO[bytes]:
        """Most spools stay empty, and need none."""
        return tempfile.TemporaryFile(dir=self.folder)

    def append(self, data: bytes) -> int:
        """Gives the aligned offset at which it was written."""
        offset = self.size + -self.size % ALIGNMENT
        self.file.write(bytes(offset - self.size))
        self.file.write(data)
        self.file.flush()
        self.size = offset + len(data)
        return offset

    def add(self, records: Iterable[bytes]) -> None:
        for record in records:
            wave, port, sender, sequence = LABEL.unpack_from(record)
            offset = self.append(record) + LABEL.size
            self.ports[wave, port].append(Entry(sender, sequence, offset, len(record) - LABEL.size))

    def forget(self) -> None:
        """What was added stays in the file."""
        self.ports.clear()

    def entries(self, port: Port) -> list[Entry]:
        return sorted(self.ports[port])

    def records(self, port: Port) -> Iterator[bytes]:
        for entry in self.entries(port):
            yield os.pread(self.file.fileno(), LABEL.size + entry.size, entry.offset - LABEL.size)

    def close(self) -> None:
        if self.size:
            self.file.close()

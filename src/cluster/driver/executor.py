"""Fits a vertex to Spark's Python worker: its inputs, its share of the machine, and its output."""

from __future__ import annotations

import os
import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pyspark import SparkFiles, TaskContext

import vertex
from vertex import Given, Host, Letter, Work

KEY = struct.Struct(">q")


@dataclass
class Share:
    """Of one executor. Either is 0 if it was not set."""

    overhead_bytes: int
    cores: int

    def memory_bytes(self, threads: int) -> int:
        """The rest of the overhead is for the JVM's own use, and Python's."""
        return self.overhead_bytes * 3 // 4 * threads // (self.cores or os.cpu_count() or 1)


def unpack(pieces: list[Any]) -> Iterator[Any]:
    for piece in pieces:
        yield from piece.value
        if hasattr(piece, "_path"):  # It can be read again, so the worker need not hold it.
            del piece._value


def run_task(
    work: Work, task: int, records: Iterable[bytes], pieces: list[Any], share: Share, receipts: Any
) -> Iterator[Letter]:
    context = TaskContext.get()
    assert context
    folders = os.environ["SPARK_LOCAL_DIRS"].split(",")
    scratch = folders[context.taskAttemptId() % len(folders)]
    vertex.sweep(scratch)
    threads = max(1, int(context.cpus()))
    host = Host(Path(SparkFiles.getRootDirectory()), scratch, threads, share.memory_bytes(threads))
    given = Given(records, unpack(pieces))
    return vertex.run(work, task, given, host, lambda receipt: receipts.add([receipt]))


def keyed(letters: Iterable[Letter], task: int, mailboxes: int) -> Iterator[bytes]:
    """A key leaves its mailbox as a remainder. Keys differ, so a mailbox can be dealt further."""
    for count, (mailbox, record) in enumerate(letters, task):
        yield KEY.pack(mailbox + count % (2**31 // mailboxes) * mailboxes)
        yield record

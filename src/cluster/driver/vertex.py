"""What a task does on an executor: runs `tarn vertex`, and addresses the parcels that it sends.

The task's whole input is a file before the vertex starts, so only one pipe is ever waited on.
../task.c is the other end.
"""

from __future__ import annotations

import fcntl
import os
import shutil
import socket
import struct
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from spool import LABEL, Port, Spool

ARRIVAL = struct.Struct("<4q")  # Inflow, sender, offset, size.
TRAILER = struct.Struct("<10q8s")
FRAME = struct.Struct("<iiq")  # Kind, part, size.
PARCEL, SUCCESS, FAILURE = range(3)
READABLE_PAST_END = 64
PIPE_BYTES = 1 << 20
F_SETPIPE_SZ = 1031
SCRATCH = "tarn-vertex-"

Routes = dict[int, list[range]]  # For each port, the mailboxes of each of its readers.
Letter = tuple[int, bytes]  # A mailbox and a record.
DRIVER = range(1)  # The mailbox of what is collected or broadcast.


@dataclass
class Setting:
    """What is the same for every task of a graph."""

    bundle: str  # A name for `files` as a whole.
    files: dict[str, str]  # The name that the program or a library needs, and its shipped name.
    environment: dict[str, str]
    shared: list[str]  # Paths that the worker must see.


@dataclass
class Work:
    """What is the same for every task of a wave."""

    setting: Setting
    wave: int
    program: bytes
    assignments: list[bytes]
    inflows: list[tuple[Port, bool]]  # With whether each is broadcast.
    routes: Routes


@dataclass
class Given:
    """A task's records, in any order."""

    shuffled: Iterable[bytes]
    broadcast: Iterable[bytes]


@dataclass
class Host:
    files: Path  # Where shipped files arrive.
    scratch: str | None
    threads: int
    memory_bytes: int  # 0 for a share of the machine's.


@dataclass
class Receipt:
    """Of a task that ran to its end. One that crashed has none, and is tried again."""

    wave: int
    task: int
    driver_bytes: int = 0
    shuffled_bytes: int = 0
    failure: bytes | None = None  # The vertex's own diagnostic.
    unseen: str | None = None  # One of the shared paths.
    worker: str = ""


def address(routes: Routes, part: int, record: bytes) -> list[Letter]:
    port = LABEL.unpack_from(record)[1]
    return [(boxes[part % len(boxes)], record) for boxes in routes.get(port, [])]


def install(setting: Setting, files: Path) -> Path:
    """Gives a folder in which the shipped files have their own names."""
    folder = files.absolute() / setting.bundle
    if not folder.exists():
        draft = Path(tempfile.mkdtemp(dir=files))
        for name, shipped in setting.files.items():
            (draft / name).symlink_to(Path("..", shipped))
        try:
            draft.rename(folder)
        except OSError:  # Another task was first.
            shutil.rmtree(draft)
    return folder


def sweep(folder: str) -> None:
    """Removes the scratch folders of tasks that Spark has killed."""
    for scratch in Path(folder).glob(f"{SCRATCH}*"):
        if not Path("/proc", scratch.name.removeprefix(SCRATCH).split("-")[0]).exists():
            shutil.rmtree(scratch, ignore_errors=True)


def write_input(work: Work, task: int, given: Given, host: Host, spool: Spool) -> None:
    arrivals = b""
    for are_broadcast, records in (False, given.shuffled), (True, given.broadcast):
        spool.add(records)
        arrivals += b"".join(
            ARRIVAL.pack(inflow, entry.sender, entry.offset, entry.size)
            for inflow, (port, is_broadcast) in enumerate(work.inflows)
            if is_broadcast == are_broadcast
            for entry in spool.entries(port)
        )
        spool.forget()
    places = []
    for data in work.program, work.assignments[task], arrivals:
        places += [spool.append(data), len(data)]
    spool.append(bytes(READABLE_PAST_END))
    share = host.threads, host.memory_bytes
    spool.append(TRAILER.pack(work.wave, task, *share, *places, b"tarntask"))


def environment(setting: Setting, program: Path, scratch: str) -> dict[str, str]:
    own = {"LD_LIBRARY_PATH": str(program), "TMPDIR": scratch}
    return {**os.environ, **setting.environment, **own}


def frames(pipe: IO[bytes]) -> Iterator[tuple[int, int, bytes]]:
    with suppress(OSError):  # The user may have used up the quota of large pipes.
        fcntl.fcntl(pipe, F_SETPIPE_SZ, PIPE_BYTES)
    while len(head := pipe.read(FRAME.size)) == FRAME.size:
        kind, part, size = FRAME.unpack(head)
        if len(body := pipe.read(size)) == size:
            yield kind, part, body


def relay(work: Work, pipe: IO[bytes], receipt: Receipt) -> Iterator[Letter]:
    """Raises EOFError if the vertex stops without saying how it ended."""
    for kind, part, body in frames(pipe):
        if kind != PARCEL:
            receipt.failure = body if kind == FAILURE else None
            return
        for mailbox, record in address(work.routes, part, body):
            if mailbox in DRIVER:
                receipt.driver_bytes += len(record)
            else:
                receipt.shuffled_bytes += len(record)
            yield mailbox, record
    raise EOFError


def execute(work: Work, host: Host, stdin: IO[bytes], receipt: Receipt) -> Iterator[Letter]:
    program = install(work.setting, host.files)
    with (
        tempfile.TemporaryDirectory(prefix=f"{SCRATCH}{os.getpid()}-", dir=host.scratch) as scratch,
        tempfile.TemporaryFile(dir=scratch) as messages,
        subprocess.Popen(
            [program / "tarn", "vertex"],
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=messages,
            cwd=scratch,
            env=environment(work.setting, program, scratch),
        ) as vertex,
    ):
        assert vertex.stdout
        try:
            with suppress(EOFError):
                yield from relay(work, vertex.stdout, receipt)
                if vertex.wait() == 0 or receipt.failure is not None:
                    return
            status = vertex.wait()
        finally:
            vertex.kill()
        messages.seek(0)
        how = f"signal {-status}" if status < 0 else f"status {status}"
        said = messages.read(2000).decode(errors="replace").strip()
        summary = f"a vertex on {receipt.worker} ended with {how}"
        raise ChildProcessError(f"{summary}: {said}" if said else summary)


def run(
    work: Work, task: int, given: Given, host: Host, report: Callable[[Receipt], None]
) -> Iterator[Letter]:
    """A vertex's own error goes in the receipt and is no exception, or Spark would retry it."""
    receipt = Receipt(work.wave, task, worker=socket.gethostname())
    with closing(Spool(host.scratch)) as spool:
        write_input(work, task, given, host, spool)
        receipt.unseen = next((p for p in work.setting.shared if not os.access(p, os.F_OK)), None)
        if receipt.unseen is None:
            yield from execute(work, host, spool.file, receipt)
    report(receipt)

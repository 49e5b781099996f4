"""Runs a graph of waves on an engine, and sees that no two attempts of a task are mixed.

Each wave's output is one shuffle, so it is computed once however many read it. Its partitions are
the graph's mailboxes: one for the driver, and one for each task that has a shuffled inflow.
"""

from __future__ import annotations

import itertools
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from spool import Port, Spool
from vertex import DRIVER, Letter, Receipt, Routes, Setting, Work, address

MOST_RUNS = 4
PIECE_BYTES = 16 << 20  # About the most that is held in memory on its way to or from the driver.

T = TypeVar("T")


class GraphError(Exception):
    """Its arguments are a message and perhaps a hint."""


class VertexError(Exception):
    """Its arguments are the wave and the vertex's diagnostic."""


class Job(Protocol):
    """One run of a graph. An output is the engine's handle on what a wave has sent."""

    def start(
        self, name: str, work: Work, senders: list[Any], boxes: range, pieces: list[Any]
    ) -> Any:
        """Task i is given what `senders` have for `boxes[i]`, and every broadcast piece."""

    def supply(self, pieces: list[Any]) -> Any:
        """Sends the letters that the pieces hold."""

    def wait(self, output: Any) -> None: ...
    def fetch(self, output: Any, pieces: int) -> Iterator[bytes]:
        """The driver's mailbox. Only one piece is sure to have just one attempt of each task."""

    def offer(self, items: list[bytes] | list[Letter]) -> Any:
        """Gives a piece: a handle with which tasks can fetch the items from the driver's disk."""

    def cancel(self) -> None:
        """From any thread. It is called again and again until the run ends."""

    def close(self) -> None: ...


class Engine(Protocol):
    def cores(self) -> int:
        """Those of the executors that are there now."""

    def slots(self, still_wanted: Callable[[], bool]) -> int:
        """May wait for executors."""

    def has_stopped(self) -> bool: ...
    def ship(self, path: str) -> None: ...
    def guards_secrets(self) -> bool: ...
    def job(self, mailboxes: int, report: Callable[[Receipt], None]) -> Job: ...


class Client(Protocol):
    def is_cancelled(self) -> bool: ...
    def still_waits(self) -> bool:
        """Is called often while Spark is waited for. False once the client has cancelled."""

    def advanced(self, wave: int, tasks_done: int) -> None: ...


@dataclass
class Wave:
    name: str
    program: bytes
    assignments: list[bytes]
    inflows: list[tuple[Port, bool]]  # With whether each is broadcast.
    supplied: Spool
    parts: list[int]  # Of what is supplied, by sequence number.
    varies: bool
    level: int = 0  # One more than that of any wave that it reads.
    boxes: range = range(0)
    routes: Routes = field(default_factory=lambda: defaultdict(list))

    def reads(self, broadcast: bool) -> list[Port]:
        return sorted({port for port, is_broadcast in self.inflows if is_broadcast == broadcast})

    def shuffled_letters(self) -> Iterator[Letter]:
        for port in list(self.supplied.ports):
            for entry, record in zip(self.supplied.entries(port), self.supplied.records(port)):  # noqa: B905
                letters = address(self.routes, self.parts[entry.sequence], record)
                yield from (letter for letter in letters if letter[0] not in DRIVER)

    def is_shuffled(self) -> bool:
        return any(boxes != DRIVER for readers in self.routes.values() for boxes in readers)


def connect(waves: list[Wave], collected: list[Port]) -> int:
    """Sets the waves' levels, mailboxes and routes, and gives the number of mailboxes."""
    mailboxes = len(DRIVER)
    for wave in waves:
        wave.level = max((waves[sender].level + 1 for (sender, _), _ in wave.inflows), default=0)
        if wave.assignments and wave.reads(broadcast=False):
            wave.boxes = range(mailboxes, mailboxes + len(wave.assignments))
            mailboxes = wave.boxes.stop
            for sender, port in wave.reads(broadcast=False):
                waves[sender].routes[port].append(wave.boxes)
    for sender, port in set(collected).union(*(wave.reads(broadcast=True) for wave in waves)):
        waves[sender].routes[port].append(DRIVER)
    return mailboxes


def in_pieces(items: Iterable[T], size_of: Callable[[T], int]) -> Iterator[list[T]]:
    piece, size = [], 0
    for item in items:
        piece.append(item)
        size += size_of(item)
        if size >= PIECE_BYTES:
            yield piece
            piece, size = [], 0
    if piece:
        yield piece


class Run:
    """One try at a graph."""

    def __init__(self, waves: list[Wave], setting: Setting, engine: Engine, mailboxes: int) -> None:
        self.waves, self.setting = waves, setting
        self.receipts: list[list[Receipt]] = [[] for _ in waves]
        self.failed: Receipt | None = None
        self.outputs: dict[int, Any] = {}
        self.settled: dict[int, int] = {}  # A wave's receipts, when others began to read it.
        self.gathered: dict[int, Spool] = {}
        self.pieces: dict[Port, list[Any]] = {}
        self.job = engine.job(mailboxes, self.report)

    def report(self, receipt: Receipt) -> None:
        self.receipts[receipt.wave].append(receipt)
        if not self.failed and (receipt.failure is not None or receipt.unseen is not None):
            self.failed = receipt

    def is_mixed(self) -> bool:
        """Whether some tasks may have read one attempt of a task that varies, and some another."""
        return any(
            self.waves[n].varies and self.waves[n].is_shuffled() and len(self.receipts[n]) > count
            for n, count in self.settled.items()
        )

    def raise_failure(self) -> None:
        if self.failed and self.failed.unseen is not None:
            raise GraphError(
                f"the Spark worker {self.failed.worker} cannot see {self.failed.unseen}",
                "A lake or mount that is a folder must be on a shared file system, at the same "
                "path on every machine. Otherwise use an object store.",
            )
        if self.failed:
            raise VertexError(self.failed.wave, self.failed.failure)

    def held(self, port: Port) -> Spool:
        """Where the driver has what was sent to it."""
        return self.gathered.get(port[0]) or self.waves[port[0]].supplied

    def broadcast(self, port: Port) -> list[Any]:
        if port not in self.pieces:
            pieces = in_pieces(self.held(port).records(port), len)
            self.pieces[port] = [self.job.offer(piece) for piece in pieces]
        return self.pieces[port]

    def start(self, n: int) -> None:
        wave = self.waves[n]
        if not wave.assignments:
            letters = in_pieces(wave.shuffled_letters(), lambda letter: len(letter[1]))
            if supplied := [self.job.offer(piece) for piece in letters]:
                self.outputs[n] = self.job.supply(supplied)
            return
        self.gathered[n] = Spool()
        work = Work(
            self.setting, n, wave.program, wave.assignments, wave.inflows, dict(wave.routes)
        )
        shuffled_ports = wave.reads(broadcast=False)
        senders = [self.outputs[s] for s in {s for s, _ in shuffled_ports} if s in self.outputs]
        pieces = [piece for port in wave.reads(broadcast=True) for piece in self.broadcast(port)]
        self.outputs[n] = self.job.start(wave.name, work, senders, wave.boxes, pieces)

    def finish(self, n: int) -> None:
        self.job.wait(self.outputs[n])
        receipts = list(self.receipts[n])
        self.settled[n] = len(receipts)
        self.raise_failure()
        if len({receipt.task for receipt in receipts}) != len(self.waves[n].assignments):
            raise GraphError("Spark did not pass on the outcome of every task")
        self.gather(n)

    def gather(self, n: int) -> None:
        for _ in range(MOST_RUNS):
            receipts = list(self.receipts[n])
            size = sum(receipt.driver_bytes for receipt in receipts)
            if size:
                self.gathered[n].add(self.job.fetch(self.outputs[n], 1 + size // PIECE_BYTES))
            if size < PIECE_BYTES or len(self.receipts[n]) == len(receipts):
                return
            self.gathered[n].close()
            self.gathered[n] = Spool()
        raise GraphError(f"executors were lost {MOST_RUNS} times while a result was fetched")

    def execute(self) -> None:
        for level in itertools.count():
            ready = [n for n, wave in enumerate(self.waves) if wave.level == level]
            if not ready or self.is_mixed():
                break
            for n in ready:
                self.start(n)
            for n in filter(self.outputs.__contains__, ready):
                self.finish(n)

    def watch(self, ended: threading.Event, client: Client) -> None:
        told = [0] * len(self.waves)
        while not ended.wait(0.02):
            if self.failed or not client.still_waits():
                self.job.cancel()
            for n, receipts in enumerate(self.receipts):
                if told[n] != (done := min(len(receipts), len(self.waves[n].assignments))):
                    told[n] = done
                    client.advanced(n, done)

    def succeeds(self, client: Client) -> bool:
        """False if it must be run again. Mixed attempts can also be the cause of an error."""
        ended = threading.Event()
        watcher = threading.Thread(target=self.watch, args=(ended, client))
        watcher.start()
        try:
            self.execute()
        except Exception:
            if client.is_cancelled() or not self.is_mixed():
                self.raise_failure()
                raise
        finally:
            ended.set()
            watcher.join()
            self.job.close()
        if self.is_mixed():
            return False
        self.raise_failure()
        return True

    def shuffled_bytes(self) -> int:
        """What is broadcast counts once."""
        last = {(r.wave, r.task): r for receipts in self.receipts for r in receipts}
        broadcast = (e for port in self.pieces for e in self.held(port).entries(port))
        return sum(r.shuffled_bytes for r in last.values()) + sum(e.size for e in broadcast)

    def close(self) -> None:
        for spool in self.gathered.values():
            spool.close()


def run_graph(
    waves: list[Wave],
    collected: list[Port],
    setting: Setting,
    engine: Engine,
    client: Client,
    lifetime: ExitStack,
) -> Run:
    mailboxes = connect(waves, collected)
    for _ in range(MOST_RUNS):
        run = lifetime.enter_context(closing(Run(waves, setting, engine, mailboxes)))
        if run.succeeds(client):
            return run
        print("tarn: a task that varies ran twice, so its graph runs again", flush=True)
        run.close()
    raise GraphError(f"executors were lost in each of {MOST_RUNS} runs of the job")

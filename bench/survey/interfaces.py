"""The ways to reach tarn. Each keeps a clock of the processor time that tarn has used."""

import ctypes
import os
import resource
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from functools import cache
from pathlib import Path

import pyarrow as pa

from bench.measure import BenchError
from bench.survey.probe import TSQL, USQL
from bench.survey.sample import TARN

sys.path.append(str(Path(__file__).parents[2] / "tests"))
import tds_client  # noqa: E402
from lake import Lake as Lake  # noqa: E402
from server import Server  # noqa: E402


class Interface(ABC):
    starts_engine = False  # In a process for each script, so one is timed for DuckDB too.

    def __init__(self, lake: Lake, threads: int, memory_mb: int) -> None:
        self.lake, self.threads, self.memory_mb = lake, threads, memory_mb
        self.options = ["--threads", str(threads)]
        self.options += ["--memory", f"{memory_mb}MB"] if memory_mb else []

    @staticmethod
    def takes(dialect: str, script: str) -> bool:
        return dialect == TSQL

    @abstractmethod
    def run(self, dialect: str, script: str, fetches: bool = False) -> None: ...

    @abstractmethod
    def processor_seconds(self) -> float: ...

    def close(self) -> None:  # noqa: B027
        pass


class Run(Interface):
    starts_engine = True

    @staticmethod
    def takes(dialect: str, script: str) -> bool:
        return True

    def command(self, *arguments: str, script: str = "") -> None:
        done = subprocess.run(
            [self.lake.tarn, *arguments, *self.options],
            env=self.lake.environment,
            input=script.encode(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        if done.returncode:
            raise BenchError(done.stderr.decode(errors="replace"))

    def run(self, dialect: str, script: str, fetches: bool = False) -> None:
        self.command("run", "-", "--dialect", dialect, script=script)

    def processor_seconds(self) -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime


class Sql(Run):
    MOST_ARGUMENT_BYTES = 128 << 10  # Linux's limit.

    @staticmethod
    def takes(dialect: str, script: str) -> bool:
        return dialect == TSQL and len(script.encode()) < Sql.MOST_ARGUMENT_BYTES

    def run(self, dialect: str, script: str, fetches: bool = False) -> None:
        self.command("sql", script)


class Options(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_void_p) for name in ("database", "mounts", "settings")),
        ("threads", ctypes.c_int),
        ("memory_bytes", ctypes.c_size_t),
        *((name, ctypes.c_void_p) for name in ("on_message", "context")),
    )


@cache
def libtarn() -> ctypes.CDLL:
    library = ctypes.CDLL(str(Path(os.environ[TARN]).with_name("libtarn.so.0")))
    library.tarn_error.restype = ctypes.c_char_p
    return library


class Library(Interface):
    def __init__(self, lake: Lake, threads: int, memory_mb: int) -> None:
        super().__init__(lake, threads, memory_mb)
        self.connection = ctypes.c_void_p()
        options = ctypes.byref(Options(threads=threads, memory_bytes=memory_mb << 20))
        self.require(libtarn().tarn_open(bytes(lake.path), options, ctypes.byref(self.connection)))

    takes = staticmethod(Run.takes)

    def require(self, status: int) -> None:
        if status:
            raise BenchError(libtarn().tarn_error(self.connection).decode())

    def run(self, dialect: str, script: str, fetches: bool = False) -> None:
        text = script.encode()
        if not fetches:
            self.require(libtarn().tarn_run(self.connection, (USQL, TSQL).index(dialect), text))
            return
        stream = (ctypes.c_void_p * 5)()  # An ArrowArrayStream.
        self.require(libtarn().tarn_query(self.connection, text, ctypes.c_size_t(0), None, stream))
        with pa.RecordBatchReader._import_from_c(ctypes.addressof(stream)) as reader:
            for _ in reader:
                pass

    def processor_seconds(self) -> float:
        return time.process_time()

    def close(self) -> None:
        libtarn().tarn_close(self.connection)


class Tds(Interface):
    """Times the server alone."""

    DONE_BYTES, DONE_ERROR = 13, 2

    def __init__(self, lake: Lake, threads: int, memory_mb: int) -> None:
        super().__init__(lake, threads, memory_mb)
        self.server = Server(lake, *self.options)
        self.client = tds_client.Client(self.server.port)
        self.client.socket.settimeout(None)
        self.client.log_in()
        self.clock = ctypes.c_int()
        ctypes.CDLL(None).clock_getcpuclockid(self.server.process.pid, ctypes.byref(self.clock))

    def run(self, dialect: str, script: str, fetches: bool = False) -> None:
        if not fetches:
            if errors := self.client.batch(script).errors:
                raise BenchError(str(errors))
            return
        self.client.start(script)
        done = self.client.message()[-self.DONE_BYTES :]  # Python would take long over the rows.
        if done[1] & self.DONE_ERROR:
            raise BenchError("the server reported an error")

    def processor_seconds(self) -> float:
        return time.clock_gettime(self.clock.value)

    def close(self) -> None:
        self.client.socket.close()
        self.server.stop()


INTERFACES: dict[str, type[Interface]] = {"library": Library, "run": Run, "sql": Sql, "tds": Tds}

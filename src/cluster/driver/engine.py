"""The engine of graph.py, on Spark.

Records pass between Python and the JVM as they are, and only a vertex's task runs Python. That
takes the JVM classes behind PySpark's `partitionBy`, which itself would pickle and buffer them.
"""

from __future__ import annotations

import ipaddress
import itertools
import math
import re
import socket
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from py4j.java_gateway import JavaClass
from py4j.protocol import Py4JJavaError
from pyspark import RDD, SparkConf, SparkContext
from pyspark.accumulators import AddingAccumulatorParam
from pyspark.serializers import NoOpSerializer

from executor import Share, keyed, run_task, unpack
from graph import GraphError
from vertex import DRIVER, Letter, Receipt, Work

SHIPPED = "spool.py", "vertex.py", "executor.py"
OVERHEAD_MB_PER_CORE = 2048
SETTLING_SECONDS = 1.0  # For more executors to follow the first.
STOPPING_SECONDS = 8  # tarn waits ten.

# For what the user's settings leave open.
DEFAULTS = {
    "spark.shuffle.compress": "false",  # Vertices compress what is worth it.
    "spark.broadcast.compress": "false",
    "spark.shuffle.file.buffer": "256k",
    "spark.python.task.killTimeout": "0s",
    "spark.ui.showConsoleProgress": "false",
}


def configure() -> SparkConf:
    SparkContext._ensure_initialized()  # Until then a SparkConf lacks the user's settings.
    conf = SparkConf()
    if conf.get("spark.app.name") in (None, "main.py"):
        conf.setAppName("tarn")
    for key, value in DEFAULTS.items():
        conf.setIfMissing(key, value)
    if conf.get("spark.master", "").startswith(("yarn", "k8s")):
        # A vertex lives outside the JVM's heap, and these stop a container that outgrows its share.
        conf.setIfMissing("spark.executor.cores", "1")
        cores = int(conf.get("spark.executor.cores", "1"))
        conf.setIfMissing("spark.executor.memoryOverhead", f"{OVERHEAD_MB_PER_CORE * cores}m")
    return conf


class Spark:
    def __init__(self, code: Path) -> None:
        self.context: Any = SparkContext(conf=configure())
        self.conf: dict[str, str] = dict(self.context.getConf().getAll())
        self.classes: dict[str, Any] = {}
        self.task_cpus = int(self.conf.get("spark.task.cpus", "1"))
        self.has_settled = False
        for name in SHIPPED:
            self.context.addPyFile(str(code / name))
        overhead = self.conf.get("spark.executor.memoryOverhead", "0")
        self.share = Share(
            self.jvm("org.apache.spark.network.util.JavaUtils").byteStringAsMb(overhead) << 20,
            int(self.conf.get("spark.executor.cores", "0")),
        )

    def jvm(self, name: str) -> Any:
        if name not in self.classes:
            self.classes[name] = JavaClass(name, self.context._gateway._gateway_client)
        return self.classes[name]

    def is_set(self, key: str) -> bool:
        return self.conf.get(key, "false").lower() == "true"

    def cores(self) -> int:
        if self.context.master.startswith("local") and "cluster" not in self.context.master:
            return int(self.context.defaultParallelism)
        return int(self.context._jsc.sc().schedulerBackend().totalCoreCount())

    def slots(self, still_wanted: Callable[[], bool]) -> int:
        if wanted := self.conf.get("spark.default.parallelism"):
            return int(wanted)
        executors = self.conf.get("spark.executor.instances", "0")
        if self.is_set("spark.dynamicAllocation.enabled"):
            executors = self.conf.get("spark.dynamicAllocation.maxExecutors", executors)
        asked = int(self.conf.get("spark.cores.max", int(executors) * self.share.cores))
        if asked or self.is_set("spark.dynamicAllocation.enabled"):
            return max(1, (asked or self.context.defaultParallelism) // self.task_cpus)
        while not (cores := self.cores()) and still_wanted():
            if self.has_stopped():
                raise GraphError("the Spark application has stopped")
            time.sleep(0.05)
        while not self.has_settled and not self.context.master.startswith("local"):
            time.sleep(SETTLING_SECONDS)
            before, cores = cores, self.cores()
            self.has_settled = cores == before
        return max(1, cores // self.task_cpus)

    def has_stopped(self) -> bool:
        return bool(self.context._jsc.sc().isStopped())

    def ship(self, path: str) -> None:
        self.context.addFile(Path(path).as_uri())

    def guards_secrets(self) -> bool:
        """Whether what is sent to executors is encrypted, or stays on this machine."""
        if "spark.tarn.sendCredentials" in self.conf:
            return self.is_set("spark.tarn.sendCredentials")
        if self.is_set("spark.authenticate") and self.is_set("spark.network.crypto.enabled"):
            return True
        if self.is_set("spark.ssl.rpc.enabled") or re.match(r"local\b", self.context.master):
            return True
        host = self.conf.get("spark.driver.bindAddress", self.conf["spark.driver.host"])
        with suppress(OSError):
            return ipaddress.ip_address(socket.gethostbyname(host)).is_loopback
        return False

    def job(self, mailboxes: int, report: Callable[[Receipt], None]) -> SparkJob:
        return SparkJob(self, mailboxes, report)


class Inbox:
    """An accumulator's value. Spark adds a task's receipt before it takes the task for done."""

    def __init__(self, report: Callable[[Receipt], None]) -> None:
        self.report = report

    def __iadd__(self, receipts: list[Receipt]) -> Inbox:
        for receipt in receipts:
            self.report(receipt)
        return self


@dataclass
class Output:
    mail: Any  # A shuffled RDD of keys and records, with a partition for each mailbox.
    stage: Any


@contextmanager
def spark_errors() -> Iterator[None]:
    try:
        yield
    except Py4JJavaError as error:
        causes = "ChildProcessError: (.+)", "SparkException: (Job .+)", "^: (.+)", "(.+)"
        found = (re.search(cause, str(error), re.MULTILINE) for cause in causes)
        message = next(filter(None, found))[1]
        raise GraphError(f"Spark gave up: {message}") from error


def as_it_is(rdd: Any) -> Any:
    rdd._bypass_serializer = True
    return rdd


class SparkJob:
    def __init__(self, spark: Spark, mailboxes: int, report: Callable[[Receipt], None]) -> None:
        self.spark, self.context, self.mailboxes = spark, spark.context, mailboxes
        self.group = f"tarn-{uuid.uuid4()}"
        self.inbox = Inbox(report)
        no_receipts: Any = []
        self.receipts = self.context.accumulator(self.inbox, AddingAccumulatorParam(no_receipts))
        self.partitioner = spark.jvm("org.apache.spark.HashPartitioner")(mailboxes)
        self.outputs: list[Output] = []
        self.broadcasts: list[Any] = []
        self.unfinished = 0

    def open_mailboxes(self, mails: list[Any], boxes: range) -> Any:
        """An RDD with a partition for each of `boxes`. With one partitioner, a union zips."""
        mail = mails[0]
        for other in mails[1:]:
            mail = mail.union(other)
        numbers = self.spark.jvm("scala.runtime.RichInt")(boxes.start).until(boxes.stop)
        pruning = self.spark.jvm("org.apache.spark.rdd.PartitionPruningRDD")
        pairs = self.spark.jvm("org.apache.spark.api.java.JavaPairRDD")
        pruned = pruning.create(mail.rdd(), numbers.toSet())
        return pairs.fromRDD(pruned, mail.kClassTag(), mail.vClassTag())

    def records(self, mail: Any) -> Any:
        return RDD(mail.values(), self.context, NoOpSerializer())

    def send(self, name: str, rdd: Any) -> Output:
        """Starts the tasks of `rdd`, which give a key and a record in turn."""
        self.context.setJobGroup(self.group, name, interruptOnCancel=True)
        self.context._jsc.setCallSite(name)
        pairs = self.spark.jvm("org.apache.spark.api.python.PairwiseRDD")(rdd._jrdd.rdd())
        mail = pairs.asJavaPairRDD().partitionBy(self.partitioner)
        with spark_errors():
            stage = self.context._jsc.sc().submitMapStage(mail.rdd().dependencies().head())
        self.outputs.append(Output(mail, stage))
        self.unfinished += 1
        return self.outputs[-1]

    def start(
        self, name: str, work: Work, senders: list[Any], boxes: range, pieces: list[Any]
    ) -> Output:
        if senders:
            given = self.records(self.open_mailboxes([sender.mail for sender in senders], boxes))
        else:
            given = self.context.parallelize([], len(work.assignments))
        share, receipts, mailboxes = self.spark.share, self.receipts, self.mailboxes

        def task(index: int, records: Iterable[bytes]) -> Iterator[bytes]:
            return keyed(run_task(work, index, records, pieces, share, receipts), index, mailboxes)

        return self.send(name, as_it_is(given.mapPartitionsWithIndex(task)))

    def supply(self, pieces: list[Any]) -> Output:
        """An RDD for each piece, as a task fetches every piece that its function names."""
        mailboxes, nothing = self.mailboxes, self.context.parallelize([], 1)

        def task_for(piece: Any) -> Any:
            return as_it_is(nothing.mapPartitions(lambda _: keyed(unpack([piece]), 0, mailboxes)))

        return self.send("rows from tarn", self.context.union(list(map(task_for, pieces))))

    def wait(self, output: Output) -> None:
        with spark_errors():
            output.stage.get()
        self.unfinished -= 1

    def fetch(self, output: Output, pieces: int) -> Iterator[bytes]:
        mail = self.open_mailboxes([output.mail], DRIVER)
        with spark_errors():
            if pieces == 1:
                yield from self.records(mail).collect()
                return
            # The keys are multiples of the number of mailboxes.
            pieces = next(n for n in itertools.count(pieces) if math.gcd(n, self.mailboxes) == 1)
            mail = mail.partitionBy(self.spark.jvm("org.apache.spark.HashPartitioner")(pieces))
            self.outputs.append(Output(mail, None))
            yield from self.records(mail).toLocalIterator(prefetchPartitions=True)

    def offer(self, items: list[bytes] | list[Letter]) -> Any:
        self.broadcasts.append(self.context.broadcast(items))
        return self.broadcasts[-1]

    def cancel(self) -> None:
        self.context.cancelJobGroup(self.group)

    def has_tasks(self) -> bool:
        """The tracker's count of a stage's tasks may lag until the stage's job has ended."""
        tracker = self.context.statusTracker()
        jobs = list(filter(None, map(tracker.getJobInfo, tracker.getJobIdsForGroup(self.group))))
        stages = (tracker.getStageInfo(stage) for job in jobs for stage in job.stageIds)
        return any(job.status == "RUNNING" for job in jobs) or any(
            stage and stage.numActiveTasks for stage in stages
        )

    def await_tasks(self) -> None:
        """tarn is about to remove the job's files, so its vertices should have stopped."""
        deadline = time.monotonic() + STOPPING_SECONDS
        while self.has_tasks() and time.monotonic() < deadline:
            time.sleep(0.02)

    def close(self) -> None:
        """Left to the JVM's garbage collector, shuffle files could stay for half an hour."""
        if self.unfinished:
            self.cancel()
            self.await_tasks()
        self.inbox.report = lambda _: None
        for output in self.outputs:
            shuffle = output.mail.rdd().dependencies().head().shuffleId()
            self.context._jsc.sc().cleaner().get().doCleanupShuffle(shuffle, False)
        for broadcast in self.broadcasts:
            broadcast.destroy()

"""A standalone Spark cluster on loopback, from the pyspark package, and a standing driver.

As a program, it runs a command with `--on spark` set up: standalone.py TARN COMMAND...
"""

import importlib.util
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

HOST = "127.0.0.1"
STAND_IN = {"SPARK_HOME": str(Path(__file__).absolute().parent / "stand_in")}
# Short jobs finish before the optimizing compiler or a parallel collector pays for itself.
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
SMALL = {
    "spark.driver.memory": "512m",
    "spark.driver.extraJavaOptions": QUICK_JVM,
    "spark.executor.memory": "512m",
    "spark.executor.extraJavaOptions": QUICK_JVM,
}
QUIET_LOG = """rootLogger.level = warn
rootLogger.appenderRef.stderr.ref = console
appender.console.type = Console
appender.console.name = console
appender.console.target = SYSTEM_ERR
appender.console.layout.type = PatternLayout
appender.console.layout.pattern = %d{HH:mm:ss.SSS} %p %c{1}: %m%n
logger.deploy.name = org.apache.spark.deploy.worker.Worker
logger.deploy.level = info
"""


def spark_home() -> Path:
    found = importlib.util.find_spec("pyspark")
    assert found and found.origin, "pyspark is not installed"
    return Path(found.origin).parent


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


def wait_until(condition: Callable[[], object], what: str, seconds: float = 180) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited in vain until {what}")
        time.sleep(0.02)


def descendants(process: int) -> list[int]:
    found: list[int] = []
    with suppress(OSError):  # The process, or one of its threads, may end at any time.
        for thread in Path(f"/proc/{process}/task").iterdir():
            with suppress(OSError):
                found += map(int, (thread / "children").read_text().split())
    return found + [each for child in found for each in descendants(child)]


def is_running(process: int) -> bool:
    try:
        return ") Z " not in Path(f"/proc/{process}/stat").read_text()
    except OSError:
        return False


def kill_tree(process: subprocess.Popen[bytes]) -> None:
    """As when its machine goes down."""
    if process.poll() is None:
        for each in [process.pid, *descendants(process.pid)]:
            try:
                os.kill(each, signal.SIGKILL)
            except ProcessLookupError:
                continue
    process.wait()


class Standalone:
    """A master, and workers with one core each. `environment` sends spark-submit to it."""

    def __init__(self, folder: Path, settings: Mapping[str, str] = SMALL, workers: int = 2) -> None:
        self.folder, self.home = folder, spark_home()
        port = free_port()
        self.url = f"spark://{HOST}:{port}"
        defaults = {
            "spark.master": self.url,
            "spark.master.rest.enabled": "false",
            "spark.cores.max": str(workers),
            "spark.driver.host": HOST,
            "spark.driver.bindAddress": HOST,
            "spark.ui.enabled": "false",
            **settings,
        }
        conf = folder / "conf"
        conf.mkdir(parents=True)
        (conf / "log4j2.properties").write_text(QUIET_LOG)
        (conf / "spark-defaults.conf").write_text(
            "".join(f"{k} {v}\n" for k, v in defaults.items())
        )
        self.environment = {
            "SPARK_HOME": str(self.home),
            "SPARK_CONF_DIR": str(conf),
            "SPARK_LOCAL_IP": HOST,
            "SPARK_LAUNCHER_OPTS": QUICK_JVM,
            "PYSPARK_PYTHON": sys.executable,
            "XDG_CACHE_HOME": str(folder / "the cache"),
        }
        self.master = self.start("master", "master.Master", HOST, "--port", str(port))
        self.workers: list[subprocess.Popen[bytes]] = []
        for _ in range(workers):
            self.add_worker()

    def start(self, name: str, role: str, host: str, *arguments: str) -> subprocess.Popen[bytes]:
        """A daemon's page cannot be turned off, so it gets any port on loopback."""
        command = [str(self.home / "bin/spark-class"), f"org.apache.spark.deploy.{role}"]
        own = {"SPARK_DAEMON_MEMORY": "256m", "SPARK_DAEMON_JAVA_OPTS": QUICK_JVM}
        own |= {"SPARK_LOCAL_IP": host, "SPARK_LOCAL_DIRS": str(self.folder / name / "local")}
        kept = {name: os.environ[name] for name in ("PATH", "JAVA_HOME") if name in os.environ}
        with (self.folder / f"{name}.log").open("wb") as log:
            return subprocess.Popen(
                [*command, "--host", host, "--webui-port", "0", *arguments],
                env={**kept, **self.environment, **own},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def add_worker(self) -> None:
        """Each has an address of its own, as Spark speculates only on another host."""
        name, host = f"worker-{len(self.workers)}", f"127.0.0.{2 + len(self.workers)}"
        size = "--cores", "1", "--memory", "8g", "--work-dir", str(self.folder / name)
        self.workers.append(self.start(name, "worker.Worker", host, *size, self.url))

    def wait(self) -> None:
        for n in range(len(self.workers)):
            log = self.folder / f"worker-{n}.log"
            wait_until(lambda: "Successfully registered" in log.read_text(), f"{log} says so")  # noqa: B023

    def close(self) -> None:
        for process in *self.workers, self.master:
            kill_tree(process)


@contextmanager
def standing_driver(
    tarn: Path | str, socket_path: Path, environment: Mapping[str, str]
) -> Iterator[dict[str, str]]:
    """Gives the variables that make a command use it."""
    with subprocess.Popen(
        [tarn, "spark", socket_path],
        env={**os.environ, **environment, "TMPDIR": str(socket_path.parent)},
        stdout=subprocess.PIPE,
    ) as driver:
        try:
            assert driver.stdout and driver.stdout.readline(), "the driver did not start"
            yield {"TARN_SPARK_SOCKET": str(socket_path)}
        finally:
            driver.terminate()


def main(tarn: str, *command: str) -> int:
    with tempfile.TemporaryDirectory() as name, closing(Standalone(Path(name))) as cluster:
        cluster.wait()
        with standing_driver(tarn, Path(name, "socket"), cluster.environment) as standing:
            return subprocess.call(command, env={**os.environ, **standing})


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

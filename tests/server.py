"""`tarn serve` on a free port of this machine."""

import os
import subprocess
from pathlib import Path
from typing import Self

from lake import Lake

USER, PASSWORD = "loader", "pass word!1"
READER, READER_PASSWORD = "reader", "only to réad"


class Server:
    """As a context, it requires a clean exit at the end."""

    user, password = USER, PASSWORD

    def __init__(self, lake: Lake, *options: str | Path) -> None:
        self.lake, self.log = lake, lake.folder / "server.log"
        self.scratch = lake.folder / "scratch"
        self.scratch.mkdir(exist_ok=True)
        secrets = {"TARN_PASSWORD": PASSWORD, "TARN_READ_ONLY_PASSWORD": READER_PASSWORD}
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [lake.tarn, "serve", "--port", "0", "--user", USER, *options],
                env={**lake.environment, **secrets, "TMPDIR": str(self.scratch)},
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        assert self.process.stdout
        with self.process.stdout as printed:
            ready = printed.readline()
        assert ready.startswith("listening on "), self.log.read_text()
        self.host, _, port = ready.split()[-1].rpartition(":")
        self.port = int(port)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        self.process.terminate()
        try:
            status = self.process.wait(60)
        finally:
            self.process.kill()
        assert status == 0, self.log.read_text()

    def count(self, kind: str) -> int:
        """How many descriptors ("fd") or threads ("task") it has."""
        return len(os.listdir(f"/proc/{self.process.pid}/{kind}"))  # noqa: PTH208

    def resident_bytes(self) -> int:
        pages = Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGE_SIZE")

    def processor_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

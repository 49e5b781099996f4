"""A lake in a folder, driven through the tarn program as a user would."""

import json
import os
import re
import subprocess
import time
from decimal import Decimal
from pathlib import Path
from typing import Any

# A zone far from UTC shows any use of local time. A sanitizer's report must not pass for status 1.
# ASan's memmem checks the whole text at each call, which makes a loop of searches quadratic.
# Long stacks for each of DuckDB's allocations would add a tenth to every run.
ENVIRONMENT = {
    "TZ": "America/New_York",
    "TARN_SECRET_KEY": "the key that all tests share",
    "ASAN_OPTIONS": "exitcode=99:intercept_memmem=0:malloc_context_size=3",
    "UBSAN_OPTIONS": "halt_on_error=1:exitcode=99",
}


class Lake:
    storage_options: dict[str, str] | None = None  # For delta-rs.

    def __init__(self, tarn: Path, folder: Path) -> None:
        self.tarn, self.folder = tarn, folder
        self.path = folder / "lake"
        self.path.mkdir()
        self.environment = {**os.environ, **ENVIRONMENT, "TARN_LAKE": str(self.path)}

    def file(self, name: str) -> Path:
        """The place of a script's path, such as "/in/a.csv"."""
        return self.path / name.lstrip("/")

    def write(self, name: str, content: str | bytes) -> Path:
        target = self.file(name)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content.encode() if isinstance(content, str) else content)
        return target

    def table(self, name: str, database: str = "master", schema: str = "dbo") -> Path:
        return self.path / "catalog" / database / schema / name

    def location(self, name: str, database: str = "master", schema: str = "dbo") -> str:
        """Where another engine finds the table, also of a lake that is not in a folder."""
        return str(self.table(name, database, schema))

    def get(self, name: str) -> bytes | None:
        return self.file(name).read_bytes() if self.file(name).exists() else None

    def script(self, text: str) -> Path:
        path = self.folder / "script.usql"
        path.write_text(text, encoding="utf-8")
        return path

    def run(self, *arguments: str | Path, status: int = 0) -> subprocess.CompletedProcess[str]:
        """Runs any tarn command, and requires the exit status."""
        done = subprocess.run(
            [self.tarn, *arguments],
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=600,
        )
        if done.returncode != status:
            raise AssertionError(f"exit status {done.returncode}, not {status}:\n{done.stderr}")
        return done

    def usql(self, text: str, *options: str) -> dict[str, int]:
        """Runs a job that must succeed, and returns the totals of its record."""
        record = self.folder / "stats.json"
        self.run("run", self.script(text), "--stats", record, *options)
        totals: dict[str, int] = json.loads(record.read_text())["totals"]
        return totals

    def peak_bytes(self, text: str, *options: str) -> int:
        """Runs a job that must succeed. getrusage would count Python's memory as the job's."""
        environment = {**self.environment, "ASAN_OPTIONS": "exitcode=99:quarantine_size_mb=0"}
        peak = 0
        with subprocess.Popen(
            [self.tarn, "run", self.script(text), *options], env=environment
        ) as job:
            while job.poll() is None:
                found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{job.pid}/status").read_text())
                peak = int(found[1]) << 10 if found else peak
                time.sleep(0.001)
        if job.returncode:
            raise AssertionError(f"exit status {job.returncode}")
        return peak

    def usql_error(self, text: str, *options: str, status: int = 1) -> str:
        """Runs a job that must fail, and returns its messages."""
        return self.run("run", self.script(text), *options, status=status).stderr

    def rows(self, query: str, *options: str) -> list[tuple[Any, ...]]:
        """The result of a T-SQL query. Numbers with a point are Decimal, and times are text."""
        printed = self.run("sql", query, "--format", "json", *options).stdout
        found: list[tuple[Any, ...]] = json.loads(
            printed,
            parse_float=Decimal,
            object_pairs_hook=lambda pairs: tuple(value for _, value in pairs),
        )
        return found

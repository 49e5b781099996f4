"""Runs a job with tarn, as a whole process on a new lake."""

import os
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

from bench.jobs import NOW, Change, Job, Load, Lookups, Merge, Scripts, Source
from bench.measure import BenchError, empty_folder, isolated, seconds_to_run


@dataclass(frozen=True, order=True)
class Usage:
    seconds: float
    peak_bytes: int


def run_process(command: list[str]) -> Usage:
    peaks = []

    def run() -> None:
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        messages = process.stderr.read().decode(errors="replace") if process.stderr else ""
        _, status, resources = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise BenchError(f"status {process.returncode} from {shlex.join(command)}\n{messages}")
        peaks.append(resources.ru_maxrss * 1024)

    return Usage(seconds_to_run(run), peaks[0])


def sources(job: Job) -> list[Source]:
    if isinstance(job, Lookups):
        return [job.source, *(dimension.members for dimension in job.dimensions)]
    if isinstance(job, Load):
        return [job.source]
    if isinstance(job, Change):
        return [job.before.source, job.changes]
    return [job.before.source, job.extract] if isinstance(job, Merge) else [job.before.source]


class Trial:
    """A folder with a job's lake and scripts. The last script is the timed one."""

    def __init__(self, binary: str, folder: Path, job: Job, scripts: Scripts) -> None:
        self.binary, self.folder, self.job = binary, folder, job
        self.lake = folder / "lake"
        self.table = self.lake / "catalog/master/dbo" / job.table.name
        texts = {"before": scripts.setup, "timed": scripts.timed}
        self.scripts = {
            folder / f"{name}.{scripts.extension}": text for name, text in texts.items() if text
        }

    def prepare(self) -> None:
        empty_folder(self.lake)
        for source in sources(self.job):
            (self.lake / source.folder.name).mkdir()
            for file in source.folder.iterdir():
                (self.lake / source.folder.name / file.name).hardlink_to(file)
        for path, text in self.scripts.items():
            path.write_text(text, encoding="utf-8")

    def commands(self) -> list[list[str]]:
        options = ["--lake", str(self.lake), "--now", NOW.isoformat()]
        return [[self.binary, "run", str(script), *options] for script in self.scripts]

    def run(self, *options: str) -> Usage:
        self.prepare()
        *untimed, timed = self.commands()
        for command in untimed:
            run_process(command)
        # A child's peak memory starts from its parent's, so the parent must be small.
        return isolated(run_process, [*timed, *options])

    def best_of(self, runs: int, *options: str) -> Usage:
        return min(self.run(*options) for _ in range(runs))

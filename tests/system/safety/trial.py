"""One job on one lake, and the judge of each state that a failure leaves the lake in."""

import os
import random
import re
import subprocess

import pyarrow as pa
from deltalake import DeltaTable, QueryBuilder

from disk import outline, put_image, take_image
from lake import ENVIRONMENT

FULL_SIZE = os.environ.get("PROOF_SIZE") == "full"
BEFORE, AFTER = "before", "after"
# A job that failed may leave a gap in IDENTITY values, and a file's time is the test's own.
UNSTABLE = re.compile(r'"(serial|modified)": ?[^,}]*')


def some(cases, count, seed=0):
    """All of them at full size, and otherwise a seeded sample."""
    cases = list(cases)
    return cases if FULL_SIZE else random.Random(seed).sample(cases, min(count, len(cases)))


def rows_in_delta_rs(table):
    found = QueryBuilder().register("t", table).execute("SELECT * FROM t")
    return pa.table(found.read_all()).to_pylist()


def query_for(tables):
    query = "SELECT name, type FROM sys.objects; SELECT name FROM sys.schemas;"
    for table in tables:
        exists = "" if table.startswith("sys.") else f"IF OBJECT_ID('{table}') IS NOT NULL"
        query += f"{exists} SELECT '{table}' AS [table], * FROM {table};"
    return query


def rows_in_output(done):
    assert "warning" not in done.stderr
    return sorted(re.findall(r"\{.*?\}", UNSTABLE.sub("", done.stdout)))


class Trial:
    def __init__(self, program, root, job):
        self.program, self.root, self.job = program, root / "disk", job
        self.script, self.trace = root / "job.usql", root / "trace"
        self.environment = {**os.environ, **ENVIRONMENT, "TMPDIR": str(root)}
        self.verdicts = {}
        self.root.mkdir()
        for name, text in job.files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)
        for command in job.setup:
            self.succeed(command)
        self.start = take_image(self.root)
        self.views = {BEFORE: self.view()}
        self.succeed(job.command)
        self.views[AFTER], self.data_files = self.view(), self._data_files()

    def arguments(self, command):
        if isinstance(command, str):
            self.script.write_text(command)
            command = ["run", self.script]
        arguments = [self.program, *command, "--lake", self.root / "lake"]
        if command[0] in ("run", "sql"):
            arguments += ["--mount", f"/far={self.root}/mounted", "--threads", "1"]
            arguments += ["--now", "2024-06-01T00:00:00"]
        return arguments

    def run(self, command, prefix=(), **settings):
        return subprocess.run(
            [*prefix, *self.arguments(command)],
            env={**self.environment, **{name: str(value) for name, value in settings.items()}},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )

    def succeed(self, command, **settings):
        done = self.run(command, **settings)
        assert done.returncode == 0, done.stderr
        return done

    def _seen_by_tarn(self):
        return rows_in_output(self.succeed(["sql", query_for(self.job.tables), "--format", "json"]))

    def _seen_by_delta_rs(self):
        logs = {path.parent for path in self.root.glob("lake/catalog/*/*/*/_delta_log/0*.json")}
        tables = {log.parent.name: DeltaTable(log.parent) for log in logs}
        return {
            name: (
                sorted(str({**row, "serial": None}) for row in rows_in_delta_rs(table)),
                len(table.file_uris()),
            )
            for name, table in tables.items()
        }

    def _plain_files(self):
        own = re.compile(r"lake/(catalog|_tarn)/|\.tarn-")
        files = (path for path in self.root.rglob("*") if not own.search(str(path)))
        return {str(path): path.read_text() for path in files if path.is_file()}

    def _data_files(self):
        return {path for kind in ("part-*", "*.bin") for path in self.root.rglob(kind)}

    def view(self):
        """All that a user can see. tarn looks first, and so finishes what was interrupted."""
        return self._seen_by_tarn(), self._seen_by_delta_rs(), self._plain_files()

    def judge(self, image):
        """Requires the lake to be wholly before or after, and the job to get it to after."""
        key = outline(image)
        if key not in self.verdicts:
            put_image(image, self.root)
            view = self.view()
            verdict = AFTER if view == self.views[AFTER] else BEFORE
            assert view == self.views[verdict], key
            if "lake" in image:
                self.succeed(["verify"])
            if verdict == BEFORE or self.job.repeatable:
                self.succeed(self.job.command)
                assert self.view() == self.views[AFTER], key
                assert not self.job.frees_files or self._data_files() == self.data_files, key
            self.verdicts[key] = verdict
        return self.verdicts[key]

    def judge_run(self, done, image):
        """Also requires that what the job said is true."""
        verdict = self.judge(image)
        assert done.returncode in (0, 1), done.stderr
        if not done.returncode:
            assert verdict == AFTER
        elif verdict == AFTER and self.views[BEFORE] != self.views[AFTER]:
            assert "may have committed" in done.stderr
        return verdict

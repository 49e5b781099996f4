"""One job on copies of one lake in a bucket, and all that a user can see of each."""

import re
import shutil
import tempfile
import time
from pathlib import Path

from deltalake import DeltaTable
from deltalake.exceptions import DeltaError

from stores.bucket_lake import BucketLake
from stores.proxy import Proxy
from trial import query_for, rows_in_delta_rs, rows_in_output


def is_probe(request):
    return ".tarn-probe-" in request.path


def is_write(request):
    return request.method not in ("GET", "HEAD") and not is_probe(request)


def await_next_second():
    """The services' times are in whole seconds."""
    time.sleep(1.01 - time.time() % 1)


def seen_by_delta_rs(lake):
    """It refuses a dropped table, by the name of the feature that ends its log."""
    logs = (name.partition("/_delta_log/") for name in lake.names("/catalog/"))
    seen = {}
    for folder in {folder for folder, found, _ in logs if found}:
        try:
            table = DeltaTable(lake.url + folder, storage_options=lake.storage_options)
            rows = sorted(str({**row, "serial": None}) for row in rows_in_delta_rs(table))
            seen[folder] = rows, len(table.file_uris())
        except (DeltaError, OSError) as error:
            assert "tarnDropped" in str(error)
    return seen


class Copy:
    """The lake is in the bucket, and its mount /far on this machine."""

    def __init__(self, trial, image):
        self.trial, self.lake = trial, BucketLake(trial.tarn, trial.folder, trial.bucket)
        self.mounted = self.lake.folder / "mounted"
        self.mounted.mkdir()
        self.lake.put_image(image)
        for name, text in trial.job.files.items():
            if name.startswith("mounted/"):
                (self.lake.folder / name).write_text(text)

    def arguments(self, command):
        if isinstance(command, str):
            with tempfile.NamedTemporaryFile(dir=self.lake.folder, delete=False) as script:
                script.write(command.encode())
            command = ["run", shutil.move(script.name, script.name + ".usql")]
        if command[0] not in ("run", "sql"):
            return command
        options = ["--mount", f"/far={self.mounted}", "--threads", "1"]
        return [*command, *options, "--now", "2024-06-01T00:00:00"]

    def succeed(self, command):
        return self.lake.run(*self.arguments(command))

    def start(self, command, proxy):
        return self.lake.start(*self.arguments(command), endpoint=proxy.endpoint)

    def plain_files(self):
        own = re.compile(r"^/(catalog|_tarn)/|\.tarn-")
        files = {name: self.lake.get(name) for name in self.lake.names() if not own.search(name)}
        mounted = (path for path in self.mounted.rglob("[!.]*") if path.is_file())
        return files | {path.relative_to(self.mounted): path.read_bytes() for path in mounted}

    def data_files(self):
        return {name for name in self.lake.names() if re.search(r"/part-|\.bin$", name)}

    def view(self):
        """tarn looks first, and so finishes what was interrupted."""
        done = self.succeed(["sql", query_for(self.trial.job.tables), "--format", "json"])
        return rows_in_output(done), seen_by_delta_rs(self.lake), self.plain_files()

    def crash(self, command, is_fatal):
        """Kills the command at the first request that is fatal, which the server never sees.
        Gives whether there was one."""
        killed = []

        def watch(request):
            if not killed and is_fatal(request):
                killed.append(True)
            if killed:
                started[0].kill()
            return "cut_request" if killed else None

        with Proxy(self.lake.bucket.server) as proxy:
            proxy.on(".*", "", watch, float("inf"))
            started = [self.start(command, proxy)]
            messages = started[0].communicate(timeout=300)[1]
            assert killed or not started[0].returncode, messages
            # Those that were on their way may still land.
            while any(not (each.status or each.fault) for each in proxy.requests):
                time.sleep(0.01)
        return bool(killed)


class BucketTrial:
    def __init__(self, tarn, folder, bucket, job):
        self.tarn, self.folder, self.bucket, self.job = tarn, Path(folder), bucket, job
        files = {name: text for name, text in job.files.items() if name.startswith("lake/")}
        first = Copy(self, {name.removeprefix("lake"): text for name, text in files.items()})
        for command in job.setup:
            first.succeed(command)
        self.keep(first)

    def keep(self, copy):
        """Makes this what all copies start from."""
        image = copy.lake.image()
        self.start = {name: image[name] for name in image if not name.startswith("/_tarn/jobs/")}

    def copy(self):
        return Copy(self, self.start)

    def rehearse(self):
        """Runs the job undisturbed. Gives that copy, and the requests."""
        copy = self.copy()
        with Proxy(self.bucket.server) as proxy:
            job = copy.start(self.job.command, proxy)
            messages = job.communicate(timeout=300)[1]
            assert not job.returncode, messages
            return copy, [request for request in proxy.requests if not is_probe(request)]

"""Takes spark-submit's place, with no JVM: the real driver, on an engine of local processes.

Set SPARK_HOME to this folder, and give the options below in TARN_SPARK_ARGS.
"""

import argparse
import os
import random
import runpy
import sys
import types
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--slots", type=int, default=3)
parser.add_argument("--threads", type=int, default=1, help="of each vertex")
parser.add_argument("--memory-mb", type=int, default=1000, help="of each vertex")
parser.add_argument("--twice", action="store_true", help="run each task twice, and keep either")
parser.add_argument("--lose", action="store_true", help="run a task again between its readers")
parser.add_argument("--insecure", action="store_true", help="as if the network were not encrypted")
parser.add_argument("--seed", type=int, default=1, help="for the order of tasks and of parcels")
parser.add_argument("--deploy-mode", choices=["client"], required=True)
parser.add_argument("command", nargs=argparse.REMAINDER)
options = parser.parse_args()
sys.path.insert(0, str(Path(options.command[0]).parent))

import graph  # noqa: E402
import vertex  # noqa: E402

ATTEMPTS = 4


class Output:
    def __init__(self, attempt, tasks):
        self.attempt = attempt  # Runs a task, and gives its letters.
        self.letters = [[] for _ in range(tasks)]

    def mail(self, box):
        return [record for letters in self.letters for to, record in letters if to == box]


class Job:
    def __init__(self, engine, report):
        self.engine, self.report = engine, report
        self.random = random.Random(options.seed)
        self.cancelled = False
        self.has_lost = engine.lost_last_time
        engine.lost_last_time = False

    def shuffled(self, items):
        return self.random.sample(list(items), len(items))

    def start(self, name, work, senders, boxes, pieces):
        def attempt(task):
            records = [record for sender in senders for record in sender.mail(boxes[task])]
            broadcast = [record for piece in pieces for record in piece]
            given = vertex.Given(self.shuffled(records), self.shuffled(broadcast))
            host = vertex.Host(self.engine.files, None, options.threads, options.memory_mb << 20)
            for left in reversed(range(ATTEMPTS)):
                if self.cancelled:
                    raise graph.GraphError("the job was cancelled")
                try:
                    return list(vertex.run(work, task, given, host, self.report))
                except ChildProcessError as error:
                    print(f"{name}, task {task}: {error}", flush=True)
                    if not left:
                        raise graph.GraphError(f"Spark gave up: {error}") from None

        output = Output(attempt, len(work.assignments))
        output.senders = [sender for sender in senders if sender.attempt]
        return output

    def supply(self, pieces):
        output = Output(None, 1)
        output.letters[0] = [letter for piece in pieces for letter in piece]
        return output

    def run(self, output, task):
        attempts = [output.attempt(task) for _ in range(1 + options.twice)]
        output.letters[task] = self.random.choice(attempts)

    def wait(self, output):
        if not output.attempt:
            return
        tasks = self.shuffled(range(len(output.letters)))
        if options.lose and output.senders and not self.has_lost:
            self.run(output, tasks.pop())
            for sender in output.senders:
                self.run(sender, self.random.randrange(len(sender.letters)))
            self.engine.lost_last_time = True
        with ThreadPoolExecutor(min(options.slots, os.cpu_count())) as pool:
            list(pool.map(lambda task: self.run(output, task), tasks))

    def fetch(self, output, pieces):
        return self.shuffled(output.mail(0))

    def offer(self, items):
        return items

    def cancel(self):
        self.cancelled = True

    def close(self):
        pass


class Engine:
    def __init__(self, code):
        self.files = code / "files"
        self.files.mkdir()
        self.lost_last_time = False  # The run that follows a loss is spared.
        # A worker has none of the user's settings.
        for name in [name for name in os.environ if name.startswith(("AWS_", "AZURE_", "TARN_"))]:
            del os.environ[name]

    def cores(self):
        return options.slots

    def slots(self, still_wanted):
        return options.slots

    def has_stopped(self):
        return False

    def ship(self, path):
        (self.files / Path(path).name).symlink_to(path)

    def guards_secrets(self):
        return not options.insecure

    def job(self, mailboxes, report):
        return Job(self, report)


sys.modules["engine"] = types.SimpleNamespace(Spark=Engine)
sys.argv = options.command
runpy.run_path(sys.argv[0], run_name="__main__")

"""Drives objects_tool.c."""

import subprocess

from lake import ENVIRONMENT
from stores.servers import without_credentials


class Tool:
    def __init__(self, program, bucket):
        self.program, self.url = program, bucket.url
        self.environment = {**bucket.environment(), **ENVIRONMENT}

    def use(self, **variables):
        """These credentials, and no others."""
        self.environment = without_credentials(self.environment)
        self.environment |= {name: str(value) for name, value in variables.items()}

    def start(self, *arguments):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [self.program, self.url, *map(str, arguments)]
        return subprocess.Popen(command, env=self.environment, **pipes)

    def __call__(self, *arguments, input=b"", status=0):
        """What it prints, or if it must fail, its message."""
        process = self.start(*arguments)
        printed, message = process.communicate(input, timeout=120)
        assert process.returncode == status, message.decode()
        return message.decode() if status else printed

    def blobs(self, *arguments):
        """The size, time and ETag of each key."""
        rows = [row.split(" ", 3) for row in self(*arguments).decode().split("\0")[:-1]]
        assert len({row[3] for row in rows}) == len(rows)
        return {key: (int(size), int(time), etag) for size, time, etag, key in rows}

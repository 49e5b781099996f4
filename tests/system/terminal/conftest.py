import os
import re
import shlex
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest

LEAKS = Path(__file__).with_name("leaks.txt")


class Terminal:
    """One tmux pane, which runs a command and stays open after it."""

    def __init__(self, lake, command, columns=100, **environment):
        self.tmux = ["tmux", "-u", "-f", "/dev/null", "-S", str(lake.folder / "tmux")]
        self.raw = lake.folder / "raw"
        self.raw.write_bytes(b"")
        variables = {**lake.environment, "HOME": str(lake.folder), "NO_COLOR": "", **environment}
        variables["LSAN_OPTIONS"] = f"suppressions={LEAKS}:print_suppressions=0"
        variables["PATH"] = f"{lake.tarn.parent}:{variables['PATH']}"
        script = f"read go; trap : INT; {command}; echo status $?; read end"
        subprocess.run(
            [*self.tmux, "new-session", "-d", "-x", str(columns), "-y", "80", "bash", "-c", script],
            env=variables,
            cwd=lake.folder,
            check=True,
        )
        self.call("pipe-pane", f"cat >> {shlex.quote(str(self.raw))}")
        self.press("Enter")

    def call(self, *arguments):
        return subprocess.check_output([*self.tmux, *arguments], encoding="utf-8")

    def close(self):
        """LeakSanitizer can spin for ever if the terminal goes while a process exits."""
        group = int(self.call("display-message", "-p", "#{pane_pid}"))
        self.call("kill-server")
        with suppress(ProcessLookupError):
            os.killpg(group, signal.SIGKILL)

    def press(self, *keys):
        self.call("send-keys", *keys)

    def type(self, text):
        self.call("send-keys", "-H", *(f"{byte:x}" for byte in text.encode()))

    def paste(self, text):
        subprocess.run([*self.tmux, "load-buffer", "-"], input=text.encode(), check=True)
        self.call("paste-buffer", "-p")

    def screen(self):
        return self.call("capture-pane", "-p").strip("\n")

    def wait(self, pattern):
        """Waits until the screen ends with the pattern, and returns the screen."""
        deadline = time.monotonic() + 60
        while not re.search(f"(?:{pattern})\\Z", screen := self.screen()):
            assert time.monotonic() < deadline, f"no {pattern!r} at the end of:\n{screen}"
            time.sleep(0.02)
        return screen

    def enter(self, text, then=r"[tu]sql \S+>"):
        """Types an entry on a cleared screen, and returns the screen at the next prompt."""
        self.press("C-l")
        self.wait(r"\A[tu]sql \S+>")
        self.type(text + "\r")
        return self.wait("\n" + then)

    def written(self):
        """Every byte that the command wrote, once it has ended."""
        while not re.search(rb"status \d+", self.raw.read_bytes()):
            time.sleep(0.02)
        return self.raw.read_text()


@pytest.fixture
def terminal(lake):
    opened = []

    def start(command, **settings):
        if opened:
            opened.pop().close()
            (lake.folder / "tmux").unlink()
        opened.append(Terminal(lake, command, **settings))
        return opened[0]

    yield start
    for each in opened:
        each.close()

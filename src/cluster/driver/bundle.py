"""Ships a tarn program and its libraries to the executors, each file under its content's hash."""

from __future__ import annotations

import fcntl
import hashlib
import os
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

KEPT_SECONDS = 7 * 24 * 3600


def cache_folder() -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "tarn", "spark")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def keep(source: str, copy: Path) -> None:
    """Spark reads a file whenever an executor joins, and by then tarn may have been upgraded."""
    if not copy.exists():
        descriptor, draft = tempfile.mkstemp(dir=copy.parent)
        shutil.copyfile(source, draft)
        os.fchmod(descriptor, 0o755)
        os.fsync(descriptor)
        os.close(descriptor)
        Path(draft).replace(copy)
    os.utime(copy)


def try_lock(descriptor: int, mode: int) -> bool:
    """False only if another holds it. A file system may have no locks."""
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except OSError as error:
        return not isinstance(error, BlockingIOError)
    return True


def prune(folder: Path) -> None:
    for path in folder.iterdir():
        with suppress(FileNotFoundError), path.open("rb") as file:  # Another driver does the same.
            is_old = path.stat().st_mtime < time.time() - KEPT_SECONDS
            if is_old and try_lock(file.fileno(), fcntl.LOCK_EX):
                path.unlink()


class Bundles:
    def __init__(self, ship: Callable[[str], None]) -> None:
        self.ship = ship
        self.listed: dict[tuple[int, ...], dict[str, str]] = {}
        self.shipped: set[str] = set()
        self.lock = threading.Lock()

    def of(self, program: str) -> tuple[str, dict[str, str]]:
        """Gives a name for the whole, and the shipped name of each file."""
        status = Path(program).stat()
        identity = status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns
        with self.lock:
            if identity not in self.listed:
                self.listed[identity] = self.add(program)
        files = self.listed[identity]
        return "tarn-" + hashlib.sha256(repr(files).encode()).hexdigest()[:32], files

    def add(self, program: str) -> dict[str, str]:
        listing = subprocess.check_output([program, "vertex", "--libraries"])
        folder, files = cache_folder(), {}
        for line in os.fsdecode(listing).splitlines():
            digest, name, path = line.split(" ", 2)
            files[name] = shipped = f"tarn-{digest}"
            keep(program if name == "tarn" else path, folder / shipped)
            if shipped not in self.shipped:
                # Until the driver ends, however long it stands.
                try_lock(os.open(folder / shipped, os.O_RDONLY), fcntl.LOCK_SH)
                self.ship(str(folder / shipped))
                self.shipped.add(shipped)
        prune(folder)
        return files

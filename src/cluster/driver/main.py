"""tarn's Spark driver. ../launch.c has spark-submit run it as `main.py RELEASE LOG SOCKET`."""

from __future__ import annotations

import fcntl
import os
import shutil
import socket
import struct
import sys
import tempfile
import threading
from pathlib import Path

from bundle import Bundles
from engine import Spark
from session import Driver, Session

FOLDER = Path(__file__).absolute().parent
CREDENTIALS = struct.Struct("3i")  # Process, user and group.


def end_with_tarn(sockets: list[Path]) -> None:
    """tarn holds the folder's lock until it ends, in whatever way. Spark then stops by itself."""
    try:
        fcntl.flock(os.open(FOLDER, os.O_RDONLY), fcntl.LOCK_SH)
        for path in sockets:
            path.unlink()
    finally:
        shutil.rmtree(FOLDER, ignore_errors=True)
        os._exit(0)


def listen(path: Path) -> socket.socket:
    listener = socket.socket(socket.AF_UNIX)
    os.fchmod(listener.fileno(), 0o600)
    # A socket's address is short, and a folder's path may be long.
    listener.bind(f"/proc/self/fd/{os.open(path.parent, os.O_PATH)}/{path.name}")
    listener.listen()
    return listener


def main(release: str, log: str, path: str) -> None:
    tempfile.tempdir = str(FOLDER)
    sockets: list[Path] = []
    threading.Thread(target=end_with_tarn, args=(sockets,), daemon=True).start()
    engine = Spark(FOLDER)
    driver = Driver(engine, Bundles(engine.ship), release, log)
    listener = listen(Path(path))
    sockets.append(Path(path))
    while True:
        connection, _ = listener.accept()
        peer = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, CREDENTIALS.size)
        if CREDENTIALS.unpack(peer)[1] == os.geteuid():
            threading.Thread(target=Session(driver, connection).serve, daemon=True).start()
        else:
            connection.close()


if __name__ == "__main__":
    main(*sys.argv[1:])

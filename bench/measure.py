"""Clocks, and the conditions that every timed run starts from."""

import multiprocessing
import os
import shutil
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class BenchError(Exception):
    """An engine failed, or gave a wrong result."""


def isolated(
    function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """Calls a function in a new interpreter, so that no engine inherits another's memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *args, **kwargs).result()


def empty_folder(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)


def seconds_to_run(action: Callable[[], object]) -> float:
    os.sync()  # Otherwise this run pays for the last one's writes.
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def seconds_to_sync(folder: Path) -> float:
    start = time.perf_counter()
    for path in [*folder.rglob("*"), folder]:
        descriptor = os.open(path, os.O_RDONLY)
        os.fsync(descriptor)
        os.close(descriptor)
    return time.perf_counter() - start

"""Where a load's processor time goes, for each byte of CSV, beside what the machine can do."""

import ctypes
import mmap
import subprocess
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import pyarrow

from bench.datasets import SHAPES
from bench.findings import Finding
from bench.jobs import Load
from bench.tarn import Trial
from bench.workloads import WORKLOADS

LOADS = ["partitioned", "quoted"]
SAMPLE_NS = 200_000
BLOCK_BYTES = 256 << 20

# A sample belongs to the first phase with a word that is in its function's or its file's name.
PHASES = {
    "Kernel: zeroing fresh memory": ["clear_page", "init_pages"],
    "Kernel: reading, writing and the rest": ["[kernel"],
    "Compressing": ["snappy"],
    "Copying, in the C library": ["libc.so"],
    "Converting fields": ["src/convert/", "src/text/read/quick"],
    "Finding and unquoting fields": ["src/text/"],
    "Encoding Parquet": ["src/parquet/", "src/table/file_"],
    "Routing and sorting": ["src/table/", "src/catalog/bucket", "xxhash"],
    "Other": [""],
}


def output_of(*command: str | Path, given: str = "") -> list[str]:
    done = subprocess.run(command, input=given, capture_output=True, text=True, check=True)
    return done.stdout.splitlines()


def source_files(binary: str) -> dict[str, str]:
    """By function, where it is defined."""
    functions = [row for row in map(str.split, output_of("nm", binary)) if row[-2] in "tT"]
    addresses = "\n".join(address for address, *_ in functions)
    # A function may begin with code that was inlined into it, which is listed first.
    files: list[str] = []
    for line in output_of("addr2line", "--addresses", "--inlines", "-e", binary, given=addresses):
        if line.startswith("0x"):
            files.append("")
        else:
            files[-1] = line
    return {name: file for (*_, name), file in zip(functions, files, strict=True)}


def profile(trial: Trial, files: dict[str, str]) -> Counter[str]:
    """Nanoseconds by phase, over all threads."""
    samples = trial.folder / "perf.data"
    record = ["perf", "record", "-e", "cpu-clock", "-c", str(SAMPLE_NS), "-o", str(samples)]
    trial.run()  # So that the input is in the page cache.
    trial.prepare()
    output_of(*record, *trial.commands()[-1])
    spent: Counter[str] = Counter()
    for line in output_of("perf", "script", "-i", samples, "-F", "ip,sym,dso"):
        place = line + files.get(line.split()[1], "")
        phase = next(name for name, words in PHASES.items() if any(w in place for w in words))
        spent[phase] += SAMPLE_NS
    return spent


def ns_per_byte(action: Callable[[], object]) -> float:
    def once() -> int:
        start = time.process_time_ns()
        action()
        return time.process_time_ns() - start

    return min(once() for _ in range(5)) / BLOCK_BYTES


def touch_fresh_memory() -> None:
    with mmap.mmap(-1, BLOCK_BYTES, mmap.MAP_PRIVATE) as memory:
        memory.madvise(mmap.MADV_HUGEPAGE)
        memory[:: mmap.PAGESIZE] = bytes(BLOCK_BYTES // mmap.PAGESIZE)


def machine_limits(csv: Path) -> dict[str, float]:
    block, copy = (ctypes.create_string_buffer(BLOCK_BYTES) for _ in range(2))

    def read() -> None:
        with csv.open("rb", buffering=0) as file:
            view = memoryview(block).cast("B")
            while view:
                view = view[file.readinto(view) or 0 :]
                file.seek(0)

    return {
        "reading from the page cache": ns_per_byte(read),
        "copying memory": ns_per_byte(lambda: ctypes.memmove(copy, block, BLOCK_BYTES)),
        "touching fresh memory": ns_per_byte(touch_fresh_memory),
        "Snappy, on the CSV": ns_per_byte(lambda: pyarrow.compress(memoryview(block), "snappy")),
    }


def print_phases(binary: str, folder: Path, scale: float) -> list[Finding]:
    files = source_files(binary)
    columns: list[dict[str, float]] = []
    for name in LOADS:
        workload = WORKLOADS[name](scale, SHAPES["usual"])
        assert isinstance(workload.job, Load)
        source = workload.job.source
        spent = profile(Trial(binary, folder / name, workload.job, workload.scripts), files)
        costs = {phase: spent[phase] / source.size_bytes for phase in PHASES}
        costs["**All of tarn**"] = sum(costs.values())
        limits = machine_limits(next(source.folder.iterdir()))
        columns.append(costs | {f"The machine: {what}": ns for what, ns in limits.items()})
    print("| ns for each byte |", " | ".join(f"`{name}`" for name in LOADS), "|")
    print("| --- " * (len(LOADS) + 1) + "|")
    for row in columns[0]:
        print(f"| {row} |", " | ".join(f"{column[row]:.2f}" for column in columns), "|")
    return []

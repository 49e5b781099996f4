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
    "Finding and unquoting fields": ["src/text/", "src/base/utf8"],
    "Encoding Parquet": ["src/parquet/", "src/table/file_"],
    "Routing and sorting": ["src/table/", "src/catalog/bucket", "xxhash"],
    "Other": [""],
}


def output_of(*command: str | Path) -> list[str]:
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return done.stdout.splitlines()


def source_file(binary: str, address: str) -> str:
    """Of the function itself, which is listed after what was inlined into it."""
    return output_of("addr2line", "--inlines", "-e", binary, address)[-1]


def profile(trial: Trial) -> Counter[str]:
    """Nanoseconds by phase, over all threads."""
    samples = trial.folder / "perf.data"
    trial.run()  # So that the input is in the page cache.
    trial.prepare()
    record = ["perf", "record", "-e", "cpu-clock", "-c", str(SAMPLE_NS), "-o", str(samples)]
    output_of(*record, *trial.commands()[-1])
    spent: Counter[str] = Counter()
    for line in output_of("perf", "report", "-i", samples, "-v", "-t|", "-F", "period,dso,sym"):
        if not line or line.startswith("#"):
            continue
        period_ns, library, function = map(str.strip, line.split("|", 2))
        if Path(library) == Path(trial.binary).resolve():
            library = source_file(trial.binary, function.split()[0])
        place = library + function
        phase = next(name for name, words in PHASES.items() if any(w in place for w in words))
        spent[phase] += int(period_ns)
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
    columns: list[dict[str, float]] = []
    for name in LOADS:
        workload = WORKLOADS[name](scale, SHAPES["usual"])
        assert isinstance(workload.job, Load)
        source = workload.job.source
        spent = profile(Trial(binary, folder / name, workload.job, workload.scripts))
        costs = {phase: spent[phase] / source.size_bytes for phase in PHASES}
        costs["**All of tarn**"] = sum(costs.values())
        limits = machine_limits(next(source.folder.iterdir()))
        columns.append(costs | {f"The machine: {what}": ns for what, ns in limits.items()})
    print("| ns for each byte |", " | ".join(f"`{name}`" for name in LOADS), "|")
    print("| --- " * (len(LOADS) + 1) + "|")
    for row in columns[0]:
        print(f"| {row} |", " | ".join(f"{column[row]:.2f}" for column in columns), "|")
    return []

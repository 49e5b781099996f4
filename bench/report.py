"""The table of results."""

from bench.compare import BASELINE, Comparison
from bench.peers import PEERS

RIVALS = [*PEERS, BASELINE]
HEADER = ["workload", "tarn", *RIVALS, "best synced", "ratio", "synced", "goal", "", "size"]
LEGEND = """
Times are seconds. tarn syncs what it writes and the peers do not: `ratio` is the fastest peer as
it is, over tarn, and `synced` is the same with that peer's files synced too. `size` is tarn's
Parquet bytes over DuckDB's."""


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def cells(row: Comparison) -> list[str]:
    timings = {peer: run.timing for peer, run in row.peers.items()}
    best = min(timings.values(), default=None)
    seconds = row.tarn.usage.seconds if row.tarn else None
    ratio = best.seconds / seconds if best and seconds else None
    return [
        row.name,
        f"{seconds:.3f}" if seconds else "-",
        *(f"{timings[peer].seconds:.3f}" if peer in timings else "-" for peer in RIVALS),
        f"{best.synced_seconds:.3f}" if best else "-",
        f"{ratio:.2f}x" if ratio else "-",
        f"{best.synced_seconds / seconds:.2f}x" if best and seconds else "-",
        f"{row.goal:g}x",
        verdict(ratio >= row.goal) if ratio else "",
        f"{row.size_ratio:.2f}x" if row.size_ratio else "-",
    ]


def print_table(rows: list[Comparison]) -> None:
    lines = [HEADER, *map(cells, rows)]
    name_width, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    print()
    for name, *rest in lines:
        print(name.ljust(name_width), *map(str.rjust, rest, widths), sep="  ")
    print(LEGEND)

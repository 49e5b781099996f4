"""The gaps, worst first."""

from dataclasses import dataclass

GOAL = 0.5
MOST_GROWTH = 12  # For ten times the input.
NOISE_SECONDS = 0.005  # A smaller miss of either goal is not told apart from the clock's noise.


@dataclass(frozen=True)
class Timing:
    name: str
    seconds: float
    tenth_seconds: float  # On a tenth of the input.
    peer_seconds: float | None
    peer_tenth_seconds: float | None
    is_checked: bool

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.seconds if self.peer_seconds else float("inf")

    @property
    def is_slow(self) -> bool:
        return self.peer_seconds is not None and (
            self.seconds > self.peer_seconds / GOAL + NOISE_SECONDS
        )

    @property
    def outgrows(self) -> bool:
        """Caches and sorts make even DuckDB miss the goal, so its own growth is allowed too."""
        allowed: float = MOST_GROWTH
        if self.peer_seconds and self.peer_tenth_seconds:
            allowed = max(allowed, self.peer_seconds / self.peer_tenth_seconds)
        return self.seconds > allowed * self.tenth_seconds + NOISE_SECONDS

    def __str__(self) -> str:
        peer = f"{self.peer_seconds * 1000:9.1f} {self.ratio:6.2f}x" if self.peer_seconds else ""
        growth = self.seconds / self.tenth_seconds
        return f"{self.seconds * 1000:9.1f} {peer:17} {growth:6.1f}x  {self.name}"


HEADER = f"{'tarn ms':>9} {'DuckDB ms':>9} {'ratio':>7} {'growth':>7}"


def print_ranking(timings: list[Timing], shown: int) -> None:
    compared = sorted((t for t in timings if t.peer_seconds), key=lambda t: t.ratio)
    slow = [timing for timing in compared if timing.is_slow]
    growing = [timing for timing in timings if timing.outgrows]
    sections = {
        f"Below {GOAL}x DuckDB": slow,
        "The nearest to that": [timing for timing in compared if not timing.is_slow][:shown],
        "Growing faster than the input": growing,
    }
    for title, rows in sections.items():
        if rows:
            print(f"\n{title}", HEADER, *rows, sep="\n")
    median = f", at a median of {compared[len(compared) // 2].ratio:.2f}x" if compared else ""
    print(
        f"\n{len(timings)} probes, {sum(t.is_checked for t in timings)} with equal results."
        f" {len(compared)} beside DuckDB{median}: {len(slow)} below {GOAL}x."
        f" {len(growing)} grow faster than their input."
    )

"""What the benchmark finds: one ratio for each goal."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    name: str
    seconds: float  # tarn's.
    rival: str  # The fastest peer, or what else the goal compares tarn with.
    rival_seconds: float
    goal: float  # The least ratio that meets it.

    @property
    def ratio(self) -> float:
        return self.rival_seconds / self.seconds

    @property
    def met(self) -> bool:
        return self.ratio >= self.goal


def against_fastest(name: str, seconds: float, peers: dict[str, float], goal: float) -> Finding:
    fastest = min(peers, key=lambda peer: peers[peer])
    return Finding(name, seconds, fastest, peers[fastest], goal)


def within(name: str, seconds: float, limit_seconds: float) -> Finding:
    return Finding(name, seconds, "the limit", limit_seconds, 1)

"""Findings as a Markdown table, and as a chart."""

import math
from html import escape

from bench.findings import Finding

HEADER = ["workload", "tarn", "compared with", "its time", "ratio", "goal"]

# The chart's measures, in pixels.
LINE = 20
LABELS = 290
PLOT = 460
MARGIN = 56
TICKS = [0.25, 0.5, 1, 2, 4, 8, 16]
MET, MISSED, INK, GRID = "#2a7f62", "#c2571a", "#222", "#ddd"


def cells(finding: Finding) -> list[str]:
    ratio = f"{finding.ratio:.2f}"
    return [
        f"`{finding.name}`",
        f"{finding.seconds:.3g}",
        finding.rival,
        f"{finding.rival_seconds:.3g}",
        ratio if finding.met else f"**{ratio}**",
        f"{finding.goal:.2g}",
    ]


def table(findings: list[Finding]) -> str:
    """Times are seconds, and a bold ratio misses its goal."""
    rows = [HEADER, ["---"] * len(HEADER), *map(cells, findings)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def position(ratio: float) -> int:
    """On a logarithmic scale."""
    low, high = TICKS[0], TICKS[-1]
    return LABELS + round(PLOT * math.log(min(max(ratio, low), high) / low, high / low))


def text(x: int, y: int, anchor: str, words: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'


def bar(finding: Finding, top: int) -> list[str]:
    left, right = sorted((position(1), position(finding.ratio)))
    goal = position(finding.goal)
    return [
        text(LABELS - 8, top + 14, "end", f"{finding.name}, against {finding.rival}"),
        f'<rect x="{left}" y="{top + 4}" width="{right - left}" height="{LINE - 8}"'
        f' fill="{MET if finding.met else MISSED}"/>',
        f'<path d="M{goal} {top + 1}v{LINE - 2}" stroke="{INK}" stroke-width="2"/>',
        text(LABELS + PLOT + MARGIN - 8, top + 14, "end", f"{finding.ratio:.2f}"),
    ]


def chart(findings: list[Finding]) -> str:
    """An SVG image."""
    width, height = LABELS + PLOT + MARGIN, MARGIN + LINE * len(findings) + 8
    title = "How many times as fast tarn is. The black mark is the goal."
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' font-family="sans-serif" font-size="12" fill="{INK}">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        text(width // 2, 20, "middle", title),
    ]
    for tick in TICKS:
        parts.append(text(position(tick), MARGIN - 8, "middle", f"{tick:g}"))
        parts.append(f'<path d="M{position(tick)} {MARGIN}V{height - 8}" stroke="{GRID}"/>')
    for index, finding in enumerate(findings):
        parts += bar(finding, MARGIN + LINE * index)
    return "\n".join([*parts, "</svg>\n"])

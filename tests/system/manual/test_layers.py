"""Includes point the way that the architecture page says."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[3]


def documented_uses():
    uses = {}
    page = (ROOT / "docs/architecture.md").read_text()
    for line in page.split("## Folders")[1].split("\n## ")[0].splitlines():
        if line.startswith("| `"):
            folders, _, used = (re.findall(r"`(\w+)`", cell) for cell in line.split("|")[1:4])
            uses.update(dict.fromkeys(folders, used))
    return uses


def reachable(uses, folder):
    return {folder}.union(*(reachable(uses, used) for used in uses[folder]))


def test_includes_point_down():
    uses = documented_uses()
    assert set(uses) == {folder.name for folder in (ROOT / "src").iterdir()}
    for path in (ROOT / "src").rglob("*.[ch]"):
        text, folder = path.read_text(), path.relative_to(ROOT / "src").parts[0]
        assert set(re.findall(r'#include "(\w+)/', text)) <= reachable(uses, folder), path
        assert "<duckdb.h>" not in text or folder == "engine", path
